"""Runs that an outer loop starts one after another, live and in a scan."""

import json

import pytest
from agent import RED, context

from loopwarden.engine.rules import Rules
from loopwarden.live.journal.entries import Dismissed
from loopwarden.scan.one_file import scan_file
from loopwarden.scan.restarts import with_restarts
from loopwarden.transcripts.discovery import Candidate
from loopwarden.units import HOUR, MINUTE

TASK = "Do the next item in PLAN.md."


def same_fix(run, number):
    run.call(f"sed -i s/a/b{number}/ lot.py", "")
    run.fail()
    run.call("git checkout lot.py", "Updated 1 path from the index")


def only_looks(run, number):
    run.call("cat PLAN.md", "- [x] all done")
    run.call()


def does_nothing(run, number):
    pass


def other_failure(run, number):
    run.fail(output=RED.replace("3 == 5", f"{number} == 50"))


def more_tests_pass(run, number):
    run.call(f"sed -i s/a/b{number}/ lot.py", "")
    run.fail(output=RED.replace("1 failed", f"1 failed, {number + 5} passed"))


def fixes_it(run, number):
    run.fail()
    run.call(f"sed -i s/a/b{number}/ lot.py", "")
    run.call("pytest -q", "5 passed in 0.1s")


def finds_another_way(run, number):
    run.fail("python gen.py", "Exit code 127\nbash: python: command not found")
    run.call("python3 gen.py", f"Wrote page {'abcdefgh'[number]}")


def works_but_cannot_push(run, number):
    fixes_it(run, number)
    run.fail("git push", "Exit code 128\nfatal: No configured push destination.")


def works_elsewhere(run, number):
    run.call(f"gh issue comment {number} --body Triaged", "Posted")


def sees_a_queue_move(run, number):
    run.call("cat queue.txt", f"{9 - number} left")


def rounds(machine, work, times=4, pause=0, prompt=lambda number: TASK, **options):
    runs = []
    for number in range(times):
        machine.now += pause
        runs.append(run := machine.start(prompt(number), **options))
        work(run, number)
        run.stop()
    return runs


def summaries(machine):
    """Live, and by a scan."""
    files = [Candidate(str(path), named=True) for path in machine.user.home.glob("*.jsonl")]
    runs = with_restarts([run for file in files for run in scan_file(file, Rules()).runs], Rules())
    scanned = [case.summary for run in runs for case in run.cases]
    assert [case.summary for case in machine.cases] == scanned
    return scanned


@pytest.mark.parametrize(
    ("work", "expected"),
    [
        (same_fix, ["4 runs in a row ended on the same failure"]),
        (only_looks, ["4 runs in a row changed nothing"]),
        (does_nothing, ["4 runs in a row changed nothing"]),
        (other_failure, []),
        (more_tests_pass, []),
        (fixes_it, []),
        (finds_another_way, []),
        (works_but_cannot_push, []),
        (works_elsewhere, []),
        (sees_a_queue_move, []),
    ],
)
def test_only_runs_that_gain_nothing_are_a_case(machine, work, expected):
    rounds(machine, work)
    assert summaries(machine) == expected


@pytest.mark.parametrize(
    ("work", "options", "cases"),
    [
        (same_fix, {"times": 2}, 0),
        (same_fix, {"pause": 10 * MINUTE}, 1),
        (same_fix, {"pause": HOUR}, 0),
        (only_looks, {"pause": 10 * MINUTE}, 0),
        (same_fix, {"prompt": lambda number: f"Round {number + 1}. {TASK}"}, 1),
        (same_fix, {"prompt": lambda number: f"Add {('invoices', 'refunds', 'coupons', 'shipping')[number]}."}, 0),
        (only_looks, {"prompt": lambda number: f"Review pull request {number + 1}."}, 0),
    ],
)
def test_they_follow_one_another_on_one_task(machine, work, options, cases):
    rounds(machine, work, **options)
    assert len(summaries(machine)) == cases


def test_a_person_between_ends_the_row(machine):
    [*_, second] = rounds(machine, same_fix, times=2)
    second.prompt("Look at the fixture.")
    second.stop()
    rounds(machine, same_fix, times=2)
    assert summaries(machine) == []


def test_a_person_at_the_keyboard_is_no_outer_loop(machine):
    rounds(machine, same_fix, env={"CLAUDE_CODE_ENTRYPOINT": "cli"})
    assert machine.cases == []


def test_runs_side_by_side_are_no_row(machine):
    runs = [machine.start(TASK) for _ in range(4)]
    for run in runs:
        same_fix(run, 0)
    for run in runs:
        run.stop()
    assert summaries(machine) == []


def test_the_next_run_is_told_what_was_tried(machine):
    told = [context(run.opening) for run in rounds(machine, same_fix)]
    assert [bool(text) for text in told] == [False, False, True, True]
    for words in ("3 runs in a row", "assert 3 == 5", "sed -i s/a/b0/ lot.py", "sed -i s/a/b2/ lot.py"):
        assert words in told[3]


def test_watch_tells_only_the_person(machine):
    machine.declare('mode = "watch"')
    assert [run.opening for run in rounds(machine, same_fix)] == [{}] * 4
    assert len(machine.cases) == 1


def test_stop_comes_after_the_warning(machine):
    machine.declare('mode = "stop"')
    assert [run.outcome[0] for run in rounds(machine, same_fix)] == [0, 0, 0, 3]


def test_a_run_that_gets_out_closes_the_case(machine):
    rounds(machine, same_fix, times=3)
    rounds(machine, fixes_it, times=1)
    assert len(summaries(machine)) == 1
    assert [case.status for case in machine.cases] == ["changed"]


def test_a_dismissal_starts_the_count_anew(machine):
    last = rounds(machine, same_fix, times=3)[-1]
    machine.add(last, Dismissed(machine.cases[0].id))
    assert [run.opening for run in rounds(machine, same_fix, times=2)] == [{}, {}]
    assert [case.status for case in machine.cases] == ["dismissed"]


def test_a_red_check_is_the_failure_where_the_agent_ran_none(machine, user):
    machine.declare('[check]\ncommand = "echo Error: no total; false"\nattempts = 1')
    user.run("trust", "--yes")

    def work(run, number):
        run.write(f"{number}.txt", "another attempt")
        run.stop()

    rounds(machine, work, times=3)
    assert [case.evidence.excerpt for case in machine.cases] == ["Error: no total"]


def test_the_commands_show_it_once(machine, user):
    runs = rounds(machine, same_fix)
    (user.home / "copy.jsonl").write_bytes(runs[0].transcript.read_bytes())
    found = user.json("scan", user.home)
    assert (found["totals"]["loops"], "ending" in found["runs"][0]) == (1, False)
    streamed = user.run("scan", user.home, "--jsonl", "--fail-on-loop")
    last = json.loads(streamed.stdout.splitlines()[-1])
    assert (streamed.returncode, last["type"], last["case"]["runs"]) == (3, "restarts", [run.id for run in runs])
    assert "4 runs in a row" in user.run("show", last["path"], "--case", 0).stdout
