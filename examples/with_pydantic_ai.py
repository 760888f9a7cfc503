"""A Pydantic AI agent that is stuck. The model is scripted; put your own in its place."""

from pydantic_ai import Agent, ModelResponse, ToolCallPart
from pydantic_ai.models.function import FunctionModel

from loopwarden.adapters.pydantic_ai import LoopDetected, LoopwardenCapability


def book(flight: str) -> dict:
    """Book a seat."""
    return {"booked": False, "reason": f"{flight} is full"}


model = FunctionModel(lambda messages, info: ModelResponse([ToolCallPart("book", {"flight": "LH 400"})]))

warden = LoopwardenCapability(mode="stop", is_failure=lambda tool, result: not result["booked"])
agent = Agent(model, tools=[book], capabilities=[warden])

try:
    agent.run_sync("Get me to New York.")
except LoopDetected as stop:
    print(stop)
print(warden.cases[0].summary)
