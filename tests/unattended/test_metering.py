"""What is read of a transcript, and what it is taken to cost."""

import json

import pytest
from genai_prices import Usage, calc_price
from scanning import scan
from scenario import rows, write_lines

from loopwarden.decoding.recording import Spend
from loopwarden.pricing import price_of


@pytest.fixture
def run(machine):
    machine.declare("[budget]\ndollars = 1000")
    return machine.start()


def spent(run, *others):
    """Live, and by a scan."""
    run.stop()
    scanned, *_ = scan(run.transcript, *others).runs
    assert (run.status.spent.tokens, run.status.spent.dollars) == (scanned.spent.tokens, scanned.spent.dollars)
    return scanned.spent.tokens


def test_of_a_replys_records_the_largest_counts_whenever_it_is_read(run):
    run.reply(id="a", usage={"input_tokens": 100, "output_tokens": 1})
    run.call(paid=False)
    run.reply(id="a", usage={"input_tokens": 100, "output_tokens": 40})
    run.reply(id="a", usage={"input_tokens": 100, "output_tokens": 2})
    assert spent(run) == 140


def test_subagents_count_once_and_a_forks_copies_not_at_all(run, tmp_path):
    run.reply(requestSessionId="the-parent", uuid="u1")
    parent = write_lines(tmp_path / "parent", [rows(run.transcript)[-1] | {"sessionId": "the-parent"}])
    run.reply(usage={"input_tokens": 7})
    run.reply(id="s", file=run.transcript.with_suffix("") / "subagents/agent-1.jsonl", isSidechain=True, agentId="1")
    message = {"id": "s", "model": run.model, "usage": {"input_tokens": 200_000}}
    run.record("progress", {}, data={"agentId": "1", "message": {"type": "assistant", "message": message}})
    assert spent(run, parent) == 200_007


def test_a_half_written_line_waits_and_a_damaged_one_is_passed_over(run):
    run.reply()
    whole = run.transcript.read_bytes()
    run.transcript.write_bytes(whole[:-20])
    run.call(paid=False)
    assert run.status.spent is None
    run.transcript.write_bytes(whole + b'{"usage": \xff\n')
    run.reply()
    assert spent(run) == 400_000


def test_what_was_read_is_not_read_again(run):
    run.call()
    run.transcript.write_text(run.transcript.read_text().replace("200000", "900000"))
    run.call()
    assert run.status.spent.tokens == 400_000


def test_a_transcript_that_is_written_anew_is_not_billed_twice(run):
    run.call()
    run.call()
    rows = run.transcript.read_text().splitlines(keepends=True)
    run.transcript.write_text("".join(row for row in rows if json.loads(row)["type"] == "assistant"))
    run.stop()
    assert run.status.spent.tokens == 400_000


@pytest.mark.parametrize("sent", [100_000, 200_000, 200_001, 300_000])
@pytest.mark.parametrize(
    ("name", "listed_as", "provider"),
    [
        ("claude-sonnet-4-5", "claude-sonnet-4-5", None),
        ("claude-opus-4-6[1m]", "claude-opus-4-6", None),
        ("openai/gpt-5.5", "gpt-5.5", None),
        ("gemini-2.5-pro", "gemini-2.5-pro", None),
        ("us.anthropic.claude-sonnet-4-5-20250929-v1:0", "us.anthropic.claude-sonnet-4-5-20250929-v1:0", "aws"),
    ],
)
def test_a_price_is_the_librarys(name, listed_as, provider, sent):
    usage = Usage(
        input_tokens=sent,
        output_tokens=900,
        cache_read_tokens=50_000,
        cache_write_tokens=30_000,
        cache_write_1h_tokens=10_000,
    )
    dollars = float(calc_price(usage, listed_as, provider_id=provider).total_price)
    price = price_of(Spend(name, sent, 900, 50_000, 30_000, cache_write_1h=10_000), None)
    assert price == (pytest.approx(dollars), "known")


@pytest.mark.parametrize(
    ("name", "relative"),
    [("claude-haiku-9-1", "claude-haiku-5-5"), ("us.anthropic.claude-haiku-9", "claude-haiku-5-5")],
)
def test_an_unlisted_model_costs_what_its_newest_relative_does(name, relative):
    assert price_of(Spend(name, 1000, 50), None) == (price_of(Spend(relative, 1000, 50), None).dollars, "family")
