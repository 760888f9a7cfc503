import pickle

import pytest
from adapters.drivers import PydanticAI
from adapters.scripted import MAKE, NUDGE, Call
from pydantic import BaseModel
from pydantic_ai import (
    ApprovalRequired,
    BinaryContent,
    CallDeferred,
    DeferredToolRequests,
    DeferredToolResults,
    ModelRetry,
    ToolReturn,
)
from pydantic_ai.exceptions import ToolFailed

from loopwarden.adapters.pydantic_ai import LoopDetected

DEPLOY = Call("deploy", {})


def raising(error):
    def deploy() -> str:
        raise error

    return deploy


@pytest.mark.parametrize("error", [ModelRetry("The disk is full"), ToolFailed("The disk is full")])
def test_its_own_errors_are_failures(error):
    driver = PydanticAI("stop", tools=[raising(error)])
    turn = driver.play(*[DEPLOY] * 9)
    assert (turn.counts(NUDGE), "The disk is full" in turn.stop) == ([0, 0, 0, 1, 1, 1, 1], True)


def test_a_tool_that_does_not_exist_is_a_failure():
    assert PydanticAI().play(*[DEPLOY] * 3).counts(NUDGE) == [0, 0, 0, 1]


def test_an_exception_leaves_the_run_and_counts_as_a_failure():
    driver = PydanticAI(tools=[raising(ConnectionError("no route"))])
    for _ in range(3):
        with pytest.raises(ConnectionError, match="no route"):
            driver.play(DEPLOY, prompt="Go on.", conversation="ann")
    driver.play(prompt="Go on.", conversation="ann")
    assert [case.calls for case in driver.warden.cases if case.kind == "retry"] == [(1, 2, 3)]


@pytest.mark.parametrize("pause", [ApprovalRequired(), CallDeferred()])
def test_a_deferred_call_pauses_the_run_and_counts_when_its_result_comes(pause):
    def deploy() -> str:
        if not answers.approvals:
            raise pause
        answers.approvals.clear()
        return "Error: the disk is full"

    driver, answers = PydanticAI(tools=[deploy]), DeferredToolResults()
    turn = driver.expect("Ship it.", *[DEPLOY] * 3)
    options = {"output_type": [str, DeferredToolRequests]}
    result = driver.agent.run_sync("Ship it.", **options)
    for _ in range(3):
        answers.approvals = {call.tool_call_id: True for call in result.output.approvals}
        answers.calls = {call.tool_call_id: "Error: the disk is full" for call in result.output.calls}
        result = driver.agent.run_sync(message_history=result.all_messages(), deferred_tool_results=answers, **options)
    assert (turn.counts(NUDGE), result.output) == ([0, 0, 0, 1], "Done.")


def test_a_model_reaches_the_failure_function_and_content_is_no_prompt():
    class Report(BaseModel):
        ok: bool

    def deploy() -> ToolReturn:
        return ToolReturn(Report(ok=False), content="Now write the release notes.")

    driver = PydanticAI("stop", tools=[deploy], is_failure=lambda tool, report: not report.ok)
    turn = driver.play(*[DEPLOY] * 9)
    assert (turn.requests[-1].count("ok=False"), turn.counts("release notes")[-1], bool(turn.stop)) == (5, 5, True)


@pytest.mark.parametrize(("pictures", "is_loop"), [("abcdefg", False), ("aaaaaaa", True)])
@pytest.mark.parametrize("wrap", [lambda page: page, lambda page: ToolReturn("Here it is", content=[page])])
def test_pictures_are_told_apart(pictures, is_loop, wrap):
    shown = iter(pictures)

    def turn_page():
        return wrap(BinaryContent(next(shown).encode(), media_type="image/png"))

    driver = PydanticAI(tools=[turn_page])
    driver.play(*[Call("turn_page", {})] * len(pictures))
    assert bool(driver.warden.cases) == is_loop


def test_a_stop_can_cross_to_another_process():
    driver = PydanticAI("stop")
    driver.expect("Build it.", *[MAKE] * 9)
    with pytest.raises(LoopDetected) as caught:
        driver.agent.run_sync("Build it.")
    assert pickle.loads(pickle.dumps(caught.value)).verdict.case.calls == (1, 2, 3, 4, 5)
