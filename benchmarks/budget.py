"""What a hook costs under a budget, as ratios within one run: `python benchmarks/budget.py`."""

import json
from datetime import UTC, datetime
from statistics import median

from hooks import BARE, SAMPLES, payloads, seconds
from resident import peak_megabytes, scratch_home

from loopwarden.hosts.install_plan import hook_command
from loopwarden.live.rpc import live_runs

BUDGET = "[budget]\ndollars = 1e6\ntokens = 1_000_000_000_000\ncalls = 1_000_000\nminutes = 1e6\ndaily_dollars = 1e6\n"
LARGE = 100 * 10**6  # bytes


def add_reply(transcript, number):
    """A reply and its call's result, 4 kB together."""
    usage = {"input_tokens": 10, "cache_read_input_tokens": 50_000 + number, "output_tokens": 200}
    reply = {"id": f"m{number}", "model": "claude-opus-4-5", "usage": usage, "content": [{"text": "word " * 200}]}
    now = datetime.now(UTC).isoformat()
    with transcript.open("a") as file:
        file.write(json.dumps({"type": "assistant", "timestamp": now, "message": reply}) + "\n")
        file.write(json.dumps({"type": "user", "timestamp": now, "message": {"content": "line\n" * 450}}) + "\n")


def call(transcript, number):
    """The mean of the hook before and the hook after."""
    add_reply(transcript, number)
    more = {"transcript_path": str(transcript)}
    sent = [
        fields | more | {"hook_event_name": event} for event, fields in payloads("claude-code", transcript.stem, number)
    ]
    return sum(seconds(hook_command("claude-code"), json.dumps(payload).encode()) for payload in sent) / 2


def main(home):
    (home / "config.toml").write_text(BUDGET)
    small, large = home / "small.jsonl", home / "large.jsonl"
    call(small, 0)
    number = SAMPLES + 1
    while not large.exists() or large.stat().st_size < LARGE:
        add_reply(large, number := number + 1)
    catching_up = call(large, 0) * 2
    bare, on_small, on_large = [], [], []
    for number in range(1, SAMPLES + 1):
        bare.append(seconds(BARE))
        on_small.append(call(small, number))
        on_large.append(call(large, number))
    assert all(run.spent for run in live_runs(0))
    print(f"hook / bare Python:            {median(on_small) / median(bare):.2f} ({median(on_small) * 1000:.1f} ms)")
    print(f"the same on 100 MB:            {median(on_large) / median(bare):.2f}")
    print(f"first reading of 100 MB, once: {catching_up:.1f} s")
    print(f"resident at its peak:          {peak_megabytes():.0f} MB")


if __name__ == "__main__":
    with scratch_home() as home:
        main(home)
