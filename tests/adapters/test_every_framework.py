import asyncio
import importlib
import subprocess
import sys
from pathlib import Path

import pytest
from adapters.conftest import OFFLINE
from adapters.drivers import FRAMEWORKS, WAYS_TO_RUN
from adapters.scripted import BOOK, MAKE, NO_RULE, NUDGE, REFUSAL, Call
from hunch import HINT, hunch  # noqa: F401 - a fixture

from loopwarden import Monitor
from loopwarden.adapters import watcher

EXAMPLES = Path(__file__).parents[2] / "examples"
LIBRARIES = {"langchain": "langgraph.errors", "pydantic_ai": "pydantic_ai", "openai_agents": "agents"}

each_framework = pytest.mark.parametrize("framework", FRAMEWORKS)
each_way_to_run = pytest.mark.parametrize("framework", WAYS_TO_RUN)


def kinds(driver):
    return [case.kind for case in driver.warden.cases]


@pytest.mark.parametrize("name", LIBRARIES)
def test_the_example_is_stopped_and_leaves_no_file(name, user):
    command = [sys.executable, EXAMPLES / f"with_{name}.py"]
    done = subprocess.run(command, env=user.env | OFFLINE, cwd=user.project, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.startswith("[loopwarden] Stopped:")
    assert done.stdout.endswith("\nThe same command failed the same way 5 times\n")
    assert not (user.state.exists() or any(user.home.iterdir()))


@pytest.mark.parametrize("name", LIBRARIES)
def test_a_missing_library_names_the_extra(name, monkeypatch):
    monkeypatch.setitem(sys.modules, LIBRARIES[name], None)
    monkeypatch.delitem(sys.modules, f"loopwarden.adapters.{name}")
    with pytest.raises(ImportError, match=rf"loopwarden\[{name.replace('_', '-')}\]"):
        importlib.import_module(f"loopwarden.adapters.{name}")


@each_way_to_run
def test_the_ladder_ends_in_a_stop_which_a_new_prompt_lifts(framework):
    driver = framework("stop")
    turn = driver.play(*[MAKE] * 9, conversation="ann")
    assert turn.counts(NUDGE) == [0, 0, 0, 1, 1, 1, 1]
    assert turn.counts(REFUSAL) == [0, 0, 0, 0, 0, 0, 1]
    assert [index for index, text in enumerate(turn.requests[-1]) if NUDGE in text] == [4]
    assert (len(driver.ran), turn.stop.startswith("[loopwarden] Stopped:")) == (5, True)
    assert [case.calls for case in driver.warden.monitors["ann"].cases] == [(1, 2, 3, 4, 5)]

    turn = driver.play(MAKE, prompt="Try again.", conversation="ann")
    assert (len(driver.ran), turn.stop, turn.counts(REFUSAL)) == (6, "", [2, 2])


@each_framework
def test_mode_block_refuses_only_the_loop_and_never_stops(framework):
    driver = framework("block")
    turn = driver.play(*[MAKE] * 8, Call("shell", {"command": "./configure"}), MAKE)
    assert (driver.ran, turn.stop, turn.counts(REFUSAL)[-1]) == (["make"] * 5 + ["./configure", "make"], "", 3)


@each_framework
@pytest.mark.usefixtures("hunch")
def test_mode_watch_tells_only_the_log(framework, caplog):
    driver = framework("watch")
    turn = driver.play(Call("shell", {"command": "./hunch"}), *[MAKE] * 8)
    assert (len(driver.ran), turn.stop, any(turn.counts("loopwarden"))) == (9, "", False)
    assert kinds(driver) == ["retry"]
    assert caplog.text.count("failed the same way") == 1


@each_framework
@pytest.mark.usefixtures("hunch")
def test_a_hint_comes_once(framework):
    turn = framework().play(Call("shell", {"command": "./hunch"}), Call("shell", {"command": "ls"}))
    assert turn.counts(HINT) == [0, 1, 1]


@each_framework
@pytest.mark.usefixtures("hunch")
def test_the_models_prose_is_observed(framework):
    driver = framework()
    driver.play("I have a hunch.", conversation="ann")
    assert [hint.message for hint in driver.warden.monitors["ann"].hints] == [HINT]


@each_framework
def test_a_healthy_run_is_left_alone(framework):
    driver = framework("stop")
    commands = ["ls", "make", "cat Makefile", "./configure", "make install", "git status"]
    turn = driver.play(*(Call("shell", {"command": command}) for command in commands))
    assert (driver.ran, driver.warden.cases, any(turn.counts("loopwarden"))) == (commands, [], False)


@each_framework
def test_a_person_who_keeps_complaining_is_heard(framework):
    driver = framework()
    prompts = ["Fix the login.", "It still doesn't work.", "Still broken, same error.", "It's still not working."]
    turns = [driver.play("I fixed it.", prompt=prompt, conversation="ann") for prompt in prompts]
    assert kinds(driver) == ["complaint"]
    assert "[loopwarden]" in turns[-1].requests[0][-1]


@each_way_to_run
def test_the_calls_of_one_reply_are_one_round(framework):
    driver = framework("stop")
    turn = driver.play([MAKE] * 3)
    assert (len(driver.ran), driver.warden.cases, any(turn.counts("loopwarden"))) == (3, [], False)

    driver = framework("stop")
    turn = driver.play(*[[MAKE] * 3] * 9)
    assert turn.counts(NUDGE) == [0, 0, 0, 1, 1, 1, 1]
    assert (len(driver.ran), turn.counts(REFUSAL)[-1], bool(turn.stop)) == (15, 3, True)


@each_way_to_run
@pytest.mark.parametrize("are_named", [True, False])
def test_conversations_at_the_same_time_are_kept_apart(framework, are_named):
    driver = framework("stop")

    async def serve(**attempts):
        return await asyncio.gather(
            *(
                driver.aplay(*[MAKE] * times, prompt=f"Build it for {name}.", conversation=name if are_named else None)
                for name, times in attempts.items()
            )
        )

    stuck, *others = asyncio.run(serve(ann=9, bo=2, cy=2))
    later = driver.play(MAKE, MAKE)
    assert (len(stuck.requests), bool(stuck.stop), len(driver.ran)) == (7, True, 11)
    assert [(turn.stop, turn.counts("loopwarden")) for turn in (*others, later)] == [("", [0, 0, 0])] * 3
    assert sorted(len(monitor.cases) for monitor in driver.warden.monitors.values()) == [0, 0, 0, 1]


def test_the_conversation_that_was_idle_longest_is_forgotten(monkeypatch):
    monkeypatch.setattr(watcher, "MAX_CONVERSATIONS", 2)
    driver = FRAMEWORKS[0]()
    for name in ("ann", "bo", "ann", "cy"):
        driver.play(conversation=name)
    assert list(driver.warden.monitors) == ["ann", "cy"]


@each_framework
def test_the_application_says_what_is_a_failure(framework):
    asked = []

    def is_failure(tool, result):
        asked.append(tool)
        return "sold out" in str(result)

    unaided, aided = framework(), framework(is_failure=is_failure)
    unaided.play(*[BOOK] * 3)
    aided.play(*[BOOK] * 3)
    assert ("retry" in kinds(unaided), kinds(aided), asked) == (False, ["retry"], ["book"] * 3)

    def probe(host: str) -> str:
        """See whether a host is up."""
        return f"{host} is down\nExit code: 1"

    for answer, is_retry in ((None, True), (False, False)):
        lenient = framework(tools=[probe], is_failure=lambda tool, result, answer=answer: answer)
        lenient.play(*[Call("probe", {"host": "db"})] * 3)
        assert ("retry" in kinds(lenient)) == is_retry


@each_framework
def test_invalid_arguments_are_failures_whatever_the_application_says(framework):
    driver = framework(is_failure=lambda tool, result: False)
    turn = driver.play(*[Call("book", {"plane": 1})] * 3)
    assert (driver.ran, kinds(driver), turn.counts(NUDGE)) == ([], ["retry"], [0, 0, 0, 1])


@each_framework
def test_a_nudge_leaves_the_results_as_they_are(framework):
    nudged, unwatched = (framework(mode, is_failure=lambda *_: True).play(*[BOOK] * 3) for mode in ("nudge", "watch"))
    *results, nudge = nudged.requests[-1]
    assert (results, NUDGE in nudge) == (unwatched.requests[-1], True)


@each_framework
def test_a_tool_is_known_by_its_name(framework):
    def edit_file(path: str, old_string: str, new_string: str) -> str:
        """Change a file."""
        return "Error: the text was not found"

    driver = framework(tools=[edit_file])
    olds = [f"{'  ' * depth}return total_of(prices)" for depth in range(3)]
    driver.play(*(Call("edit_file", {"path": "cart.py", "old_string": old, "new_string": "x"}) for old in olds))
    assert [case.summary for case in driver.warden.cases] == ["An edit failed 3 times at the same place"]


@each_framework
def test_a_broken_failure_function_is_logged_and_the_defaults_hold(framework, caplog):
    driver = framework(is_failure=lambda tool, result: 1 / 0)
    turn = driver.play(*[MAKE] * 3)
    assert (turn.counts(NUDGE), caplog.text.count("is_failure failed")) == ([0, 0, 0, 1], 3)
    caplog.clear()


@each_framework
@pytest.mark.parametrize("method", ["observe", "before", "take_hint"])
def test_the_agent_goes_on_after_an_error_of_ours(framework, method, monkeypatch, caplog):
    monkeypatch.setattr(Monitor, method, lambda *_: 1 / 0)
    driver = framework("stop")
    turn = driver.play(MAKE, MAKE)
    assert (len(driver.ran), turn.counts(NO_RULE)) == (2, [0, 1, 2])
    assert "ZeroDivisionError" in caplog.text
    caplog.clear()


async def _asynchronous(tool, result):
    return True


@each_framework
@pytest.mark.parametrize("wrong", [{"mode": "halt"}, {"threshold": 2}, {"is_failure": _asynchronous}, {"treshold": 4}])
def test_a_wrong_argument_is_named_at_once(framework, wrong):
    with pytest.raises((ValueError, TypeError), match=next(iter(wrong))):
        framework(**wrong)
