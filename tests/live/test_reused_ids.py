"""Some providers give every call the same id. Each is still a call, and each counts once."""

from contextlib import closing

import pytest
from agent import RED, denial
from direct import Direct

from loopwarden.live.warden import Warden

ID = {"tool_use_id": "Bash:0"}


@pytest.fixture
def warden(user):
    with closing(Warden(user.state)) as warden:
        yield warden


def gist(warden):
    [run] = warden.snapshots()
    return run.outcomes, [case.calls for case in run.cases]


@pytest.mark.parametrize("times", [1, 2], ids=["once", "retried"])
def test_the_ladder_climbs(user, warden, times):
    agent = Direct(user, warden, times=times, LOOPWARDEN_MODE="block")
    refusals = [bool(denial(agent.fail(**ID))) for _ in range(7)]
    assert (refusals, gist(warden)) == ([False] * 5 + [True] * 2, ("fffff..", [(1, 2, 3, 4, 5)]))


def test_two_channels_bring_each_call_and_each_refusal_once(user, warden):
    channels = [Direct(user, warden, channel=words, LOOPWARDEN_MODE="block") for words in ([], ["plugin"])]
    call = {"tool_name": "Bash", "tool_input": {"command": "pytest -q"}} | ID
    for number in range(8):
        in_turn = channels[:: 1 if number % 2 else -1]
        replies = [agent.send("PreToolUse", **call) for agent in in_turn]
        assert any(map(denial, replies)) == (number >= 5)
        for agent in in_turn if number < 5 else ():
            agent.send("PostToolUseFailure", **call, error=RED)
    assert gist(warden) == ("fffff...", [(1, 2, 3, 4, 5)])


def test_a_channel_that_comes_after_the_result_brings_nothing_new(user, warden):
    for words in ([], ["plugin"]):
        Direct(user, warden, channel=words).fail(**ID)
    assert gist(warden) == ("f", [])


def test_calls_side_by_side_get_their_own_results(user, warden):
    agent = Direct(user, warden)
    make, ls = ({"tool_name": "Bash", "tool_input": {"command": command}} | ID for command in ("make", "ls"))
    agent.send("PreToolUse", **make)
    agent.send("PreToolUse", **ls)
    agent.send("PostToolUseFailure", **make, error="Exit code 2\nError: no rule")
    agent.send("PostToolUseFailure", **make, error="Exit code 2\nError: no rule")
    agent.send("PostToolUse", **ls, tool_response={"stdout": "a"})
    assert gist(warden) == ("f.", [])
