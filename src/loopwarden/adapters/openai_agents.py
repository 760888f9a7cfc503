"""The OpenAI Agents SDK: `LoopwardenRunner().run(agent, input)` in place of `Runner.run`."""

import json
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from copy import copy
from dataclasses import fields, is_dataclass, replace
from functools import partial
from inspect import isawaitable
from typing import Any, Unpack, cast
from uuid import uuid4

from loopwarden.adapters.conversation import Conversation, Due, failing_open
from loopwarden.adapters.results import text_with_media
from loopwarden.adapters.watcher import Watcher
from loopwarden.decoding.fields import arguments_of, mappings, one_or_many, text_of
from loopwarden.engine.ladder import Verdict

try:
    import agents
    from agents import Agent, FunctionTool, RunConfig, RunContextWrapper, RunHooks, Runner, Tool, TResponseInputItem
    from agents import tool as sdk_tool
    from agents.run_config import CallModelData, ModelInputData, RunOptions, ToolErrorFormatterArgs
    from agents.tool_context import ToolContext
    from pydantic import BaseModel
except ImportError as error:
    raise ImportError("this adapter needs: pip install 'loopwarden[openai-agents]'") from error

_Input = str | list[TResponseInputItem] | agents.RunState[Any]
_ListTools = Callable[[RunContextWrapper[Any]], Awaitable[list[Tool]]]


class LoopDetected(agents.AgentsException):
    """The run was stopped. `run_data` has its items, and `verdict.case` the evidence."""

    def __init__(self, verdict: Verdict) -> None:
        super().__init__(verdict.message)
        self.verdict = verdict

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.verdict,)


class LoopwardenRunner(Watcher):
    """Has the methods of `Runner`. `is_failure` gets the value that the tool returned.

    A conversation is a session's id, a `conversation_id`, a `group_id` in the run's configuration, or else one run.
    """

    async def run(
        self, starting_agent: Agent[Any], input: _Input, **options: Unpack[RunOptions[Any]]
    ) -> agents.RunResult:
        with self._watching(starting_agent, input, options) as watched:
            return await Runner.run(starting_agent, input, **watched)

    def run_sync(
        self, starting_agent: Agent[Any], input: _Input, **options: Unpack[RunOptions[Any]]
    ) -> agents.RunResult:
        with self._watching(starting_agent, input, options) as watched:
            return Runner.run_sync(starting_agent, input, **watched)

    def run_streamed(
        self, starting_agent: Agent[Any], input: _Input, **options: Unpack[RunOptions[Any]]
    ) -> agents.RunResultStreaming:
        with self._watching(starting_agent, input, options) as watched:  # the run's task keeps a copy of the context
            return Runner.run_streamed(starting_agent, input, **watched)

    @contextmanager
    def _watching(self, agent: Agent[Any], input: _Input, options: RunOptions[Any]) -> Iterator[RunOptions[Any]]:
        run = None
        with failing_open():
            conversation = self._conversation(_conversation_id(options))
            conversation.see_prompt(_prompt_in(input))
            run = _Run(conversation, agent, options)
            options = run.attached_to(options)
        token = _current_run.set(run)
        try:
            yield options
        finally:
            _current_run.reset(token)


class _Run(RunHooks[Any]):
    """The hooks, the input filter, the error formatter and the guardrail of one run. Each calls the application's."""

    def __init__(self, conversation: Conversation, agent: Agent[Any], options: RunOptions[Any]) -> None:
        self._conversation = conversation
        self._own_hooks = options.get("hooks") or RunHooks[Any]()
        self._own_filter = _setting(options, "call_model_input_filter")
        self._own_formatter = _setting(options, "tool_error_formatter")
        self._failed_calls: set[str] = set()
        self._notes: list[tuple[TResponseInputItem, TResponseInputItem]] = []  # each with the item that it follows
        self._follow(agent)
        for name in dir(self):
            if name.startswith("on_") and name not in vars(_Run):
                setattr(self, name, getattr(self._own_hooks, name))

    def attached_to(self, options: RunOptions[Any]) -> RunOptions[Any]:
        ours: dict[str, Any] = {"call_model_input_filter": self._filter, "tool_error_formatter": self._format_error}
        config = options.get("run_config") or {}
        # A dict stays one, since the SDK closes a model provider only if it made it.
        config = replace(config, **ours) if isinstance(config, RunConfig) else config | ours
        return {**options, "hooks": self, "run_config": config}

    async def on_agent_start(self, context: agents.AgentHookContext[Any], agent: Agent[Any]) -> None:
        with failing_open():
            self._follow(agent)
        await self._own_hooks.on_agent_start(context, agent)

    async def on_llm_end(
        self, context: RunContextWrapper[Any], agent: Agent[Any], response: agents.ModelResponse
    ) -> None:
        with failing_open():
            self._follow(agent)  # a resumed run may never say that its agent has started
            texts = map(agents.ItemHelpers.extract_text, response.output)
            self._conversation.see_reply("\n".join(filter(None, texts)))
        await self._own_hooks.on_llm_end(context, agent, response)

    async def on_tool_end(self, context: RunContextWrapper[Any], agent: Agent[Any], tool: Tool, result: object) -> None:
        with failing_open():
            if isinstance(tool, FunctionTool) and isinstance(context, ToolContext):
                id = context.tool_call_id
                has_failed = id in self._failed_calls or _is_timeout_message(tool, result)
                self._failed_calls.discard(id)
                self._conversation.expect(id, context.tool_name, arguments_of(context.tool_arguments))
                self._conversation.see_result(id, _text_of_result(result), result, is_error=has_failed)
        await self._own_hooks.on_tool_end(context, agent, tool, result)

    def guarded(self, tool: Tool) -> Tool:
        """A copy that asks before it runs, and tells when it has failed."""
        if not isinstance(tool, FunctionTool):
            return tool
        tool = copy(tool)
        guardrail = agents.ToolInputGuardrail[Any](self._guard, name="loopwarden")
        tool.tool_input_guardrails = [guardrail, *(tool.tool_input_guardrails or [])]
        word_failure = sdk_tool.resolve_function_tool_failure_error_function(tool)
        if word_failure not in (None, agents.default_tool_error_function):  # the default one goes to `_format_error`
            sdk_tool.set_function_tool_failure_error_function(tool, partial(self._note_failure, word_failure))
        if tool.timeout_error_function:
            tool.timeout_error_function = partial(self._note_failure, tool.timeout_error_function)
        return tool

    def _follow(self, agent: Agent[Any]) -> None:
        """The SDK has no tool guardrail for a whole run, so the agent gets a way to hand out guarded tools.

        A copy of the agent would not do: approvals, saved states and `last_agent` go by its identity.
        Nor would a new `agent.tools`, which lacks MCP tools, and which the SDK refuses while other runs use the agent.
        """
        self.agent = agent
        is_prepared = getattr(agent.get_all_tools, "func", None) is _all_tools
        if not is_prepared:
            vars(agent)["get_all_tools"] = partial(_all_tools, agent, agent.get_all_tools)

    def _guard(self, data: agents.ToolInputGuardrailData) -> agents.ToolGuardrailFunctionOutput:
        with failing_open():
            call = data.context
            arguments = arguments_of(call.tool_arguments)
            if refusal := self._conversation.refusal_of(call.tool_call_id, call.tool_name, arguments):
                return agents.ToolGuardrailFunctionOutput.reject_content(refusal)
        return agents.ToolGuardrailFunctionOutput.allow()

    def _note_failure(self, word_failure: Any, context: RunContextWrapper[Any], error: Exception) -> Any:
        if isinstance(context, ToolContext):
            self._failed_calls.add(context.tool_call_id)
        return word_failure(context, error)

    def _format_error(self, error: ToolErrorFormatterArgs[Any]) -> Any:
        if error.kind == "tool_exception":
            self._failed_calls.add(error.call_id)
        return self._own_formatter(error) if self._own_formatter else None

    async def _filter(self, data: CallModelData[Any]) -> ModelInputData:
        if data.agent is self.agent:  # an agent that serves as a tool inherits the filter, but not the hooks
            data = replace(data, model_data=replace(data.model_data, input=self._next_input(data.model_data.input)))
        if self._own_filter is None:
            return data.model_data
        filtered = self._own_filter(data)
        return cast(ModelInputData, await filtered if isawaitable(filtered) else filtered)

    def _next_input(self, items: list[TResponseInputItem]) -> list[TResponseInputItem]:
        due = Due()
        with failing_open():
            self._see_rejections(items)
            due = self._conversation.take_due()
            items = self._with_notes(items, due.note)
        if due.stop:
            raise LoopDetected(due.stop)
        return items

    def _see_rejections(self, items: list[TResponseInputItem]) -> None:
        """No hook tells of a call that one of the application's guardrails has turned down."""
        for item in reversed(mappings(items)):
            if item.get("type") == "function_call_output":
                self._conversation.see_result(item["call_id"], text_of(item["output"]), None, is_error=True)

    def _with_notes(self, items: list[TResponseInputItem], new_note: str) -> list[TResponseInputItem]:
        """What a filter adds lasts one request, so earlier notes are put back where they stood.

        A server that keeps the conversation is sent only new items, and so no note twice.
        """
        noted = list(items)
        for anchor, note in self._notes:
            if anchor in noted:
                noted.insert(len(noted) - noted[::-1].index(anchor), note)
        if new_note:
            noted.append({"role": "user", "content": new_note})
            self._notes += [(anchor, noted[-1]) for anchor in items[-1:]]
        return noted


_current_run: ContextVar[_Run | None] = ContextVar("loopwarden_run", default=None)


async def _all_tools(agent: Agent[Any], list_tools: _ListTools, run_context: RunContextWrapper[Any]) -> list[Tool]:
    """Stands in for an agent's `get_all_tools`, and changes nothing outside a watched run."""
    tools = await list_tools(run_context)
    run = _current_run.get()
    if run and run.agent is agent:
        with failing_open():
            return [run.guarded(tool) for tool in tools]
    return tools


def _setting(options: RunOptions[Any], name: str) -> Any:
    config = options.get("run_config") or {}
    return config.get(name) if isinstance(config, dict) else getattr(config, name)


def _conversation_id(options: RunOptions[Any]) -> str:
    if (session := options.get("session")) is not None:
        with suppress(ValueError):  # a session on OpenAI's servers has no id before its first use
            return session.session_id
    return options.get("conversation_id") or _setting(options, "group_id") or str(uuid4())


def _prompt_in(input: _Input) -> str:
    if isinstance(input, str):
        return input
    for item in mappings(input)[-1:]:
        if item.get("role") == "user":
            return text_of(item.get("content"))
    return ""


def _is_timeout_message(tool: FunctionTool, result: object) -> bool:
    if tool.timeout_seconds is None or not isinstance(result, str):
        return False
    return result == sdk_tool.default_tool_timeout_error_message(
        tool_name=tool.name, timeout_seconds=tool.timeout_seconds
    )


def _text_of_result(result: object) -> str:
    if isinstance(result, str):
        return result
    try:
        text = json.dumps(result, default=_plain, ensure_ascii=False)
    except (TypeError, ValueError):  # keys that JSON cannot have, or a circle
        return str(result)
    blocks = one_or_many(json.loads(text))
    media = [block for block in mappings(blocks) if block.get("type") in ("image", "file")]
    texts = [block for block in mappings(blocks) if block.get("type") == "text"]
    is_content = bool(blocks) and len(media) + len(texts) == len(blocks)
    if is_content:
        return text_with_media(text_of(texts), media)
    return text


def _plain(value: object) -> object:
    if isinstance(value, BaseModel):
        return value.model_dump()
    if is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in fields(value) if field.repr}
    return str(value)
