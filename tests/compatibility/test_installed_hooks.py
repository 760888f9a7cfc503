"""What a release wrote into people's settings keeps working, although nobody runs `install` again."""

import json
import shlex

import pytest
from agent import RED, Agent
from compatibility.observed import SETTINGS_FILES, installation, released_installation

TEST = {"command": "pytest -q"}
# For each host, a failed call as it tells of one.
FAILURES = {
    "claude-code": {"hook_event_name": "PostToolUseFailure", "tool_name": "Bash", "tool_input": TEST, "error": RED},
    "codex": {"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_input": TEST, "tool_response": RED},
    "gemini-cli": {
        "hook_event_name": "AfterTool",
        "tool_name": "run_shell_command",
        "tool_input": TEST,
        "tool_response": {"llmContent": f"Output: {RED}\nExit Code: 1"},
    },
    "opencode": {
        "hook_event_name": "tool.execute.after",
        "input": {"tool": "bash", "sessionID": "run-1", "args": TEST},
        "output": {"output": RED, "metadata": {"exit": 1}},
    },
}


def released_command(user, host):
    released = released_installation(user, 1, host)
    if "hooks" in released:
        return released["hooks"][FAILURES[host]["hook_event_name"]][0]["hooks"][0]["command"]
    return shlex.join([*released["words"], "hook", host])


def nudges_of_three_failures(user, host, command):
    agent = Agent(user, host=host)
    agent.command = command
    payload = json.dumps({"session_id": "run-1", "cwd": str(user.project)} | FAILURES[host]).encode()
    return ["[loopwarden]" in json.dumps(agent.raw(payload)) for _ in range(3)]


@pytest.mark.parametrize("host", FAILURES)
def test_install_registers_the_very_same(user, host):
    """Codex ties its trust to each character of a handler. Hooks for further events may be added."""
    released, present = released_installation(user, 1, host), installation(user, host)
    assert present.get("words") == released.get("words")
    assert {event: present["hooks"].get(event) for event in released.get("hooks", {})} == released.get("hooks", {})
    if host in SETTINGS_FILES:
        assert user.run("hook", host, "--print-command").stdout == released_command(user, host) + "\n"


@pytest.mark.parametrize("resident", ["true", "false"])
@pytest.mark.parametrize("host", FAILURES)
def test_the_released_command_still_watches(user, host, resident):
    user.configure(f"resident = {resident}")
    assert nudges_of_three_failures(user, host, released_command(user, host)) == [False, False, True]
    assert (Agent(user).status["format"], Agent(user).cases) == (host, [("retry", 3, "open")])


def test_the_released_claude_code_plugin_still_watches_and_dismisses(user):
    hook = "loopwarden hook claude-code plugin 2>/dev/null || true"
    assert nudges_of_three_failures(user, "claude-code", hook) == [False, False, True]
    mod = Agent(user)
    mod.command = shlex.join([*released_installation(user, 1, "claude-code")["words"], "mod", "run-1", "dismiss", "1"])
    assert mod.raw(b"") != {}
    assert mod.cases == [("retry", 3, "dismissed")]
