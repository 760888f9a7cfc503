"""Silencing one failure in one project."""

import re
import shlex

import pytest
from agent import FAILURE, RED, Agent, context, denial
from written_runs import ran, write_run

OTHER = RED.replace("test_total", "test_tax")


def is_nudged(agent, command="pytest -q", error=RED):
    return any(context(agent.fail(command, error)) for _ in range(3))


@pytest.fixture
def silenced(user):
    assert is_nudged(Agent(user))
    assert f"Silenced in {user.project}: {FAILURE}" in user.run("dismiss", "--silence").stdout


def test_a_dismissal_offers_it_and_the_offer_works(user):
    is_nudged(Agent(user))
    offer = user.run("dismiss").stdout.splitlines()[1]
    user.run(*shlex.split(offer.partition(": loopwarden ")[2])).check_returncode()
    assert not is_nudged(Agent(user, "run-2"))


def test_always_offers_it_first(user):
    is_nudged(Agent(user))
    said = user.run("dismiss", "--always").stdout
    assert 0 < said.index("--silence") < said.index("in any project")


@pytest.mark.usefixtures("silenced")
def test_it_covers_a_reworded_command_and_no_other_failure(user):
    assert not is_nudged(Agent(user, "run-2"), "python -m pytest -x tests")
    assert is_nudged(Agent(user, "run-3"), error=OTHER)
    assert is_nudged(Agent(user, "run-4"), error=RED.replace("1 failed", f"{OTHER.splitlines()[1]}\n2 failed"))


@pytest.mark.usefixtures("silenced")
@pytest.mark.parametrize(("folder", "nudged"), [("app/src", False), ("blog", True)])
def test_it_covers_one_project(user, folder, nudged):
    agent = Agent(user, "run-2")
    agent.cwd = user.project.parent / folder
    agent.cwd.mkdir()
    assert is_nudged(agent) is nudged


@pytest.mark.usefixtures("silenced")
def test_it_is_listed_and_undone(user):
    [id] = re.findall(rf"^(\w+)  {FAILURE}$", user.run("silences").stdout, re.MULTILINE)
    assert "No longer silenced" in user.run("silences", "--undo", id).stdout
    assert user.run("silences").stdout == "No failure is silenced.\n"
    assert is_nudged(Agent(user, "run-2"))
    assert "no silence has the id" in user.run("silences", "--undo", id).stderr


def test_it_lifts_the_refusals_of_other_runs(user):
    first, second = (Agent(user, name, LOOPWARDEN_MODE="block") for name in ("run-1", "run-2"))
    is_nudged(first)
    assert denial([second.fail() for _ in range(6)][-1])
    user.run("dismiss", "run-1", "--silence")
    assert not denial(second.fail())


def test_scan_honours_it_even_from_its_cache(user):
    def found():
        report = user.json("scan", "runs")
        return sum(len(run["cases"]) for run in report["runs"]), len(report["recurring"])

    for name in "ab":
        write_run(user, f"runs/{name}.jsonl", *[ran("pytest -q", RED, 1)] * 3)
    assert found() == (2, 1)
    said = user.run("dismiss", "runs/a.jsonl", "--case", "1", "--silence").stdout
    assert found() == (0, 0)
    user.run("silences", "--undo", said.split()[-1])
    assert found() == (2, 1)


@pytest.mark.usefixtures("silenced")
def test_a_damaged_file_is_named_and_kept_and_hooks_go_on(user):
    (user.state / "silences.json").write_text("[{")
    assert is_nudged(Agent(user, "run-2"))
    for verb in (["silences"], ["dismiss", "--silence"]):
        assert "silences.json" in user.run(*verb).stderr
    assert (user.state / "silences.json").read_text() == "[{"


def test_a_repositorys_allow_adds_to_the_persons(user):
    user.configure('allow = ["pytest*"]')
    (user.project / ".loopwarden.toml").write_text('allow = ["make*"]')
    nudged = [is_nudged(Agent(user, command), command) for command in ("pytest", "make", "tox")]
    assert nudged == [False, False, True]
    assert re.search(r"config.toml exempts: 'pytest\*'\n.*exempts: 'make\*'", user.run("silences").stdout)
