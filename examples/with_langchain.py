"""A LangChain agent that is stuck. The model is scripted; put your own in its place."""

import subprocess

from langchain.agents import create_agent
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage

from loopwarden.adapters.langchain import LoopwardenMiddleware


class Scripted(GenericFakeChatModel):
    def bind_tools(self, tools, **options):
        return self


def shell(command: str) -> str:
    """Run a command."""
    done = subprocess.run(command, shell=True, capture_output=True, text=True)
    return f"{done.stdout}{done.stderr}\nExit code: {done.returncode}"


call = {"name": "shell", "args": {"command": "python3 -m no_such_server"}}
model = Scripted(messages=(AIMessage("", tool_calls=[call | {"id": f"call-{n}"}]) for n in range(10)))

warden = LoopwardenMiddleware(mode="stop")
agent = create_agent(model, [shell], middleware=[warden])

print(agent.invoke({"messages": "Start the server."})["messages"][-1].text)
print(warden.cases[0].summary)
