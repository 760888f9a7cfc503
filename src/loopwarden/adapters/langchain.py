"""LangChain: `create_agent(model, tools, middleware=[LoopwardenMiddleware()])`."""

from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import takewhile
from typing import Annotated, Any, NotRequired
from uuid import uuid4

from loopwarden.adapters.conversation import Conversation, failing_open
from loopwarden.adapters.results import text_with_media
from loopwarden.adapters.watcher import Watcher
from loopwarden.decoding.fields import one_or_many, text_of

try:
    from langchain.agents.middleware import AgentMiddleware, AgentState, ToolCallRequest, hook_config
    from langchain.agents.middleware.types import PrivateStateAttr
    from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, ToolMessage
    from langgraph.errors import GraphBubbleUp
    from langgraph.runtime import ExecutionInfo, Runtime
    from langgraph.types import Command
except ImportError as error:
    raise ImportError("this adapter needs: pip install 'loopwarden[langchain]'") from error

STOPPED = "LoopDetected"  # the `finish_reason` of the last message of a run that was stopped

_Result = ToolMessage | Command[Any]


class _State(AgentState[Any]):
    loopwarden_run: NotRequired[Annotated[str, PrivateStateAttr]]


class LoopwardenMiddleware(Watcher, AgentMiddleware[_State, Any, Any]):
    """A conversation is a `thread_id`, or else one run. `is_failure` gets the `ToolMessage`.

    Results are read from the state, where they stand as the model will see them, whatever other middleware did.
    """

    state_schema = _State

    def before_agent(self, state: _State, runtime: Runtime[Any]) -> dict[str, Any]:
        update = {"loopwarden_run": str(uuid4())}
        with failing_open():
            conversation = self._conversation_of(update, runtime.execution_info)
            latest = _since_last_reply(state["messages"])
            _see_results(conversation, latest)  # of a run that ended on a tool
            prompts = [message for message in latest if isinstance(message, HumanMessage)]
            if prompts:
                conversation.see_prompt(prompts[-1].text)
        return update

    @hook_config(can_jump_to=["end"])
    def before_model(self, state: _State, runtime: Runtime[Any]) -> dict[str, Any] | None:
        with failing_open():
            conversation = self._conversation_of(state, runtime.execution_info)
            _see_results(conversation, _since_last_reply(state["messages"]))
            due = conversation.take_due()
            if due.stop:
                reason = AIMessage(due.stop.message, response_metadata={"finish_reason": STOPPED})
                return {"messages": [reason], "jump_to": "end"}
            if due.note:
                return {"messages": [HumanMessage(due.note)]}
        return None

    def after_model(self, state: _State, runtime: Runtime[Any]) -> None:
        with failing_open():
            replies = (message.text for message in reversed(state["messages"]) if isinstance(message, AIMessage))
            self._conversation_of(state, runtime.execution_info).see_reply(next(replies, ""))

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], _Result]) -> _Result:
        with self._noting_exceptions(request):
            return self._refusal_of(request) or handler(request)

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[_Result]]
    ) -> _Result:
        with self._noting_exceptions(request):
            return self._refusal_of(request) or await handler(request)

    def _refusal_of(self, request: ToolCallRequest) -> ToolMessage | None:
        with failing_open():
            call = request.tool_call
            conversation = self._conversation_of(request.state, request.runtime.execution_info)
            if refusal := conversation.refusal_of(call["id"] or "", call["name"], call["args"]):
                return ToolMessage(refusal, tool_call_id=call["id"], name=call["name"], status="error")
        return None

    @contextmanager
    def _noting_exceptions(self, request: ToolCallRequest) -> Iterator[None]:
        try:
            yield
        except GraphBubbleUp:  # an interrupt or a handoff
            raise
        except Exception as error:
            with failing_open():
                conversation = self._conversation_of(request.state, request.runtime.execution_info)
                conversation.see_exception(request.tool_call["id"] or "", error)
            raise

    def _conversation_of(self, state: Mapping[str, Any], execution: ExecutionInfo | None) -> Conversation:
        if execution is None or execution.thread_id is None:
            return self._conversation(state["loopwarden_run"])
        # Subagents inherit the thread, and several can be at work in it at once.
        is_nested = "|" in execution.checkpoint_ns
        return self._conversation(state["loopwarden_run"] if is_nested else str(execution.thread_id))


def _since_last_reply(messages: Sequence[AnyMessage]) -> list[AnyMessage]:
    return list(takewhile(lambda message: not isinstance(message, AIMessage), reversed(messages)))[::-1]


def _see_results(conversation: Conversation, messages: Sequence[AnyMessage]) -> None:
    for message in messages:
        if isinstance(message, ToolMessage):
            media = [block for block in one_or_many(message.content) if isinstance(block, dict) and not text_of(block)]
            text = text_with_media(text_of(message.content), media)
            conversation.see_result(message.tool_call_id, text, message, is_error=message.status == "error")
