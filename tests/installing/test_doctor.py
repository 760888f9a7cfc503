"""What `doctor` says of the hooks that it has heard, and of those that were ignored."""

import json
import time

import pytest
from agent import Agent, context
from scenario import DATA, rows

from loopwarden.hosts.claude_code import foreign
from loopwarden.hosts.claude_code import hooks as claude_code
from loopwarden.installing.host_doctor import host_findings
from loopwarden.views.snapshot import LiveRun

COPILOT = [row["payload"] for row in rows(DATA / "hosts/copilot-cli/stuck-pascal-case.payloads.jsonl.gz")]
SESSION = "87ff8c7a-6f57-4e70-b223-9e63b9e9f1e8"
CURSOR = {
    "hook_event_name": "postToolUse",
    "session_id": SESSION,
    "conversation_id": SESSION,
    "cursor_version": "2026.08.11",
    "workspace_roots": ["/app"],
    "transcript_path": f"/home/dev/.cursor/projects/app/agent-transcripts/{SESSION}.jsonl",
}
VS_CODE = {
    "hook_event_name": "Stop",
    "session_id": SESSION,
    "timestamp": "2026-12-25T14:49:54.607Z",
    "transcript_path": f"/storage/GitHub.copilot-chat/transcripts/{SESSION}.jsonl",
}


def test_each_installed_host_is_listed_with_when_its_hooks_were_last_heard(user):
    for host in ("claude-code", "opencode"):
        user.run("install", host)
    assert "claude-code: never heard from" in user.run("doctor").stdout
    Agent(user).prompt()
    said = user.run("doctor").stdout
    assert "✓ claude-code: last heard from " in said
    assert "opencode: never heard from" in said
    assert "codex" not in said


def test_a_run_that_was_only_followed_is_not_hearing_from_the_host(user):
    def said(days_ago, followed):
        when = time.time() - days_ago * 86_400
        run = LiveRun("a", "opencode", None, "watch", 0, [], [], [], [], None, when, when, None, "", followed=followed)
        return host_findings("opencode", user.project, user.env, [run])[-1].text

    user.run("install", "opencode")
    assert "never heard from" in said(0, followed=True)
    assert "last heard from 9 days ago" in said(9.5, followed=False)


def test_codex_names_the_one_hook_that_is_disabled(user):
    user.run("install", "codex")
    hooks = user.home / ".codex/hooks.json"
    hooks.with_name("config.toml").write_text(f'[hooks.state."{hooks}:stop:0:0"]\r\nenabled = false # noisy\r\n')
    done = user.run("doctor")
    assert (done.returncode, "the hooks for Stop are disabled" in done.stdout) == (1, True)


@pytest.mark.parametrize(
    ("host", "file", "text"),
    [("codex", ".codex/config.toml", "[features"), ("gemini-cli", ".gemini/trustedFolders.json", "{")],
)
def test_a_file_that_the_host_cannot_read_is_named(user, host, file, text):
    user.run("install", host)
    (user.home / file).write_text(text)
    done = user.run("doctor")
    assert (done.returncode, file in done.stdout, f"✓ {host}" in done.stdout) == (1, True, False)


@pytest.mark.parametrize("key", ["timestamp", "conversation_id", "cursor_version", "sessionId", "tool_result"])
def test_no_new_key_makes_claude_codes_payloads_foreign(user, key):
    for row in rows(DATA / "hosts/claude-code/stuck.payloads.jsonl.gz"):
        payload = row.get("payload", row)
        decoded = claude_code.decode(payload, user.env)
        assert decoded is not None
        assert claude_code.decode(payload | {key: "2026-12-25T14:49:54Z"}, user.env) == decoded


def test_a_loop_is_found_in_payloads_with_a_timestamp(user):
    replies = [Agent(user).fail(timestamp="2026-12-25T14:49:54Z") for _ in range(3)]
    assert [bool(context(reply)) for reply in replies] == [False, False, True]


def test_an_agent_started_from_inside_claude_code_is_still_foreign():
    senders = {foreign.sender_of(payload, {"CLAUDE_CODE_SESSION_ID": "outer"}) for payload in COPILOT}
    assert senders == {"Copilot CLI"}


@pytest.mark.parametrize(
    ("sender", "payloads"), [("Copilot CLI", COPILOT), ("Cursor", [CURSOR] * 3), ("Copilot in VS Code", [VS_CODE])]
)
def test_another_agents_payloads_get_silence_and_one_line_in_doctor(user, sender, payloads):
    agent = Agent(user)
    assert [agent.raw(json.dumps(payload).encode()) for payload in payloads] == [{}] * len(payloads)
    done = user.run("doctor")
    assert (done.returncode, done.stdout.count(f"a call from {sender}")) == (0, 1)
    assert (user.json("status")["runs"], (user.state / "problems.log").exists()) == ([], False)


def test_an_opencode_call_without_a_status_is_on_record(user):
    event = {"properties": {"sessionID": "s", "part": {"type": "tool", "state": {"phase": "error"}}}}
    payload = {"hook_event_name": "event:message.part.updated", "event": event}
    assert Agent(user, host="opencode").raw(json.dumps(payload).encode()) == {}
    assert "had no status" in user.run("doctor").stdout


def test_problems_that_do_not_fit_in_the_list_are_counted(user):
    for number in range(10):
        Agent(user).send(f"Event{number}")
    assert "2 rarer problems not shown" in user.run("doctor").stdout
