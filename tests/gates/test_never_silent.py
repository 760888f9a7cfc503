"""Whatever keeps a gate from deciding, a red turn is held, or the person is told and the run is unverified."""

import json
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from functools import partial

import pytest
from agent import denial, held
from waiting import eventually

from loopwarden.places import PACKAGE

SCOPE = '[scope]\npaths = ["src"]'


@pytest.fixture(params=["resident", "in the hook"])
def anywhere(request, user):
    if request.param == "in the hook":
        user.configure("resident = false")
        (user.state / "no-resident").touch()


@pytest.fixture
def agent(project):
    project.declare(more=SCOPE)
    return project.agent()


@contextmanager
def locked_journal(user):
    with closing(sqlite3.connect(user.state / "journal.sqlite", timeout=30)) as database:
        database.execute("BEGIN IMMEDIATE")
        yield


def states(agent):
    return [check["state"] for check in agent.status["gates"]["checks"]]


def is_reported(agent, reply):
    return not held(reply) and "unverified" in reply["systemMessage"] and states(agent) == ["unverified"]


def from_a_copy(user, agent, added_to_gate_work):
    """The hook of an installation in which loading the gates does something more."""
    copy = shutil.copytree(PACKAGE, user.home / "site/loopwarden")
    with (copy / "live/gate_work.py").open("a") as module:
        module.write(added_to_gate_work)
    agent.command = f"{sys.executable} -S -I {copy}/live/client.py hook claude-code"


def test_a_slow_start_does_not_let_a_red_turn_end(user, agent):
    agent.write("src/code.txt", "bad")
    from_a_copy(user, agent, "time.sleep(2.5)")
    assert held(agent.stop())


def test_nor_an_edit_leave_the_scope(user, agent):
    from_a_copy(user, agent, "time.sleep(2.5)")
    assert denial(agent.write("README.md", "x"))


def test_without_a_gate_a_slow_hook_gives_up(user, project):
    agent = project.agent()
    from_a_copy(user, agent, "time.sleep(10)")
    assert agent.stop() == {}
    assert "ran out of time" in user.run("doctor").stdout


def test_a_broken_installation_is_reported_and_the_next_turn_takes_the_work_up(user, agent):
    agent.write("src/code.txt", "bad")
    working = agent.command
    from_a_copy(user, agent, "import a_library_that_is_gone")
    assert is_reported(agent, agent.stop())
    agent.command = working
    assert held(agent.stop())


@pytest.mark.parametrize("payloads_folder", [".", "src/build"])
def test_from_a_deleted_folder(anywhere, project, user, agent, payloads_folder):
    agent.write("src/code.txt", "bad")
    user.run("shutdown")
    agent.command = f"mkdir src/build; cd src/build; rmdir ../build; {agent.command}"
    assert held(agent.send("Stop", cwd=str(project.root / payloads_folder)))


def test_a_locked_journal_at_the_end_of_a_turn(anywhere, user, agent):
    agent.write("src/code.txt", "bad")
    with locked_journal(user):
        reply = agent.stop()
    assert is_reported(agent, reply)
    assert held(agent.stop("Again."))


def test_a_locked_journal_during_a_command(anywhere, user, agent):
    with locked_journal(user):
        agent.shell("sh -c 'echo bad > src/code.txt'")
    assert held(agent.stop())


def test_a_locked_journal_keeps_the_scope_as_it_was_pinned(anywhere, user, agent):
    agent.shell("""echo 'scope.paths = ["**"]' > .loopwarden.toml""")
    with locked_journal(user):
        assert denial(agent.write("README.md", "x"))
        assert denial(agent.succeed("loopwarden trust --yes"))
        assert agent.write("src/a", "x") == {}


def test_a_crash_is_on_record(user, agent):
    agent.write("src/code.txt", "bad")
    (user.state / "locks").write_text("in the way")
    assert is_reported(agent, agent.stop())


def test_the_hook_before_a_command_is_lost(project, agent):
    (project.root / "src/code.txt").write_text("bad")
    agent.send("PostToolUse", tool_name="Bash", tool_input={"command": "make"}, tool_use_id="a", tool_response={})
    assert held(agent.stop())


def test_a_provider_that_gives_every_call_one_id(project, agent):
    def write(path, text):
        arguments = {"file_path": str(project.root / path), "content": text}
        effect = partial((project.root / path).write_text, text)
        return agent.call("Write", arguments, {"tool_response": {}}, effect, tool_use_id="call-0")

    write("src/code.txt", "fine")
    assert agent.stop() == {}
    assert denial(write("README.md", "x"))
    write("src/code.txt", "bad")
    assert held(agent.stop())


@pytest.mark.parametrize("loss", ["deleted", "damaged", "in memory"])
@pytest.mark.parametrize("text", ["bad", "fine"])
def test_the_runs_record_is_lost_in_mid_turn(project, user, loss, text):
    user.configure('storage = "memory"' if loss == "in memory" else "")
    project.declare()
    agent = project.agent()
    agent.write("src/code.txt", text)
    user.run("shutdown")
    eventually(lambda: not (user.state / "journal.sqlite-wal").exists())
    if loss == "deleted":
        (user.state / "journal.sqlite").unlink()
    elif loss == "damaged":
        (user.state / "journal.sqlite").write_bytes(b"\xff" * 8192)
    agent.shell("ls")
    reply = agent.stop()
    assert held(reply) if text == "bad" else is_reported(agent, reply)


def test_a_scope_that_git_cannot_watch(project):
    project.declare(None, SCOPE)
    agent = project.agent()
    agent.shell("touch outside; echo garbage > .git/index")
    assert is_reported(agent, agent.stop())


def test_a_worktree_that_is_removed_in_the_turn(project, user, agent):
    user.git("worktree", "add", "../tree")
    agent.write("../tree/src/code.txt", "bad")
    agent.shell("git worktree remove --force ../tree")
    reply = agent.stop()
    assert (is_reported(agent, reply), reply["systemMessage"].endswith("that folder is gone.")) == (True, True)


def test_a_turn_that_the_ladder_stops(project):
    project.declare()
    agent = project.agent(LOOPWARDEN_MODE="stop")
    agent.write("src/code.txt", "bad")
    assert is_reported(agent, [agent.fail() for _ in range(7)][-1])
    reply = agent.stop()
    assert (held(reply), "still red" in reply["systemMessage"]) == (False, True)


def test_a_run_that_ends_in_mid_turn(agent):
    agent.write("src/code.txt", "bad")
    agent.send("SessionEnd")
    assert states(agent) == ["unverified"]


def test_other_runs_entries_are_never_read(project, user, agent):
    agent.shell("python3 -c pass")
    project.agent("other").write("src/code.txt", "bad")
    user.run("shutdown")
    with closing(sqlite3.connect(user.state / "journal.sqlite", timeout=30)) as database, database:
        database.execute("UPDATE entries SET body = 'unreadable' WHERE run = (SELECT key FROM runs WHERE id = 'other')")
    assert agent.stop() == {}
    assert "was skipped" not in user.run("doctor").stdout


def test_a_hung_resident_process(user, agent):
    agent.write("src/code.txt", "bad")
    asking = "from loopwarden.live.rpc import resident_id; print(resident_id())"
    resident = json.loads(subprocess.check_output([sys.executable, "-c", asking], env=user.env))
    os.kill(resident, signal.SIGSTOP)
    try:
        assert held(agent.stop())
    finally:
        os.kill(resident, signal.SIGCONT)
