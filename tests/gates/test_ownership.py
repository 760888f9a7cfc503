"""Only a turn's own work holds it."""

import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from agent import held
from waiting import eventually


def by_hand(project, command):
    """The pauses stand for the time between a person's actions and an agent's, which file times must tell apart."""
    time.sleep(0.02)
    subprocess.run(command, shell=True, check=True, cwd=project.root)
    time.sleep(0.02)


def begin(agent, tool, **arguments):
    """A call whose result has not come yet. Gives the function that sends it."""
    call = {"tool_name": tool, "tool_input": arguments, "tool_use_id": f"open-{time.time_ns()}"}
    agent.send("PreToolUse", **call)
    return lambda: agent.send("PostToolUse", **call, tool_response={"stdout": ""})


@pytest.fixture
def agent(project):
    project.declare("test -e src/code.txt && ! grep -r bad src")
    return project.agent()


BREAKING = ["echo bad > src/code.txt", "echo bad >> src/code.txt", "rm src/code.txt", "echo bad > src/new"]


@pytest.mark.parametrize("command", BREAKING)
@pytest.mark.parametrize("ended", [True, False], ids=["ended", "interrupted"])
def test_what_the_person_breaks_between_turns_holds_nobody(project, agent, ended, command):
    agent.shell("python3 -c pass")
    agent.write("src/code.txt", "fine\n")
    if ended:
        agent.stop()
    by_hand(project, command)
    agent.prompt("A question.")
    agent.shell("python3 -c pass")
    assert not held(agent.stop())


@pytest.mark.parametrize("command", BREAKING)
def test_nor_does_what_another_run_breaks_in_a_file_that_this_one_once_edited(project, agent, command):
    agent.write("src/code.txt", "fine\n")
    agent.stop()
    agent.prompt("A question.")
    agent.shell("python3 -c pass")
    other = project.agent("other")
    other.shell(command)
    assert (agent.stop(), held(other.stop())) == ({}, True)


@pytest.mark.parametrize("command", BREAKING)
def test_an_interrupted_turns_own_work_holds_the_next(agent, command):
    agent.shell(command)
    agent.prompt("Wait, what are you doing?")
    assert held(agent.stop())


@pytest.mark.parametrize("tool", ["Bash", "Write"])
def test_a_call_that_was_broken_off_claims_nothing_of_the_persons(project, agent, tool):
    begin(agent, tool, command="make", file_path=str(project.root / "src/code.txt"), content="bad")
    by_hand(project, "echo bad > src/code.txt")
    agent.prompt("I did it myself.")
    reply = agent.stop()
    assert not held(reply)
    assert ("still red" in reply.get("systemMessage", "")) == (tool == "Bash")  # make may have done it


def test_the_persons_save_while_the_agent_only_looks(project, agent):
    agent.shell("git status")
    by_hand(project, "echo bad > src/code.txt")
    agent.shell("ls")
    assert agent.stop() == {}


def test_a_change_that_a_command_may_have_left_behind_is_reported(project, agent):
    agent.shell("python3 -c pass")
    by_hand(project, "echo bad > src/code.txt")
    reply = agent.stop()
    assert (held(reply), "still red" in reply["systemMessage"]) == (False, True)


def test_what_a_job_in_the_background_writes_is_the_turns(project, agent):
    agent.call("Bash", {"command": "./generate"}, {"tool_response": {"stdout": "", "backgroundTaskId": "b1"}})
    by_hand(project, "echo bad > src/code.txt")
    assert held(agent.stop())


@pytest.mark.parametrize(
    ("command", "is_own"), [("sed -i 's/ /\\t/g' src/code.txt", True), ("echo bad > src/code.txt", False)]
)
def test_an_edit_is_the_turns_while_the_file_holds_its_words(project, agent, command, is_own):
    agent.write("src/code.txt", "some bad words here")
    by_hand(project, command)
    assert held(agent.stop()) == is_own


@pytest.mark.parametrize("command", ["rm src/code.txt", "cd src; git rm -q code.txt", "rm -r src; mkdir src"])
def test_a_deletion_stays_the_turns_when_its_folder_changes_later(project, agent, command):
    (project.root / ".git/info/exclude").write_text("*.swp")
    other = project.agent("other")
    other.shell("python3 -c pass")
    agent.shell(command)
    other.shell("mkdir -p src; touch src/editor.swp")
    assert (held(agent.stop()), held(other.stop())) == (True, False)


def test_a_deletion_that_no_command_names_is_never_put_down_to_another_run(project, agent):
    (project.root / ".git/info/exclude").write_text("*.swp")
    agent.shell("find src -name code.txt -delete")
    project.agent("other").shell("touch src/editor.swp")
    assert "still red" in agent.stop()["systemMessage"]


def test_a_change_stays_the_turns_when_the_check_rewrites_it(project):
    project.declare("sed -i s/bad/BAD/ src/code.txt; ! grep BAD src/code.txt")
    agent = project.agent()
    agent.shell("sh -c 'echo bad > src/code.txt'")
    assert [held(agent.stop()) for _ in range(4)] == [True, True, True, False]


@pytest.mark.parametrize(("command", "is_held"), [("tail -f log", False), ("make", True)])
def test_of_two_commands_at_once_the_likelier_writer_is_held(project, agent, command, is_held):
    finish = begin(agent, "Bash", command=command)
    other = project.agent("other")
    other.shell("echo 'echo bad > src/code.txt' | sh")
    finish()
    assert (held(agent.stop()), held(other.stop())) == (is_held, True)


def test_another_runs_call_that_never_ended_takes_nothing_from_this_one(project, agent):
    begin(project.agent("crashed"), "Bash", command="make")
    agent.shell("echo bad | sed -n 'w src/code.txt'")
    assert held(agent.stop())


def test_an_edit_that_comes_while_the_check_runs_waits_for_the_next(project):
    project.declare("! grep -r bad src\ntouch ../checking; until test -e ../go; do sleep 0.05; done")
    agent = project.agent()
    agent.write("src/code.txt", "fine")
    with ThreadPoolExecutor() as pool:
        ending = pool.submit(agent.stop)
        eventually((project.root.parent / "checking").exists)
        finish = begin(agent, "Write", file_path=str(project.root / "src/code.txt"), content="bad")
        (project.root.parent / "go").touch()
    assert ending.result() == {}
    (project.root / "src/code.txt").write_text("bad")
    finish()
    assert held(agent.stop("Later."))


def test_a_command_that_outlasts_its_turn_is_not_lost(project, agent):
    finish = begin(agent, "Bash", command="make")
    assert agent.stop() == {}
    by_hand(project, "echo bad > src/code.txt")
    finish()
    assert held(agent.stop())
