import asyncio
from dataclasses import dataclass, replace

import agents
import pytest
from adapters.drivers import OpenAIAgents, OpenAIAgentsStreamed
from adapters.scripted import MAKE, NUDGE, REFUSAL, Call
from agents import RunConfig, ToolGuardrailFunctionOutput, function_tool

DEPLOY = Call("deploy", {})
LADDER = [0, 0, 0, 1, 1, 1, 1]


def deploy() -> str:
    raise ConnectionError("no route to vault-7")


def kinds(driver):
    return [case.kind for case in driver.warden.cases]


@pytest.mark.parametrize(
    ("for_tool", "for_run", "text"),
    [
        ({}, {}, "An error occurred"),
        ({"failure_error_function": lambda context, error: "It is offline"}, {}, "It is offline"),
        ({}, {"tool_error_formatter": lambda error: "It is offline"}, "It is offline"),
    ],
)
def test_an_exception_is_a_failure_however_it_is_worded(for_tool, for_run, text):
    driver = OpenAIAgents(tools=[function_tool(deploy, **for_tool)], is_failure=lambda *_: False)
    driver.options["run_config"] = for_run
    turn = driver.play(*[DEPLOY] * 3)
    assert (kinds(driver), turn.counts(text)[-1], any(turn.counts("vault-7"))) == (["retry"], 4, False)


@pytest.mark.parametrize("wording", [None, lambda context, error: "It is slow"])
def test_a_timeout_is_a_failure(wording):
    async def deploy() -> str:
        await asyncio.Event().wait()

    driver = OpenAIAgents(tools=[function_tool(deploy, timeout=0.001, timeout_error_function=wording)])
    driver.play(*[DEPLOY] * 3)
    assert kinds(driver) == ["retry"]


def test_an_exception_that_is_to_end_the_run_does():
    driver = OpenAIAgents(tools=[function_tool(deploy, failure_error_function=None)])
    with pytest.raises(agents.UserError, match="vault-7"):
        driver.play(DEPLOY)


@pytest.mark.parametrize("framework", [OpenAIAgents, OpenAIAgentsStreamed])
@pytest.mark.parametrize("wrap", [lambda agent: agent, agents.handoff])
def test_an_agent_that_is_handed_the_run_is_watched(framework, wrap):
    driver = framework("stop")
    builder = driver.agent
    driver.agent = agents.Agent("Triage", model=builder.model, handoffs=[wrap(builder)])
    handoff = Call("transfer_to_builder", {})
    turn = driver.play(handoff, *[MAKE] * 9)
    assert (turn.counts(NUDGE), len(driver.ran), bool(turn.stop)) == ([0, *LADDER], 5, True)
    driver.play(handoff)
    assert driver.result.last_agent is builder


def test_the_agent_and_its_tools_are_as_before_for_other_runs():
    driver = OpenAIAgents("stop")
    tools = list(driver.agent.tools)
    driver.play(*[MAKE] * 9)
    turn = driver.expect("Build it again.", *[MAKE] * 7)
    result = asyncio.run(agents.Runner.run(driver.agent, "Build it again."))
    assert (len(driver.ran), any(turn.counts("loopwarden")), result.tool_input_guardrail_results) == (12, False, [])
    assert all(now is before for now, before in zip(driver.agent.tools, tools, strict=True))
    assert [tool.tool_input_guardrails for tool in tools] == [None, None]


def test_the_applications_hooks_guardrail_and_filter_go_on_working():
    heard = []

    class Hooks(agents.RunHooks):
        pass

    names = ["on_agent_start", "on_llm_start", "on_llm_end", "on_tool_start", "on_tool_end", "on_agent_end"]
    for name in names:

        async def hear(self, *arguments, name=name):
            heard.append(name)

        setattr(Hooks, name, hear)

    async def sign(data):
        return replace(data.model_data, input=[*data.model_data.input, {"role": "user", "content": "Be brief."}])

    forbid = agents.ToolInputGuardrail(lambda data: ToolGuardrailFunctionOutput.reject_content("Not on a Friday"))
    driver = OpenAIAgents(tools=[function_tool(deploy, tool_input_guardrails=[forbid])])
    driver.options |= {"hooks": Hooks(), "run_config": RunConfig(call_model_input_filter=sign)}
    turn = driver.play(MAKE, *[DEPLOY] * 3)
    assert list(dict.fromkeys(heard)) == names
    assert (turn.counts("Be brief."), turn.counts(NUDGE)) == ([1] * 5, [0, 0, 0, 0, 1])
    assert "Not on a Friday" in turn.requests[-1][-2]
    assert driver.options["run_config"].call_model_input_filter is sign


def test_a_server_that_keeps_the_conversation_is_sent_a_nudge_once():
    driver = OpenAIAgents()
    driver.options["conversation_id"] = "conv-1"
    reply_to = driver.reply_to
    driver.reply_to = lambda texts: reply_to(["Build it.", *texts])
    assert driver.play(*[MAKE] * 4).counts(NUDGE) == [0, 0, 0, 1, 0]
    assert list(driver.warden.monitors) == ["conv-1"]


def test_a_run_that_pauses_for_approval_goes_on_in_its_group():
    driver = OpenAIAgents("block", tools=[function_tool(deploy, needs_approval=True)])
    turn = driver.expect("Ship it.", *[DEPLOY] * 6)

    async def approve_all():
        options = {"run_config": RunConfig(group_id="ann")}
        result = await driver.warden.run(driver.agent, "Ship it.", **options)
        while result.interruptions:
            state = await agents.RunState.from_string(driver.agent, result.to_state().to_string())
            state.approve(state.get_interruptions()[0])
            result = await driver.warden.run(driver.agent, state, **options)

    asyncio.run(approve_all())
    assert (kinds(driver), turn.counts(NUDGE)[:4], turn.counts(REFUSAL)[-2:]) == (["retry"], [0, 0, 0, 1], [0, 1])


def test_an_agent_that_serves_as_a_tool_is_one_call():
    driver = OpenAIAgents("stop")
    helper = driver.agent.as_tool("helper", "Builds things")
    driver.agent = agents.Agent("Lead", model=driver.agent.model, tools=[helper, function_tool(deploy)])
    inner = driver.expect("Build the docs.", MAKE, MAKE)
    outer = driver.play(DEPLOY, DEPLOY, [DEPLOY, Call("helper", {"input": "Build the docs."})])
    assert (inner.counts("loopwarden"), outer.counts(NUDGE)) == ([0, 0, 0], [0, 0, 0, 1])


def test_the_failure_function_gets_the_value_itself():
    @dataclass
    class Report:
        ok: bool

    def deploy() -> Report:
        return Report(ok=False)

    driver = OpenAIAgents(tools=[deploy], is_failure=lambda tool, report: not report.ok)
    turn = driver.play(*[DEPLOY] * 3)
    assert (kinds(driver), turn.counts("Report(ok=False)")[-1]) == (["retry"], 3)


@pytest.mark.parametrize(("pictures", "is_loop"), [("abcdefg", False), ("aaaaaaa", True)])
def test_pictures_are_told_apart(pictures, is_loop):
    shown = iter(pictures)

    def turn_page():
        return agents.ToolOutputImage(image_url=f"data:image/png;base64,{next(shown) * 4}")

    driver = OpenAIAgents(tools=[turn_page])
    driver.play(*[Call("turn_page", {})] * len(pictures))
    assert bool(driver.warden.cases) == is_loop
