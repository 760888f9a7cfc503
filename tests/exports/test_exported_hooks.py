"""The real hook, with receivers that decode what it sends."""

import fcntl
import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from agent import Agent, context, denial

from loopwarden.exports.dispatch import SLOTS

SECRET = "ghp_" + "a1B2" * 9
GATES = f"""
[check]
command = "if grep -q bad src/code.txt; then echo 'Error: bad code {SECRET}'; exit 1; fi"
attempts = 1
[scope]
paths = ["src/**"]
"""


def loop(user, session="run-1", **env):
    agent = Agent(user, session, **env)
    replies = [agent.fail() for _ in range(3)]
    assert context(replies[-1])
    return replies


def test_each_step_of_the_ladder_is_told_once_and_masked(user, receiver, resident):
    receiver.set_up('mode = "stop"', resident=resident)
    agent = Agent(user)
    agent.prompt()
    for _ in range(8):
        agent.fail(f"deploy {SECRET}", f"Exit code 1\nError: <!channel> @everyone [a](http://b.test) *no* {SECRET}")
    told = [delivery["action"] for delivery in agent.status["told"]]
    assert {"nudge", "block", "stop"} <= set(told)
    user.run("dismiss").check_returncode()

    events = receiver.events
    assert [event["verdict.action"] for event in events if event["name"] == "verdict"] == told
    assert [name for name in receiver.names if name != "verdict"] == ["case.opened", "signal", "case.closed"]
    assert (events[0]["case.command"], events[0]["case.rounds"]) == ("deploy [masked]", 3)
    assert events[-1]["case.status"] == "dismissed"
    assert receiver.titles == ["An agent is in a loop (app)", "An agent was stopped (app)"]
    for text in (message["message"] for message in receiver.messages):
        assert "Call: deploy [masked]" in text and "everyone" in text
        assert not any(markup in text for markup in ("@", "<", "](", "*", "://"))
    assert not any(SECRET.encode() in body for _, _, body in receiver.requests)
    assert {headers["x-team"] for path, headers, _ in receiver.requests if path == "/v1/logs"} == {"header-secret"}


def test_gate_decisions(user, receiver, resident):
    receiver.set_up(resident=resident)
    (user.project / ".loopwarden.toml").write_text(GATES)
    user.git("add", ".")
    user.git("commit", "-m", "Declare")
    user.run("trust", "--yes").check_returncode()
    agent = Agent(user)
    agent.prompt()
    assert denial(agent.write("docs/a.md", ""))
    agent.write("src/code.txt", "bad")
    assert agent.stop()["decision"] == "block"
    assert "decision" not in agent.stop("I give up.")
    agent.prompt("Again.")
    agent.write("src/code.txt", "good")
    agent.stop("Fixed.")

    refused, *checks = receiver.events
    assert (refused["name"], refused["edit.path"]) == ("edit.refused", "docs/a.md")
    states = [(check["check.state"], check["check.held"]) for check in checks]
    assert states == [("red", True), ("red", False), ("green", False)]
    assert receiver.titles == ["A turn ended red (app)"]
    assert "bad code [masked]" in receiver.messages[0]["message"]
    assert not any(SECRET.encode() in body for _, _, body in receiver.requests)


def test_a_budgets_warning_and_its_end_are_told_once_with_the_spending(user, receiver, resident):
    receiver.set_up("budget = {calls = 5}", resident=resident)
    agent = Agent(user)
    refused = [bool(denial(agent.succeed(f"make part-{number}"))) for number in range(7)]
    assert refused == [False] * 5 + [True] * 2
    told = [(event["name"], event["budget.run.calls.used"], event["run.budget"]) for event in receiver.events]
    assert told == [("budget.warning", 4, "4 of 5 calls"), ("budget.reached", 5, "5 of 5 calls")]
    assert sorted("5 of 5 calls" in message["message"] for message in receiver.messages) == [False, True]


def test_a_signal_that_lapses_and_returns_is_told_once(user, receiver):
    receiver.set_up()
    agent = Agent(user)
    for round in ("first", "second"):
        for name in ("make", "cargo", "npm"):
            agent.fail(f"{name} {round}", f"Exit code 1\nError: {name} has no {round}")
        assert agent.status["signals"]
        user.run("reset").check_returncode()
        assert not agent.status["signals"]
    assert (receiver.names, receiver.messages) == (["signal"], [])


def test_the_rate_limit_holds_across_processes_and_owns_up(user, receiver):
    limit = "notify_per_hour = {}\nnotify = ['json://" + receiver.address + "']"
    user.configure(limit.format(1))
    for session in "abc":
        loop(user, session)
    assert ["Left out" in message["message"] for message in receiver.messages] == [False]
    user.configure(limit.format(2))
    loop(user, "d")
    assert [message["message"].endswith("before this one: 2 messages.") for message in receiver.messages] == [
        False,
        True,
    ]


def test_variables_set_both_up(user, receiver):
    otel = {"OTEL_EXPORTER_OTLP_ENDPOINT": f"http://{receiver.address}", "OTEL_SERVICE_NAME": "fleet"}
    loop(
        user, LOOPWARDEN_OTEL="1", LOOPWARDEN_NOTIFY=f"json://{receiver.address}/a json://{receiver.address}/b", **otel
    )
    [batch] = receiver.batches
    assert {pair.key: pair.value.string_value for pair in batch.resource.attributes}["service.name"] == "fleet"
    assert sorted(path for path, _, _ in receiver.requests) == ["/a", "/b", "/v1/logs"]


def test_neither_otel_variables_nor_a_repository_set_anything_up(user, receiver):
    endpoint = f"http://{receiver.address}"
    (user.project / ".loopwarden.toml").write_text(
        f'otel = true\nnotify = ["json://{receiver.address}/url-secret"]\n'
        f'[otel_environment]\nOTEL_EXPORTER_OTLP_ENDPOINT = "{endpoint}"\n'
    )
    loop(user, OTEL_EXPORTER_OTLP_ENDPOINT=endpoint, OTEL_LOGS_EXPORTER="otlp")
    assert not (user.state / "exports").exists()
    assert receiver.requests == []
    said = user.run("doctor").stdout
    assert said.count("can be set only in your own config.toml") == 3
    assert "url-secret" not in said


@pytest.mark.parametrize("listening", [False, True], ids=["down", "never answers"])
def test_a_broken_receiver_changes_no_reply(user, receiver, resident, listening):
    expected = loop(user, "plain")
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        if listening:
            server.listen()
        address = f"127.0.0.1:{server.getsockname()[1]}"
        user.run("shutdown")
        receiver.set_up(resident=resident, address=address)
        assert loop(user) == expected
        receiver.settle()
    said = user.run("doctor").stdout
    assert f"Events did not reach the OTLP receiver at {address}: it is down, slow" in said
    assert "A message did not reach notify URL 1 (json://…): it is down, slow" in said
    assert "-secret" not in said + (user.state / "problems.log").read_text()


def test_no_process_starts_while_all_slots_are_taken(user, receiver):
    receiver.set_up()
    (user.state / "exports").mkdir()
    with ExitStack() as held:
        for name in (f"exports/{export}-{number}.lock" for export in ("otel", "notify") for number in range(SLOTS)):
            fcntl.flock(held.enter_context((user.state / name).open("w")), fcntl.LOCK_EX)
        loop(user, "dropped")
    assert "The otel export dropped news" in user.run("doctor").stdout
    loop(user, "told")
    assert {event["run.id"] for event in receiver.events} == {"told"}
    [message] = receiver.messages
    assert message["message"].endswith("Run: told\nLeft out before this one: 1 message.")


def test_storage_in_memory_leaves_nothing_of_a_run_on_disk(user, receiver):
    receiver.set_up('storage = "memory"')
    loop(user, "fleeting")
    assert receiver.titles == ["An agent is in a loop (app)"]
    stored = b"".join(path.read_bytes() for path in user.state.rglob("*") if path.is_file())
    assert b"fleeting" not in stored and b"pytest" not in stored


def test_the_warden_loads_neither_library(user, receiver):
    receiver.set_up(resident=False)
    agent = Agent(user)
    client = Path(__file__).parents[2] / "src/loopwarden/live/client.py"
    agent.fail(), agent.fail()
    payload = (
        '{"session_id": "run-1", "hook_event_name": "PostToolUseFailure", "tool_name": "Bash", "tool_use_id": "last",'
        f' "cwd": "{user.project}", "tool_input": {{"command": "make"}}, "error": "Exit code 1"}}'
    )
    command = [sys.executable, "-X", "importtime", "-S", "-I", client, "hook", "claude-code"]
    imported = subprocess.run(command, input=payload, env=user.env, capture_output=True, text=True).stderr
    assert receiver.names == ["signal"]
    assert "loopwarden.exports.dispatch" in imported
    assert "opentelemetry" not in imported and "apprise" not in imported
