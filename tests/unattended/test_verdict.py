"""`status --check`, and `run --guard` around commands that are no agent."""

import json
import sys
import time
from pathlib import Path

import pytest
from agent import Agent, held
from waiting import eventually

from loopwarden.files import content_of
from loopwarden.gates.trust import approve
from loopwarden.live.journal.entries import Dismissed, Halted
from loopwarden.live.outcome import outcome_of
from loopwarden.settings import Check
from loopwarden.views.outcome_text import markdown, plain_text


def declare(machine, command, *, is_approved=True):
    machine.declare(f"[check]\ncommand = {json.dumps(command)}\nattempts = 1")
    if is_approved:
        approve(machine.user.project, machine.user.state, Check(command, attempts=1), None)


@pytest.mark.parametrize(
    ("command", "is_approved", "edits", "stops", "expected"),
    [
        ("true", True, True, 1, (0, "fine")),
        ("false", True, False, 1, (0, "fine")),
        ("false", True, True, 2, (4, "red")),
        ("false", True, True, 1, (4, "red")),
        ("no-such-checker", True, True, 1, (4, "unverified")),
        ("true", True, True, 0, (4, "unverified")),
        ("true", False, True, 1, (5, "unapproved")),
        ("true", False, False, 1, (5, "unapproved")),
    ],
)
def test_each_end_has_its_status(machine, command, is_approved, edits, stops, expected):
    declare(machine, command, is_approved=is_approved)
    run = machine.start()
    if edits:
        run.write("a.txt", "a first attempt")
    for _ in range(stops):
        run.stop()
    assert run.outcome == expected


def test_green_by_deleting_a_test_holds_no_turn_and_exits_4(machine, user):
    passing, failing = "def test_empty():\n    assert True\n", "def test_total():\n    assert 3 == 5\n"
    (user.project / "test_cart.py").write_text(passing + failing)
    declare(machine, "! grep -q '3 == 5' test_cart.py")
    run = machine.start()
    run.write("cart.py", "a first attempt")
    assert held(run.stop())
    run.write("test_cart.py", passing)
    reply = run.stop()
    assert (held(reply), "deleted 1 test" in reply["systemMessage"]) == (False, True)
    assert run.outcome == (4, "green-by-other-means")
    assert "deleted 1 test in test_cart.py" in plain_text(outcome_of([run.status], user.env), machine.now)


def test_a_stop_from_outside_the_ladder_is_lifted_with_its_case(machine):
    run = machine.start()
    for _ in range(3):
        run.fail()
    machine.add(run, Halted("The host cut it off.", machine.now))
    assert run.outcome == (3, "stopped-loop")
    machine.add(run, Dismissed(run.status.open_cases[0].id))
    assert run.outcome == (0, "fine")


def test_a_loop_counts_only_while_it_is_stopped(machine):
    machine.declare('mode = "stop"')
    run = machine.start()
    outcomes = [run.fail() is None or run.outcome[0] for _ in range(7)]
    run.prompt("Try the other file.")
    assert (outcomes, run.outcome[0]) == ([0] * 6 + [3], 0)


def test_a_jobs_later_run_that_changes_nothing_leaves_it_red(machine, user):
    declare(machine, "false")
    first, second = machine.start(), machine.start("Look again.")
    first.write("a.txt", "a first attempt")
    for run in (first, first, second):
        run.stop()
    assert outcome_of([second.status, first.status], user.env).outcome == "red"


def test_markdown_keeps_a_runs_text_in_its_block(machine, user):
    declare(machine, r"echo 'Error: ```` <img src=x> @team'; false")
    run = machine.start()
    run.write("a.txt", "a first attempt")
    run.stop()
    title, _, opening, *body, closing = markdown(outcome_of([run.status], user.env), time.time()).split("\n")
    assert (title, opening, closing) == ("### ✗ loopwarden: Ended red (exit status 4)", "`````text", "`````")
    assert "  Error: ```` <img src=x> @team" in body


def test_another_projects_run_never_stands_in(user):
    Agent(user).prompt()
    assert user.run("status", "--check").returncode == 0
    elsewhere = user.home / "other"
    elsewhere.mkdir()
    assert user.run("status", "--check", cwd=elsewhere).returncode == 5
    named = user.run("status", "--check", "run-", "--json", cwd=elsewhere)
    assert (named.returncode, json.loads(named.stdout)["run"]["id"]) == (0, "run-1")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux says which processes a command has started")
def test_the_time_limit_ends_any_command_with_all_that_it_started(user):
    script = "setsid sleep 100 & echo $! > pid; wait"  # agents run their commands in sessions of their own
    done = user.run("run", "--guard", "--max-minutes", "0.01", "--", "sh", "-c", script)
    assert (done.returncode, user.run("status", "--check").returncode) == (3, 3)
    assert "Stopped at its budget" in done.stderr
    command_line = Path("/proc", (user.project / "pid").read_text().strip(), "cmdline")
    eventually(lambda: not content_of(command_line))


def test_a_script_that_is_killed_for_its_output_was_stopped_for_a_loop_and_not_a_budget(user):
    prompt = {"session_id": "run-1", "cwd": str(user.project), "hook_event_name": "UserPromptSubmit", "prompt": "Go."}
    script = 'echo "$1" | loopwarden hook claude-code; while :; do echo "Error: no such table: carts"; sleep 0.1; done'
    done = user.run("run", "--guard", "-kill", "--", "sh", "-c", script, "sh", json.dumps(prompt))
    verdict = json.loads(user.run("status", "--check", "run-1", "--json").stdout)
    assert (done.returncode, verdict["outcome"]) == (3, "stopped-loop")


def test_a_command_that_ignores_the_interrupt_is_killed(user):
    stubborn = "import signal, time; signal.signal(2, lambda *_: print('INT', flush=True)); time.sleep(100)"
    done = user.run("run", "--guard", "--max-minutes", "0.03", "--", sys.executable, "-c", stubborn)
    assert (done.returncode, done.stdout) == (3, "INT\n")


@pytest.mark.parametrize(
    ("flags", "script", "status"), [(["--max-minutes", "9"], "exit 0", 0), ([], "exit 7", 7), ([], "exit 0", 5)]
)
def test_a_command_without_an_agent(user, flags, script, status):
    done = user.run("run", "--guard", *flags, "--", "sh", "-c", f"echo out; {script}")
    assert (done.returncode, done.stdout) == (status, "out\n")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--guard", "--max-dollars", "1", "touch", "ran"], "touch is no agent"),
        (["--guard", "--max-dollars", "1", "codex", "exec", "--ephemeral"], "with --ephemeral"),
        (["--guard", "--max-calls", "1", "claude", "--bare"], "no hook runs"),
        (["--guard", "--max-minutes", "nan", "touch", "ran"], "not a number"),
        (["--max-minutes", "1", "touch", "ran"], "need --guard"),
    ],
)
def test_a_limit_that_cannot_hold_is_an_error_at_the_start(user, words, cause):
    done = user.run("run", *words)
    assert (done.returncode, (user.project / "ran").exists()) == (2, False)
    assert cause in done.stderr


def test_a_jobs_limit_is_for_all_its_runs_and_replaces_the_persons_own(machine, user):
    user.configure("[budget]\ncalls = 1")
    job = {"LOOPWARDEN_JOB": json.dumps({"id": "job-1", "started": machine.now, "limits": {"calls": 5}})}
    allowed = []
    for task in ("One task.", "Another."):
        run = machine.start(task, env=job)
        allowed.append(["continue" not in run.call() for _ in range(3)].count(True))
    assert allowed == [3, 2]
