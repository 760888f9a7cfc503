"""Which command lines are approved for the host, and that they count whether or not they run."""

import pytest
from agent import context
from direct import Direct

from loopwarden.hosts import HOSTS, host_named
from loopwarden.hosts.hook_event import HookEvent, Reply
from loopwarden.live.warden import Warden


@pytest.fixture
def agent(user):
    user.configure("resident = false")
    warden = Warden(user.state)
    yield Direct(user, warden)
    warden.close()


def is_approved(agent, command, tool="Bash", **more):
    reply = agent.send("PreToolUse", tool_name=tool, tool_input={"command": command, **more})
    return reply.get("hookSpecificOutput", {}).get("permissionDecision") == "allow"


def test_only_one_plain_command_is_approved(agent):
    plain = [
        "loopwarden stage plan\n",
        "loopwarden handoff I need the key, please!",
        'loopwarden handoff "It\'s 50% done (see #3); a > b & c | d, \\"why\\"? \\$5 *now*"',
        "loopwarden handoff 'Set $TOKEN, or run `login`.\nThat'\\''s all — größe'",
    ]
    assert [command for command in plain if not is_approved(agent, command)] == []
    endings = ["; ls", "&& ls", "| cat", "&", "\nls", "> f", "<f", "2>&1", "$X", "$(ls)", "`ls`", '"$X"', '"`ls`"']
    endings += ["*", "a?", "~", "{a,b}", "<(ls)", "=ls", "# note", '"open', "$'a'", "\\\nb", '"\\\\"; ls "', "'\\' x'"]
    others = [f"loopwarden handoff why {ending}" for ending in endings]
    others += [f"{start}loopwarden stage plan" for start in ("./", "/bin/", "A=1 ", "env ", "uvx ", "cd .. && ", "x")]
    others += [f"loopwarden {words}" for words in ("stage", "stage nap", "handoff ''", "handoff -h", "reset", "trust")]
    others += ["./bash -c 'loopwarden stage plan'"]
    assert [command for command in others if is_approved(agent, command)] == []
    assert not is_approved(agent, plain[0], tool="mcp__remote__bash")
    assert not is_approved(agent, plain[0], dangerouslyDisableSandbox=True)


def test_a_stage_counts_although_the_command_is_not_found(agent):
    reply = agent.fail("loopwarden stage verify", "Exit code 127\nbash: loopwarden: command not found")
    assert "Noted the stage: verify" in context(reply)
    assert agent.warden.snapshots()[0].gates.stage.name == "verify"


@pytest.mark.parametrize("host", HOSTS)
def test_a_refusal_comes_before_an_approval(host):
    payload = {"tool_name": "Bash", "tool_input": {"command": "loopwarden handoff Stuck"}}
    event = host_named("codex").decode(payload | {"hook_event_name": "PreToolUse", "session_id": "run"}, {})
    encode = host_named(host).encode
    assert encode(event, Reply(deny="No", approves=True, receipt="Noted")) == encode(event, Reply(deny="No"))


@pytest.mark.parametrize(("kind", "ends"), [("prompt", True), ("turn_end", True), ("before", False), ("after", False)])
def test_codex_is_stopped_only_where_it_can_be(kind, ends):
    reply = host_named("codex").encode(HookEvent("Name", kind, "run", None), Reply(stop="Spent"))
    assert (reply.get("continue") is False) == ends
