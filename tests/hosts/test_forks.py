"""Forks that the real clients make count once. Gemini CLI makes none."""

import pytest
from clients import ClaudeCode, Codex, OpenCode, Pi, QwenCode, Say, Shell, need
from clients.record import FILES, TEST
from scanning import counts, scan

from loopwarden.transcripts.discovery import host_locations

REPLY = 1050  # tokens
FORKING = {
    ClaudeCode: lambda run: ["--resume", run, "--fork-session"],
    Codex: lambda run: ["fork", run],
    OpenCode: lambda run: ["--session", run, "--fork"],
    Pi: lambda run: ["--fork", run],
    QwenCode: lambda run: ["--resume", run, "--fork-session"],
}


@pytest.mark.parametrize("kind", FORKING, ids=lambda kind: kind.host)
def test_a_fork_adds_only_its_own_calls_and_replies(kind):
    need(kind)
    with kind(FILES) as client:
        client.run([*[TEST] * 4, Say("No luck.")])
        locations = host_locations(client.home, client.env)
        [parent] = scan(*locations).runs
        client.run([Shell("ls"), Say("Seen.")], *FORKING[kind](parent.id), prompt="Look around.")
        found = scan(*locations)
    assert (counts(found), found.recurring) == ((2, 5, 1), [])
    assert (found.totals.spent.tokens, found.totals.spent_in_all.tokens) == (4 * REPLY, 7 * REPLY)
