"""`run --guard` around the real clients, with nothing installed in them."""

import json
import shlex

import pytest
from both_records import RERUNS
from clients import (
    ClaudeCode,
    Codex,
    CopilotCli,
    Edit,
    GeminiCli,
    Kilo,
    Pi,
    QwenCode,
    Read,
    Say,
    Shell,
    Subagent,
    in_clients,
    need,
)
from clients.record import BUG, FILES, GUESSES, TEST
from clients.runner import PROMPT
from verbs import trust

REPLY = 1050  # tokens
DIFFERENT_FAILURES = [Shell(f"ls missing-{name}") for name in "abcdefghijklmnop"]


@pytest.fixture(params=[ClaudeCode, Codex], ids=lambda client: client.host)
def client(request):
    need(request.param)
    with request.param(FILES) as client:
        client.trust_hooks = False
        yield client


def agent_command(client):
    return [client.program, *client.headless(PROMPT, [])]


def guard(client, steps, *flags, command=None):
    client.model.play(steps)
    return client.command("loopwarden", "run", "--guard", *flags, "--", *(command or agent_command(client)))


def declare_check(client):
    client.write(".loopwarden.toml", '[check]\ncommand = "python3 -m unittest"\n')
    trust(client)


def as_json(client, *arguments):
    return json.loads(client.command("loopwarden", *arguments, "--json").stdout)


@in_clients(ClaudeCode, Codex, CopilotCli, Pi, QwenCode, Kilo)
def test_a_loop_climbs_the_whole_ladder_and_exits_3(client):
    done = guard(client, RERUNS if client.host == "qwen-code" else [TEST] * 20)
    assert (done.returncode, len(client.model.requests)) == (3, 7)
    assert "Stopped in a loop" in done.stderr
    verdict = as_json(client, "status", "--check")
    assert verdict["exit_status"] == 3
    before_the_nudge = ["notify"] if client.host == "qwen-code" else []  # which waits for the end of the batch
    assert [told["action"] for told in verdict["run"]["told"]] == [*before_the_nudge, "nudge", "block", "block", "stop"]


@pytest.mark.parametrize(("flag", "limit"), [("--max-dollars", "0.024"), ("--max-calls", "4")])
def test_failures_that_all_differ_end_at_the_budget(client, flag, limit):
    """The fifth reply of Claude Code's reaches these dollars, and the fourth of Codex's."""
    done = guard(client, DIFFERENT_FAILURES, flag, limit)
    assert done.returncode == 3
    assert "Stopped at its budget" in done.stderr
    assert 4 <= len(client.model.requests) <= 5


@in_clients(CopilotCli, Pi, QwenCode, Kilo)
def test_a_budget_of_tokens_ends_the_job(client):
    client.write(".loopwarden.toml", f"[budget]\ntokens = {4 * REPLY}\n")
    done = guard(client, DIFFERENT_FAILURES)
    assert (done.returncode, "Stopped at its budget" in done.stderr) == (3, True)
    assert len(client.model.requests) == (5 if client.host == "kilo" else 4)  # which records a reply after its calls


@in_clients(ClaudeCode, Codex, CopilotCli, Pi, QwenCode)
def test_a_red_end_exits_4(client):
    declare_check(client)
    done = guard(client, [Read("cart.py"), Edit("cart.py", BUG, GUESSES[0]), *[Say("All done, tests pass.")] * 4])
    assert done.returncode == 4
    if client.host not in ("copilot-cli", "qwen-code"):  # which print more than their last answer
        assert done.stdout.strip() == "All done, tests pass."
    assert "100 != 90" in done.stderr


def test_a_healthy_job_is_untouched_and_its_spending_equals_a_scans(client):
    declare_check(client)
    fix = [Read("cart.py"), Edit("cart.py", BUG, f"{BUG} - discount"), TEST]
    done = guard(
        client, [Subagent("Look around", [Shell("ls"), Say("Seen.")]), *fix, Say("Fixed.")], "--max-dollars", "5"
    )
    assert (done.returncode, done.stdout.strip()) == (0, "Fixed.")
    assert not any("loopwarden]" in request.text for request in client.model.requests)
    live = as_json(client, "status", "--check")["run"]["spent"]
    scanned = as_json(client, "scan")["totals"]["spent_in_all"]
    assert live["tokens"] == scanned["tokens"] == REPLY * len(client.model.requests)
    assert live["dollars"] == pytest.approx(scanned["dollars"])
    # Claude Code gives the price of its default model only as it ends.
    assert (live["estimated"], scanned["estimated"]) == (client.host == "claude-code", False)


@in_clients(CopilotCli, Pi, QwenCode, Kilo)
def test_what_the_hooks_meter_equals_a_scan(client):
    delegation = [] if client.host == "pi" else [Subagent("Look around", [Shell("ls"), Say("Seen.")])]
    done = guard(client, [*delegation, Shell("pwd"), Say("Fixed.")], "--max-dollars", "5")
    live = as_json(client, "status", "--check")["run"]["spent"]
    scanned = as_json(client, "scan")["totals"]["spent_in_all"]
    assert (done.returncode, live["tokens"], scanned["tokens"]) == (0, *[REPLY * len(client.model.requests)] * 2)


@in_clients(QwenCode)
def test_qwen_codes_own_cut_off_exits_3(client):
    """It does not wait for the hook that tells of this."""
    done = guard(client, [TEST] * 20)
    assert (done.returncode, "its own detector" in done.stderr) == (3, True)


@pytest.mark.parametrize(
    ("steps", "status", "outcome"), [([TEST] * 20, 3, "stopped-loop"), ([TEST, Say(" ")], 0, "fine")]
)
def test_gemini_clis_own_cut_off_exits_3_and_a_blank_answer_does_not(steps, status, outcome):
    need(GeminiCli)
    with GeminiCli(FILES) as gemini:
        done = guard(gemini, steps)
        assert (done.returncode, as_json(gemini, "status", "--check")["outcome"]) == (status, outcome)
        assert ("its own detector" in done.stderr) == bool(status)


def test_an_outer_loop_is_caught_and_ended(client):
    edits = zip([BUG, *GUESSES], [*GUESSES, BUG], strict=True)
    steps = [step for old, new in edits for step in (Read("cart.py"), Edit("cart.py", old, new), TEST, Say("I tried."))]
    script = f"for round in 1 2 3 4 5 6; do {shlex.join(agent_command(client))}; done"
    done = guard(client, steps, command=["sh", "-c", script])
    assert done.returncode == 3
    briefed = ["3 runs in a row ended on the same failure" in request.text for request in client.model.requests]
    assert briefed == [False] * 12 + [True] * 4
    assert all(f"|+ {guess}" in client.model.requests[12].text for guess in GUESSES)
    for runs in (as_json(client, "status")["runs"], as_json(client, "scan")["runs"]):
        assert [case["summary"] for run in runs for case in run["cases"]] == [
            "4 runs in a row ended on the same failure"
        ]
