"""A dismissal that is taken back leaves the run as if there had been none."""

import time
from contextlib import closing

import msgspec
import pytest
from agent import context, denial
from direct import Direct

from loopwarden.live.journal import upgrade
from loopwarden.live.journal.entries import Dismissed, Undismissed
from loopwarden.live.request import Request
from loopwarden.live.warden import Warden


@pytest.fixture
def agent(user):
    with closing(Warden(user.state)) as warden:
        agent = Direct(user, warden, LOOPWARDEN_MODE="block")
        for _ in range(3):
            agent.fail()
        yield agent


def add(agent, entry):
    """As the dashboard does it where no process is resident: the hooks' warden has to catch up."""
    user = agent.user
    with closing(Warden(user.state)) as other:
        body = msgspec.json.encode([entry])
        other.answer(Request("", time.time(), ["add", agent.session], user.project, user.env | agent.env, body))


def cases(agent):
    return [(case.calls, case.status) for case in agent.warden.snapshots()[0].cases]


def test_the_rounds_since_count_and_the_ladder_goes_on(agent):
    add(agent, Dismissed(1))
    assert [agent.fail(), agent.fail()] == [{}, {}]
    add(agent, Undismissed(1))
    assert cases(agent) == [((1, 2, 3, 4, 5), "open")]
    assert denial(agent.fail())


def test_it_can_still_recover_or_be_dismissed_again(agent):
    for entry in (Dismissed(1), Undismissed(1), Dismissed(1)):
        add(agent, entry)
    assert cases(agent) == [((1, 2, 3), "dismissed")]
    add(agent, Undismissed(1))
    agent.succeed()
    assert cases(agent) == [((1, 2, 3), "recovered")]


def test_another_cases_dismissal_stands(agent):
    add(agent, Dismissed(1))
    agent.prompt("Now write the release notes for the installer.")
    assert [bool(context(agent.fail("make", "Exit code 2\ncannot link"))) for _ in range(3)][-1]
    add(agent, Dismissed(2))
    add(agent, Undismissed(2))
    assert cases(agent) == [((1, 2, 3), "dismissed"), ((4, 5, 6), "open")]


def test_in_a_run_too_long_for_a_whole_replay(agent, monkeypatch):
    monkeypatch.setattr(upgrade, "MAX_REPLAYED", 30)
    agent.succeed()
    for number in range(20):
        agent.succeed(f"cat part{number}", f"text {number}")
    for _ in range(3):
        agent.fail("make", "Exit code 2\ncannot link")
    add(agent, Dismissed(2))
    add(agent, Undismissed(2))
    agent.fail("make", "Exit code 2\ncannot link")
    assert cases(agent) == [((1, 2, 3), "recovered"), ((25, 26, 27, 28), "open")]
