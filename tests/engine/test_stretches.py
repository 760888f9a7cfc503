"""A new task or a dismissal ends a stretch."""

import pytest
from scenario import edit, green, person, red, shell, tool

from loopwarden import Monitor
from loopwarden.decoding.prompts import prompt_from

NEW_TASK = person("Now add a discount field to the invoice.")
IDLE = shell("./jobs", "0 jobs")
OTHER_IDLE = shell("./queue", "the queue is empty")

LOOPS = {
    "retry": [red()] * 3,
    "repeat": [IDLE] * 3,
    "dead-poll": [tool("Output", "<status>completed</status>", id=1)] * 3,
    "failed-edit": [edit(old="total = price", error="Error: not found")] * 3,
    "oscillation": [edit(old="dict", new="Dict"), edit(old="Dict", new="dict")] * 2,
    "respawn": [step for agent in "abc" for step in (shell(f"echo {agent} | cat", agent), red(agent=agent))],
}


def nudges(monitor, *events):
    return [number for number, event in enumerate(events, 1) if monitor.observe(event).action == "nudge"]


@pytest.fixture
def monitor():
    return Monitor()


@pytest.mark.parametrize("ending", ["new task", "dismissal"])
@pytest.mark.parametrize("first", LOOPS)
@pytest.mark.parametrize("second", [[red(7, "make check")] * 3, [OTHER_IDLE] * 3], ids=["retry", "repeat"])
def test_the_next_loop_is_a_new_case_with_its_own_nudge(monitor, ending, first, second):
    nudges(monitor, *LOOPS[first])
    monitor.observe(NEW_TASK) if ending == "new task" else monitor.dismiss()
    [ended] = monitor.cases
    assert (ended.pattern, ended.status) == (first, "unknown" if ending == "new task" else "dismissed")
    assert nudges(monitor, *second) == [3]
    old, new = monitor.cases
    assert (old, new.evidence.command, new.evidence.rounds) == (ended, second[0].command, 3)


@pytest.mark.parametrize("loop", ["retry", "repeat", "dead-poll", "failed-edit", "oscillation"])
def test_the_same_loop_in_a_new_task_is_counted_afresh(monitor, loop):
    events = LOOPS[loop]
    nudges(monitor, *events, NEW_TASK)
    [ended] = monitor.cases
    assert nudges(monitor, *events) == [len(events)]
    assert monitor.cases[0] == ended


@pytest.mark.parametrize("loop", ["retry", "repeat", "dead-poll", "failed-edit", "oscillation"])
def test_a_dismissed_loop_may_go_on_until_a_new_task(loop):
    monitor, events = Monitor("stop"), LOOPS[loop]
    nudges(monitor, *events)
    monitor.dismiss()
    dismissed = monitor.cases
    assert not any(monitor.before(event) or monitor.observe(event) for event in events * 5)
    assert monitor.cases == dismissed
    assert nudges(monitor, NEW_TASK, *events)


@pytest.mark.parametrize("then", [[red(4)] * 3, [green(), *[red()] * 3]], ids=["another failure", "after a pass"])
def test_a_dismissal_covers_only_that_failure(monitor, then):
    nudges(monitor, *[red()] * 3)
    monitor.dismiss()
    assert nudges(monitor, *then) == [len(then)]


@pytest.mark.parametrize("text", ["Go on.", "ok", "please continue", "Try again", "Still broken", "继续"])
def test_being_sent_back_to_the_task_keeps_its_case(monitor, text):
    verdicts = map(monitor.observe, [*[red()] * 3, person(text), *[red()] * 3])
    assert ["Second warning" in verdict.message for verdict in verdicts if verdict.action == "nudge"] == [False, True]
    assert [(case.status, case.calls[-1]) for case in monitor.cases] == [("open", 6)]


def test_but_another_loop_after_any_prompt_is_another_case(monitor):
    assert nudges(monitor, *[IDLE] * 3, person("Go on."), *[red()] * 3) == [3, 7]


def test_a_case_that_a_new_task_ended_still_recovers(monitor):
    nudges(monitor, *[red()] * 3, NEW_TASK, edit(), green())
    assert [(case.status, case.calls) for case in monitor.cases] == [("recovered", (1, 2, 3))]


@pytest.mark.parametrize(
    ("text", "automatic"),
    [
        ("<date-picker> is the culprit", False),
        ("<my_task>Fix the total</my_task>", False),
        ("<skill> is not a known element", False),
        ("The hook feedback is wrong", False),
        ("[loopwarden] Stopped: the loop went on. Why?", False),
        ("<system_instruction>Work here.</system_instruction>\nFix it", False),
        ("<task-notification>\n<status>done</status>", True),
        ('<teammate-message id="a">Done</teammate-message>', True),
        ("<subagent_notification>Done</subagent_notification>", True),
        ("Stop hook feedback:\nRun the tests", True),
    ],
)
def test_only_a_hosts_own_tags_make_a_prompt_automatic(text, automatic):
    assert prompt_from(text).automatic == automatic
