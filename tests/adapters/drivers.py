"""The scripted model in each real framework, with the adapter attached."""

import asyncio
import json

import agents
import pydantic_ai
from adapters.scripted import Driver
from agents.testing import ModelStep, ScriptedModel, assistant_message, function_call
from langchain.agents import create_agent
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langgraph.checkpoint.memory import InMemorySaver
from pydantic_ai.models.function import DeltaToolCall, FunctionModel

from loopwarden.adapters import langchain, openai_agents
from loopwarden.adapters.pydantic_ai import LoopDetected, LoopwardenCapability

agents.set_tracing_disabled(True)


class _ChatModel(BaseChatModel):
    driver: Driver
    _llm_type = "scripted"

    def bind_tools(self, tools, **options):
        return self

    def _generate(self, messages, *more, **options):
        prose, calls = self.driver.reply_to([str(message.content) for message in messages if message.type != "ai"])
        reply = AIMessage(prose, tool_calls=[{"id": id, "name": tool, "args": given} for id, tool, given in calls])
        return ChatResult(generations=[ChatGeneration(message=reply)])


class LangChain(Driver):
    def __init__(self, *mode, tools=(), middleware=(), **options):
        super().__init__()
        self.warden = langchain.LoopwardenMiddleware(*mode, **options)
        model, tools, middleware = _ChatModel(driver=self), [*self.tools(), *tools], [*middleware, self.warden]
        self.agent = create_agent(model, tools, middleware=middleware)
        self.with_threads = create_agent(model, tools, middleware=middleware, checkpointer=InMemorySaver())

    async def _run(self, prompt, conversation):
        agent = self.with_threads if conversation else self.agent
        config = {"configurable": {"thread_id": conversation}} if conversation else None
        self.state = await self._invoke(agent, {"messages": prompt}, config)
        last = self.state["messages"][-1]
        return last.text if last.response_metadata.get("finish_reason") == langchain.STOPPED else ""

    async def _invoke(self, agent, *arguments):
        return await agent.ainvoke(*arguments)


class LangChainInThreads(LangChain):
    async def _invoke(self, agent, *arguments):
        return await asyncio.to_thread(agent.invoke, *arguments)


class PydanticAI(Driver):
    def __init__(self, *mode, tools=(), **options):
        super().__init__()
        self.warden = LoopwardenCapability(*mode, **options)
        model = FunctionModel(self._respond, stream_function=self._stream)
        self.agent = pydantic_ai.Agent(model, tools=[*self.tools(), *tools], capabilities=[self.warden], retries=20)
        self.histories = {}

    def _reply(self, messages):
        parts = [part for message in messages if message.kind == "request" for part in message.parts]
        return self.reply_to([str(part.content) for part in parts])

    async def _respond(self, messages, info):
        prose, calls = self._reply(messages)
        parts = [pydantic_ai.ToolCallPart(tool, given, id) for id, tool, given in calls]
        return pydantic_ai.ModelResponse(parts or [pydantic_ai.TextPart(prose)])

    async def _stream(self, messages, info):
        prose, calls = self._reply(messages)
        deltas = [DeltaToolCall(tool, json.dumps(given), tool_call_id=id) for id, tool, given in calls]
        yield prose or dict(enumerate(deltas))

    async def _run(self, prompt, conversation):
        history = self.histories.get(conversation) if conversation else None
        try:
            self.histories[conversation] = await self._messages(
                prompt, message_history=history, conversation_id=None if history else conversation
            )
        except LoopDetected as stop:
            self.histories[conversation] = stop.conversation.messages
            return stop.verdict.message
        return ""

    async def _messages(self, prompt, **options):
        return (await self.agent.run(prompt, **options)).all_messages()


class PydanticAIStreamed(PydanticAI):
    async def _messages(self, prompt, **options):
        async with self.agent.run_stream(prompt, **options) as result:
            await result.get_output()
            return result.all_messages()


class OpenAIAgents(Driver):
    def __init__(self, *mode, tools=(), **options):
        super().__init__()
        self.warden = openai_agents.LoopwardenRunner(*mode, **options)
        tools = [agents.function_tool(tool) if not hasattr(tool, "name") else tool for tool in [*self.tools(), *tools]]
        self.agent = agents.Agent("Builder", model=ScriptedModel([ModelStep.respond(self._respond)] * 60), tools=tools)
        self.options = {"max_turns": 20}
        self._sessions = {}

    def _respond(self, request):
        items = [item for item in request.input if item.get("role") == "user" or "output" in item]
        prose, calls = self.reply_to([str(item.get("content") or item["output"]) for item in items])
        return [function_call(tool, given, call_id=id) for id, tool, given in calls] or [assistant_message(prose)]

    async def _run(self, prompt, conversation):
        if conversation and conversation not in self._sessions:
            self._sessions[conversation] = agents.SQLiteSession(conversation)
        try:
            self.result = await self._result(prompt, session=self._sessions.get(conversation), **self.options)
        except openai_agents.LoopDetected as stop:
            return stop.verdict.message
        return ""

    async def _result(self, prompt, **options):
        return await self.warden.run(self.agent, prompt, **options)


class OpenAIAgentsStreamed(OpenAIAgents):
    async def _result(self, prompt, **options):
        result = self.warden.run_streamed(self.agent, prompt, **options)
        async for _ in result.stream_events():
            pass
        return result


FRAMEWORKS = [LangChain, PydanticAI, OpenAIAgents]
WAYS_TO_RUN = [*FRAMEWORKS, LangChainInThreads, PydanticAIStreamed, OpenAIAgentsStreamed]
