"""Commands that hang and are cut off, and those that are stopped for other reasons."""

import pytest
from msgspec.structs import replace
from scenario import cases, edit

from loopwarden.decoding.recording import Recording
from loopwarden.decoding.tools import describe


def recorded(*calls):
    events = []
    run = Recording("events", events.append)
    for name, arguments, text, exit_code in calls:
        run.call(describe(name, arguments))
        run.result(None, text, exit_code=exit_code)
    return [replace(event, number=None) for event in events]


def between_edits(call):
    [event] = recorded(call)
    return cases(*(step for _ in range(5) for step in (edit(), event)))


def ran(command, text, exit_code=None):
    return "Bash", {"command": command}, text, exit_code


@pytest.mark.parametrize(
    "call",
    [
        ran("./migrate", "aborted by user after 312.4s"),
        ran("./migrate", "Wall time: 95.0 seconds\naborted by user"),
        ran("./migrate", "Exit code 137\n[Request interrupted by user for tool use]\nconnecting"),
        ran("./migrate", "connecting\n\nUser aborted the command\n"),
        ran("./migrate", "Command was cancelled by user before it could complete. There was no output."),
        ran("./migrate", "connecting\n^C", 130),
        ran("timeout 60 ./migrate", "connecting", 124),
        ran("npm test", "Waiting for file changes...", 130),
    ],
)
def test_a_command_that_is_cut_off_again_and_again(call):
    assert cases(*recorded(*[call] * 3)) == [("timeout", 3, "open")]


@pytest.mark.parametrize(
    "call",
    [
        ran("./migrate", "aborted by user after 1.2s"),
        ran("./migrate", "exec command rejected by user"),
        ran("./migrate", "The user doesn't want to proceed with this tool use."),
        ran("./migrate", "Cancelled: parallel tool call Bash(ls) errored"),
        ran("./migrate", "Command was cancelled by user before it could start."),
        ran("./migrate", "Command did not complete within its 120s timeout and was moved to the background"),
        ran("npm run dev", "aborted by user after 312.4s"),
        ran("python app.py", " * Running on http://127.0.0.1:5000\n^C", 130),
        ran("tail -n 5 -f app.log", "", 130),
        ran("sleep 600", "aborted by user after 312.4s"),
    ],
)
def test_a_command_that_did_not_hang(call):
    assert between_edits(call) == []


def test_a_limit_that_is_raised_each_time():
    calls = (ran(f"timeout {limit} pytest", f"{limit} tests so far", 124) for limit in (30, 60, 120))
    assert cases(*recorded(*calls)) == [("timeout", 3, "open")]


@pytest.mark.parametrize(("command", "expected"), [("./migrate", [("timeout", 6, "open")]), ("npm run dev", [])])
def test_a_slow_command_that_the_agent_interrupts(command, expected):
    start = (
        "exec_command",
        {"cmd": command},
        "Wall time: 10 seconds\nProcess running with session ID 7\nOutput:\n",
        None,
    )
    stop = "write_stdin", {"session_id": 7, "chars": "\x03"}, "^C", 130
    assert cases(*recorded(*[start, stop] * 3)) == expected


def smoke_tests(output):
    return between_edits(ran("timeout 5 npm run dev", output, 124))


def test_a_smoke_test_between_edits():
    assert smoke_tests("> vite\n  Local: http://localhost:5173/") == []


def test_a_smoke_test_that_shows_one_crash_each_time():
    assert smoke_tests("TypeError: port is not a number\n    at listen (app.js:3:1)") == [("edit-retry", 6, "open")]
