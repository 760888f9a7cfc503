"""An agent of the OpenAI Agents SDK that is stuck. The model is scripted; put your own in its place."""

from agents import Agent, function_tool, set_tracing_disabled
from agents.testing import ScriptedModel, function_call

from loopwarden.adapters.openai_agents import LoopDetected, LoopwardenRunner

set_tracing_disabled(True)


@function_tool(failure_error_function=lambda context, error: str(error))
def refund(order: str) -> str:
    """Pay an order back."""
    raise LookupError(f"There is no order {order}")


model = ScriptedModel([function_call("refund", {"order": "A-17"}, call_id=f"call-{n}")] for n in range(10))
agent = Agent(name="Support", model=model, tools=[refund])

runner = LoopwardenRunner(mode="stop")
try:
    runner.run_sync(agent, "I want my money back.")
except LoopDetected as stop:
    print(stop)
print(runner.cases[0].summary)
