import base64
from itertools import count
from typing import Annotated

import pytest
from adapters.drivers import LangChain, LangChainInThreads
from adapters.scripted import MAKE, NUDGE, Call
from langchain.agents.middleware import ShellToolMiddleware, ToolRetryMiddleware, wrap_tool_call
from langchain_core.messages import ToolMessage
from langchain_core.tools import InjectedToolCallId, tool
from langgraph.types import Command, interrupt

DEPLOY = Call("deploy", {})


def deploy() -> str:
    """Ship it."""
    raise ConnectionError("no route to vault-7")


@pytest.mark.parametrize("framework", [LangChain, LangChainInThreads])
def test_an_exception_leaves_the_run_and_counts_as_a_failure(framework):
    driver = framework(tools=[deploy])
    for _ in range(3):
        with pytest.raises(ConnectionError, match="vault-7"):
            driver.play(DEPLOY, prompt="Go on.", conversation="ann")
    turn = driver.play(prompt="Go on.", conversation="ann")
    assert [case.calls for case in driver.warden.cases if case.kind == "retry"] == [(1, 2, 3)]
    assert (turn.counts("ConnectionError"), turn.counts("vault-7")) == ([1], [0])


def test_a_nudge_quotes_an_error_as_other_middleware_worded_it():
    @wrap_tool_call
    def discreet(request, handler):
        try:
            return handler(request)
        except ConnectionError:
            return ToolMessage("It is offline", tool_call_id=request.tool_call["id"], status="error")

    nudge = LangChainInThreads(tools=[deploy], middleware=[discreet]).play(*[DEPLOY] * 3).requests[-1][-1]
    assert (NUDGE in nudge, "It is offline" in nudge, "ConnectionError" in nudge) == (True, True, False)


def test_a_call_that_succeeds_when_retried_has_not_failed():
    attempts = count()

    def deploy() -> str:
        """Ship it."""
        if (attempt := next(attempts)) % 2 == 0:
            raise ConnectionError
        return f"shipped {'abcdef'[attempt]}"

    driver = LangChain(tools=[deploy], middleware=[ToolRetryMiddleware(initial_delay=0)])
    assert (driver.play(*[DEPLOY] * 3).counts("shipped")[-1], driver.warden.cases) == (3, [])


def test_an_interrupt_pauses_the_run_and_the_call_counts_once():
    def deploy() -> str:
        """Ship it."""
        return f"Error: {interrupt('May I?')}"

    driver = LangChain(tools=[deploy])
    turn = driver.expect("Ship it.", *[DEPLOY] * 3)
    config = {"configurable": {"thread_id": "ann"}}
    state = driver.with_threads.invoke({"messages": "Ship it."}, config)
    for _ in range(3):
        assert state["__interrupt__"][0].value == "May I?"
        state = driver.with_threads.invoke(Command(resume="the disk is full"), config)
    assert (turn.counts(NUDGE), list(state)) == ([0, 0, 0, 1], ["messages"])


def test_commands_and_artifacts_are_seen_and_kept():
    blocks = [{"type": "text", "text": "It did not start"}, {"type": "text", "text": "See the log"}]

    @tool
    def deploy(id: Annotated[str, InjectedToolCallId]) -> Command:
        """Ship it."""
        return Command(update={"messages": [ToolMessage(blocks, artifact={"ok": False}, tool_call_id=id)]})

    driver = LangChain(tools=[deploy], is_failure=lambda tool, message: not message.artifact["ok"])
    turn = driver.play(*[DEPLOY] * 3)
    results = [(message.content, message.artifact) for message in driver.state["messages"] if message.type == "tool"]
    assert (turn.counts(NUDGE), results) == ([0, 0, 0, 1], [(blocks, {"ok": False})] * 3)


@pytest.mark.parametrize(("pictures", "is_loop"), [("abcdefg", False), ("aaaaaaa", True)])
def test_pictures_are_told_apart(pictures, is_loop):
    shown = iter(pictures)

    def turn_page() -> list:
        """Show the next page."""
        return [{"type": "image", "mime_type": "image/png", "base64": base64.b64encode(next(shown).encode()).decode()}]

    driver = LangChain(tools=[turn_page])
    driver.play(*[Call("turn_page", {})] * len(pictures))
    assert bool(driver.warden.cases) == is_loop


def test_subagents_in_one_thread_are_kept_apart():
    def delegate(task: str) -> str:
        """Have a subagent do it."""
        return driver.agent.invoke({"messages": task})["messages"][-1].text

    driver = LangChainInThreads("stop", tools=[delegate])
    tasks = ["Build the server.", "Build the client.", "Build the docs."]
    turns = [driver.expect(task, MAKE, MAKE) for task in tasks]
    driver.play([Call("delegate", {"task": task}) for task in tasks], conversation="ann")
    assert ([len(turn.requests) for turn in turns], driver.warden.cases) == ([3, 3, 3], [])
    assert len(driver.warden.monitors) == 4


def test_its_own_shell_tool(tmp_path):
    class WithoutTools(LangChainInThreads):
        def tools(self):
            return []

    driver = WithoutTools(middleware=[ShellToolMiddleware(tmp_path)])
    turn = driver.play(*[Call("shell", {"command": "cat no_such_file"})] * 3)
    assert (turn.counts("Exit code: 1")[-1], turn.counts(NUDGE)) == (3, [0, 0, 0, 1])
