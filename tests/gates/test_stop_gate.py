import os
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest


@pytest.fixture
def agent(project):
    """It has just broken the check."""
    project.declare()
    agent = project.agent()
    agent.write("src/code.txt", "bad")
    return agent


def breaking(project, command, more=""):
    project.declare(command, more)
    agent = project.agent()
    agent.write("src/code.txt", "bad")
    return agent


def check(agent):
    [found] = agent.status["gates"]["checks"]
    return found["state"], found["attempts"], found["held"]


def test_red_refused_fixed_green(agent, project):
    reply = agent.stop()
    assert reply.keys() == {"decision", "reason"}
    assert "| Error: it is bad" in reply["reason"]
    assert "red, attempt 1 of 3" in project.user.run("status").stdout
    agent.write("src/code.txt", "fixed")
    assert agent.send("Stop", stop_hook_active=True) == {}
    assert check(agent) == ("green", 1, False)


def test_three_refusals_then_released_red(agent, project):
    replies = [agent.stop() for _ in range(4)]
    assert ["Stop retrying the same fix" in reply.get("reason", "") for reply in replies] == [False, True, True, False]
    assert "still red" in replies[3]["systemMessage"]
    assert "Error: it is bad" in replies[3]["systemMessage"]
    assert (check(agent), project.check_runs) == (("red", 3, False), 1)
    agent.prompt("Just explain it.")
    assert agent.stop() == {}
    agent.write("src/code.txt", "bad again")
    assert "attempt 1 of 3" in agent.stop()["reason"]


def test_another_failure_is_no_repeat_and_no_call_resets_the_count(agent):
    for attempt in (1, 2, 3):
        reason = agent.stop()["reason"]
        assert f"attempt {attempt} of 3" in reason
        assert "same failure" not in reason
        agent.prompt(reason)
        agent.write("src/code.txt", f"bad {attempt}")
    assert "decision" not in agent.stop()


def test_a_red_check_shows_in_the_status_line(agent, project):
    agent.stop()
    assert project.user.run("status", "--line").stdout.strip() == "check: red, attempt 1 of 3"
    agent.write("src/code.txt", "fixed")
    agent.stop()
    assert project.user.run("status", "--line").stdout.strip() == ""


def test_a_repeated_failure_is_handed_over_as_it_was_printed(project):
    failure = "FAILED test_cart.py::test_total - assert 3 == 5 at 0x7f3a12bc"
    agent = breaking(project, f"echo {failure}; echo 1 failed in 0.1s; exit 1")
    _, again = agent.stop(), agent.stop()
    assert [line for line in again["reason"].splitlines() if line.startswith("| ")] == [f"| {failure}"]
    assert agent.status["gates"]["checks"][0]["failure"] == [failure]


def test_a_command_that_git_cannot_see_earns_a_new_run(project):
    agent = breaking(project, "test -e ../installed")
    agent.stop()
    agent.shell("sh -c 'touch ../installed'")
    assert (agent.stop(), check(agent)[0]) == ({}, "green")


@pytest.mark.parametrize("seen_by_hooks", [True, False])
def test_handoff(agent, project, seen_by_hooks):
    if seen_by_hooks:
        agent.shell("loopwarden handoff 'I need the key'")
    else:
        project.user.run("handoff", "I need the key", CLAUDE_CODE_SESSION_ID="run-1")
    assert "needs you: I need the key" in agent.stop()["systemMessage"]
    assert check(agent) == ("red", 0, False)
    agent.prompt("Here it is.")
    agent.write("src/code.txt", "bad again")
    assert agent.stop()["decision"] == "block"


def test_another_runs_handoff_releases_nobody(agent, project):
    project.user.run("handoff", "Help", CLAUDE_CODE_SESSION_ID="another")
    assert agent.stop()["decision"] == "block"


def test_a_question_earns_one_reminder(agent):
    assert "loopwarden handoff" in agent.stop("Which one?")["reason"]
    assert "has a question" in agent.stop("Which one do you want?")["systemMessage"]


@pytest.mark.parametrize(("before", "released"), [("Error: one\nError: two", True), ("Error: two", False)])
def test_already_red(project, before, released):
    project.declare("sh check")
    (project.root / "check").write_text("echo Error: one; exit 1")
    agent = project.agent()
    agent.fail("sh check", f"Exit code 1\n{before}")
    agent.write("src/code.txt", "other work")
    assert ("before your edits" in agent.stop()["reason"]) == released
    assert ("decision" not in agent.stop()) == released


def test_a_timeout_blocks_once_and_is_never_green(project):
    agent = breaking(project, "trap '' TERM; sleep 60", "timeout = 0.3")
    assert "timed out" in agent.stop()["reason"]
    assert "timed out" in agent.stop()["systemMessage"]
    assert check(agent) == ("timed-out", 1, False)


@pytest.mark.parametrize("command", ["no-such-program", ["no-such-program"], "./src/code.md"])
def test_a_check_that_cannot_run_releases_with_a_warning(project, command):
    (project.root / "src/code.md").touch()
    assert "cannot run" in breaking(project, command).stop()["systemMessage"]


def test_unless_this_run_removed_it(project):
    (project.root / "check").touch(0o755)
    agent = breaking(project, "./check")
    agent.shell("rm check")
    reply = agent.stop()
    assert reply["decision"] == "block"
    assert "changed ./check" in reply["systemMessage"]


def test_the_check_leaves_no_children(project):
    agent = breaking(project, "cat; sleep 60 & echo $! > ../ids; setsid sleep 60 & echo $! >> ../ids; sleep 0.2")
    assert agent.stop() == {}
    for id in (project.root.parent / "ids").read_text().split():
        with pytest.raises(ProcessLookupError):
            os.kill(int(id), 0)


def test_a_pipe_hides_no_failure(project):
    assert breaking(project, "false | cat").stop()["decision"] == "block"


@pytest.mark.parametrize(
    ("script", "state"),
    [
        ("false\ntrue\n", "red"),
        ("false; true", "red"),
        ("! true\r\n# and then\r\ntrue\r\n", "red"),
        ("false && true\ntrue", "red"),
        ("for each in false true; do\n  $each\ndone", "red"),
        ("false\ntrue\necho $?", "red"),
        ("cd src\r\ntest -f code.txt\r\n", "green"),
        ("false ||\n  true\ntest a \\\n  = a\nif false; then\n  false\nfi", "green"),
        ("grep -c . <<END | grep -x 2\none\n\n# two\nEND\ntrue", "green"),
        ("false\n# it should fail\ntest $? = 1", "green"),
    ],
)
def test_every_command_of_a_check_must_pass(project, script, state):
    agent = breaking(project, script)
    agent.stop()
    assert check(agent)[0] == state


@pytest.mark.parametrize("command", ["rm ../installed", "find .. -name installed -delete"])
def test_green_is_not_reused_after_a_command(project, user, command):
    (project.root.parent / "installed").touch()
    agent = breaking(project, "echo run >> ../runs; test -e ../installed")
    agent.stop()
    user.git("commit", "-am", "The person keeps it")
    agent.prompt("A question.")
    assert (agent.stop(), check(agent)[0], project.check_runs) == ({}, "green", 1)
    agent.shell(command)
    assert ["decision" in agent.stop() for _ in range(4)] == [True, True, True, False]
    agent.prompt("Look into it.")
    agent.shell("python3 -c pass")
    assert agent.stop().keys() == {"systemMessage"}
    agent.shell("touch ../installed")
    assert (agent.stop(), check(agent)[0]) == ({}, "green")


def test_a_turn_that_only_looks_runs_no_check_and_claims_no_green(project):
    project.declare()
    agent = project.agent()
    agent.write("src/code.txt", "fine")
    agent.stop()
    agent.shell("git status; ls 2>/dev/null")
    assert (agent.stop(), check(agent)[0], project.check_runs) == ({}, "unchanged", 1)


def test_the_check_runs_in_the_hooks_environment(project):
    agent = breaking(project, 'test "$FLAVOUR" = mint')
    agent.env["FLAVOUR"] = "mint"
    assert (agent.stop(), check(agent)[0]) == ({}, "green")


def test_a_check_that_changes_files_runs_again_and_its_changes_are_in_scope(project):
    formatter = "echo run >> ../runs; test -e formatted || { touch formatted; exit 1; }"
    agent = breaking(project, formatter, '[scope]\npaths = ["src"]')
    assert (agent.stop(), agent.stop(), project.check_runs) == ({}, {}, 2)


def test_checks_in_one_worktree_take_turns(project):
    project.declare("mkdir ../busy && sleep 0.5 && rmdir ../busy")
    agents = [project.agent(name) for name in "ab"]
    for agent in agents:
        agent.write(f"src/{agent.session}", "x")
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(lambda agent: agent.stop(), agents)) == [{}, {}]


def test_an_attempt_that_cannot_be_counted_releases_the_turn(agent, project):
    with closing(sqlite3.connect(project.user.state / "journal.sqlite")) as database:
        database.execute("BEGIN IMMEDIATE")
        reply = agent.stop()
    assert reply.keys() == {"systemMessage"}
    assert "locked" in reply["systemMessage"]


def test_a_crash_of_the_gate_releases_the_turn(agent, project):
    (project.user.state / "locks").write_text("in the way")
    assert "the gate failed" in agent.stop()["systemMessage"]
    assert "gate failed" in project.user.run("doctor").stdout


@pytest.mark.parametrize("setting", ["resident = false", 'storage = "memory"'])
def test_other_ways_of_running(project, setting):
    project.user.configure(setting)
    if "resident" in setting:
        (project.user.state / "no-resident").touch()
    agent = breaking(project, "false")
    assert ["decision" in agent.stop() for _ in range(4)] == [True, True, True, False]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[check]\ncomand = "false"', "'check.comand'; did you mean 'check.command'"),
        ('[check]\ncommand = "false"\ntimeout = "5m"', "check.timeout must be a number of seconds"),
        ("[check]\nattempts = 2", "check.command is missing"),
        ('[scope]\npaths = "src"', "scope.paths must be a list"),
        ('[scope]\npaths = ["src/{a,b"]', "brace without its partner"),
        ('[scope]\npaths = ["{1..9999}"]', "more than 1000"),
        ("[check", "not valid TOML"),
    ],
)
def test_a_mistake_names_file_key_and_fix_and_holds_nobody(project, text, message):
    project.declare(None, text, trust=False)
    agent = project.agent()
    assert (agent.write("other", "x"), agent.stop(), check(agent)[0]) == ({}, {}, "unverified")
    said = type(agent)(project.user, "another").prompt()["systemMessage"]
    assert ".loopwarden.toml: " in said
    assert message in said
