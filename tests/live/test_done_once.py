"""One hook parses its call once, and loads the settings once."""

import cProfile
import json
import time
from contextlib import closing

import pytest

from loopwarden.decoding.neutral import neutral
from loopwarden.engine.observing.parsed import ParsedCall, ParsedResult
from loopwarden.live.gate_work import GateWork, carry_out
from loopwarden.live.request import Request
from loopwarden.live.warden import Warden
from loopwarden.settings import lenient_settings

COUNTED = {
    "neutral": neutral,
    "call": ParsedCall.__init__,
    "result": ParsedResult.__init__,
    "settings": lenient_settings,
}
BEFORE = {"neutral": 1, "call": 1, "result": 0, "settings": 1}
AFTER = {"neutral": 1, "call": 1, "result": 1, "settings": 1}

CLAUDE_CALL = {"tool_name": "Bash", "tool_input": {"command": "make"}, "tool_use_id": "a"}
GEMINI_CALL = {"tool_name": "run_shell_command", "tool_input": {"command": "make"}}


@pytest.fixture
def work_of(user):
    """Counts the work for one hook, its gate work included, in a repository with both gates."""
    (user.project / ".loopwarden.toml").write_text('[check]\ncommand = "make"\n[scope]\npaths = ["src"]')
    (user.project / "src").mkdir()

    def work_of(host, event, **fields):
        payload = {"session_id": "run-1", "cwd": str(user.project / "src"), "hook_event_name": event} | fields
        request = Request("", time.time(), ["hook", host], user.project, user.env, json.dumps(payload).encode())
        asked = []
        with cProfile.Profile() as profile:
            answer = warden.answer(request)
            if isinstance(answer, GateWork):
                carry_out(answer, user.env, lambda words, body: asked.append(request._replace(words=words, body=body)))
        for storing in asked:  # each is a request of its own
            warden.answer(storing)
        calls = {entry.code: entry.callcount for entry in profile.getstats()}
        return {name: calls.get(function.__code__, 0) for name, function in COUNTED.items()}

    with closing(Warden(user.state)) as warden:
        yield work_of


def test_a_check_that_the_agent_finds_red(work_of):
    assert work_of("claude-code", "PreToolUse", **CLAUDE_CALL) == BEFORE
    assert work_of("claude-code", "PostToolUseFailure", **CLAUDE_CALL, error="Exit code 2\nError: no rule") == AFTER


def test_a_call_without_an_id(work_of):
    assert work_of("gemini-cli", "BeforeTool", **GEMINI_CALL) == BEFORE
    assert work_of("gemini-cli", "AfterTool", **GEMINI_CALL, tool_response={"llmContent": "Output: ok"}) == AFTER


def test_a_result_whose_first_hook_was_lost(work_of):
    assert work_of("claude-code", "PostToolUse", **CLAUDE_CALL, tool_response={}) == AFTER


def test_a_denied_call_is_parsed_once_more_with_the_denial_as_its_result(work_of, user):
    edit = {"tool_name": "Write", "tool_input": {"file_path": str(user.project / "outside"), "content": "x"}}
    assert work_of("claude-code", "PreToolUse", **edit) == {"neutral": 2, "call": 2, "result": 1, "settings": 1}


def test_the_end_of_a_turn(work_of):
    work_of("claude-code", "PreToolUse", **CLAUDE_CALL)
    assert work_of("claude-code", "Stop") == {"neutral": 0, "call": 0, "result": 0, "settings": 1}
