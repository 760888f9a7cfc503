"""One run of a build or a test suite is no loop. The same failing run, again and again, is one."""

import subprocess
from pathlib import Path

import pytest

from loopwarden.terminal.lines.repeats import RepeatedLines
from loopwarden.terminal.screen import Screen

LOGS = {path.stem: path for path in sorted(Path(__file__).with_name("logs").glob("*.txt"))}
FAILING = [name for name in LOGS if name.endswith("-fails")]
WORDS = ("apple", "birch", "cedar", "daisy", "elder")


def alarms(log, **settings):
    lines = RepeatedLines(**{"threshold": 3, "window": 50} | settings)
    return [repeat.line for repeat in lines.see(Screen(200, 50).feed(log)) if repeat.new_episode]


def five_rounds(lines):
    return "".join(f"{line}\n".format(n=n, word=word) for n, word in enumerate(WORDS, 1) for line in lines).encode()


@pytest.mark.parametrize("name", LOGS)
def test_one_run_is_no_loop(name):
    assert alarms(LOGS[name].read_bytes()) == []


@pytest.mark.parametrize("name", FAILING)
def test_a_second_try_is_no_loop_but_more_are(name):
    log = LOGS[name].read_bytes()
    assert alarms(log * 2) == []
    assert len(alarms(b"".join(b"Attempt %d\n%s" % (n, log) for n in range(6)))) == 1
    assert len(alarms(log * 4)) == 1


@pytest.mark.parametrize(("name", "times", "status"), [("cargo-check-fails", 1, 0), ("cargo-check-fails", 3, 3)])
def test_under_kill(user, name, times, status):
    command = ["loopwarden", "run", "-kill", "cat", *[LOGS[name]] * times]
    assert subprocess.run(command, env=user.env, capture_output=True, timeout=60).returncode == status


def test_a_long_run_that_fails_differently_each_time_is_no_loop():
    log = LOGS["pytest-fails"].read_bytes()
    assert alarms(b"".join(log.replace(b"the database", word.encode()) for word in WORDS)) == []


@pytest.mark.parametrize(
    "last_line", ["npm ERR! code 1", "exit status 2", "Node.js v22.1.0", "ninja: build stopped: interrupted by user."]
)
def test_a_long_run_is_known_by_any_tools_last_line(last_line):
    log = "".join(f"{n} rows of the table\n" for n in range(80)).encode() + last_line.encode() + b"\n"
    assert [alarms(log * times) for times in (2, 4)] == [[], [last_line]]


def test_the_threshold_and_the_window_hold_for_whole_runs():
    log = LOGS["pytest-fails"].read_bytes()
    assert [len(alarms(log * times, threshold=5)) for times in (4, 5)] == [0, 1]
    assert alarms(log * 5, window=5) == []


def test_a_threshold_of_two_tells_another_mistake_from_another_try():
    log = LOGS["gcc-header-fails"].read_bytes()
    assert [len(alarms(log * times, threshold=2)) for times in (1, 3)] == [0, 1]


@pytest.mark.parametrize(
    "lines",
    [
        ["error[E0308]: mismatched types", "--> src/main.rs:{n}:13"],
        ["Processing {word}", "Error: invalid header"],
        ["Epoch {n}/5", "Saving checkpoint to model.pt"],
        ["Updating {word}", "Resolving dependencies"],
        ["CC {word}.o", "Reading config.mk"],
        ["t.py::test_retry[{n}]", "Retrying the request"],
        ["● {word} is sold", "Error: connection refused"],
        ["____ test_{word} ____", "Error: refused", "Error: refused"],
    ],
)
def test_the_same_line_about_another_subject_is_no_loop(lines):
    assert alarms(five_rounds(lines)) == []


@pytest.mark.parametrize(
    "lines",
    [
        ["error[E0308]: mismatched types", "--> src/main.rs:{n}:13", "error: aborting due to 1 previous error"],
        ['File "a.py", line {n}, in total', "ValueError: bad total"],
        ["Editing {word}.py", "AssertionError: 4 != 3"],
        ["Reading file src/utils.go", "the bug may be in {word}.go"],
        ["Checking the results", "Thought: maybe {word}"],
        ["Running npm test", "considering {word}"],
        ["=== attempt {n} ===", "wrote out/{word}.json", "Error: connection refused"],
        ["Error: build failed", "see /tmp/tmpab{n}cd_x/out.txt", "see logs/{word}.log", "GET https://ci.example/{n}"],
        ["Finished `test` profile target(s) in 0.{n}s", "---- total stdout ----"],
    ],
)
def test_what_differs_between_tries_hides_no_loop(lines):
    assert len(alarms(five_rounds(lines))) == 1
