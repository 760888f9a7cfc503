import asyncio
import json
import subprocess
import sys
from pathlib import Path

import pytest
from agent import context
from clients import ClaudeCode, Edit, Read, Say, need
from clients.record import FILES, TEST
from hunch import HINT, hunch  # noqa: F401 - a fixture
from scenario import DATA, cases, events_in, rows

from loopwarden import EventError, Hint, Monitor, Prompt, ToolCall, Verdict
from loopwarden.adapters.claude_agent_sdk import hooks
from loopwarden.adapters.mini_swe_agent import watch

EXAMPLES = Path(__file__).parents[1] / "examples"
CALL = {"type": "tool", "tool": "Bash", "command": "make", "output": "make: *** No rule", "exit_code": 2}


def python(user, *arguments):
    done = subprocess.run([sys.executable, *arguments], env=user.env, cwd=user.project, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("row", rows(DATA / "scenarios/index.jsonl"), ids=lambda row: row["id"])
def test_the_same_cases_as_a_scan(row):
    path = next((DATA / "scenarios").glob(f"{row['id']}.jsonl*"))
    monitor = Monitor()
    for event in rows(path):
        monitor.observe(event)
    assert [(case.pattern, case.opened_at, case.status) for case in monitor.cases] == cases(*events_in(path))


def test_objects_and_dicts_mix():
    monitor = Monitor("block")
    call = ToolCall("Bash", command="make", output=CALL["output"], exit_code=2)
    assert [monitor.observe(event).action for event in (call, CALL, call, CALL, call)][1:4] == [
        "allow",
        "nudge",
        "allow",
    ]
    assert (monitor.before(call).action, monitor.before({"tool": "Bash", "command": "ls"}).action) == ("block", "allow")
    monitor.observe(Prompt("Go on."))
    assert not monitor.before(CALL)
    monitor.dismiss()
    assert [(case.calls, case.status) for case in monitor.cases] == [((1, 2, 3, 4, 5), "dismissed")]
    monitor.reset()
    assert (monitor.cases, monitor.signals) == ([], [])


@pytest.mark.usefixtures("hunch")
def test_a_hint_is_no_verdict_and_is_taken_once():
    monitor = Monitor()
    assert monitor.observe(CALL | {"command": "./hunch", "agent": "a"}) == Verdict()
    assert [monitor.take_hint(), monitor.take_hint("a"), monitor.take_hint("a")] == ["", HINT, ""]
    assert (monitor.cases, monitor.hints) == ([], [Hint(1, "a", HINT)])


@pytest.mark.usefixtures("hunch")
@pytest.mark.parametrize("options", [{"mode": "watch"}, {"hints": False}])
def test_no_hints(options):
    monitor = Monitor(**options)
    monitor.observe(CALL | {"command": "./hunch"})
    assert (monitor.take_hint(), monitor.hints) == ("", [])


@pytest.mark.parametrize(
    ("event", "field"),
    [
        ({}, "type"),
        ({"type": "prompt"}, "text"),
        ({"type": "tool"}, "tool"),
        (CALL | {"exit_code": "2"}, "exit_code"),
        (CALL | {"exit_code": True}, "exit_code"),
        (CALL | {"output": b"x"}, "output"),
        (CALL | {"kind": "bash"}, "kind"),
        (CALL | {"time": "noon"}, "time"),
        (ToolCall("Bash", output=None), "output"),
        ("make", "not str"),
    ],
)
def test_a_malformed_event_names_its_field(event, field):
    with pytest.raises(EventError, match=field):
        Monitor().observe(event)


@pytest.mark.parametrize("wrong", [{"mode": "halt"}, {"threshold": 2}, {"detectors": {"loops": False}}])
def test_a_wrong_argument_is_named(wrong):
    with pytest.raises(ValueError, match=next(iter(wrong))):
        Monitor(**wrong)


def test_importing_is_light(user):
    new = "import sys; old = set(sys.modules); import loopwarden; print(*set(sys.modules) - old)"
    assert python(user, "-c", new) == "loopwarden\n"


def test_the_example_with_an_agent_of_ones_own_leaves_no_file(user):
    printed = python(user, EXAMPLES / "own_agent.py").split("\n")
    actions = [line.split()[0] for line in printed[:7]]
    assert actions == ["allow", "allow", "nudge", "allow", "allow", "block", "stop"]
    assert not (user.state.exists() or any(user.home.iterdir()))


def test_mini_swe_agent(user):
    assert python(user, EXAMPLES / "with_mini_swe_agent.py", "run.json").endswith("LoopDetected\n")
    messages = [message["content"] for message in json.loads((user.project / "run.json").read_text())["messages"]]
    assert [index for index, text in enumerate(messages) if "You seem to be in a loop" in text] == [8]
    assert sum("No module named" in text and "[loopwarden]" not in text for text in messages) == 5
    [run] = user.json("scan", "run.json")["runs"]
    assert (run["calls"], [(case["calls"], case["status"]) for case in run["cases"]]) == (
        7,
        [([1, 2, 3, 4, 5], "open")],
    )


@pytest.mark.usefixtures("hunch")
def test_mini_swe_agent_gets_a_hint_after_the_result(user, monkeypatch):
    monkeypatch.setenv("MSWEA_GLOBAL_CONFIG_DIR", str(user.home))  # which importing it creates
    from minisweagent.agents.default import DefaultAgent
    from minisweagent.environments.local import LocalEnvironment
    from minisweagent.models.test_models import DeterministicModel, make_output

    commands = ["echo hunch", "echo more", "echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT"]
    model = DeterministicModel(outputs=[make_output("", [{"command": command}], 0) for command in commands])
    agent = DefaultAgent(model, LocalEnvironment(cwd=str(user.project)), system_template="", instance_template="")
    watch(agent, Monitor())
    agent.run("Look around.")
    assert [index for index, message in enumerate(agent.messages) if message["content"] == HINT] == [4]


@pytest.mark.usefixtures("hunch")
def test_the_claude_agent_sdk_gets_a_hint_when_the_batch_ends():
    hook = hooks(Monitor())["PostToolUse"][0].hooks[0]

    def send(event, **fields):
        return context(asyncio.run(hook({"session_id": "run-1", "hook_event_name": event} | fields, None, None)))

    call = {"tool_name": "Bash", "tool_input": {"command": "./hunch"}, "tool_use_id": "a", "tool_response": {}}
    assert [send("PostToolUse", **call), send("PostToolBatch"), send("PostToolBatch")] == ["", HINT, ""]


def test_claude_agent_sdk():
    need(ClaudeCode)
    misses = [Edit("cart.py", f"{'  ' * n}return total_of(prices)", "x") for n in range(3)]
    with ClaudeCode(FILES) as claude:
        claude.model.play([Read("cart.py"), *misses, *[TEST] * 9, Say("Done.")])
        done = claude.command(sys.executable, str(EXAMPLES / "with_claude_agent_sdk.py"), "Fix it.")
    assert done.stdout == "An edit failed 3 times at the same place\nThe same command failed the same way 5 times\n"
    requests = claude.model.requests
    assert [request.text.count("You seem to be in a loop") for request in requests] == [0] * 4 + [1] * 3 + [2] * 4
    assert "Call refused" in requests[-1].text
