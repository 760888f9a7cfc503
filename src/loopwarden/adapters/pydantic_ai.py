"""Pydantic AI: `Agent(model, capabilities=[LoopwardenCapability()])`."""

from collections.abc import Sequence
from itertools import takewhile
from typing import Any

from loopwarden.adapters.conversation import Conversation, Due, failing_open
from loopwarden.adapters.results import text_with_media
from loopwarden.adapters.watcher import Watcher
from loopwarden.engine.ladder import Verdict

try:
    from pydantic_ai import RunContext, TextContent, ToolCallPart, ToolReturn, ToolReturnPart
    from pydantic_ai.capabilities import AbstractCapability, ValidatedToolArgs, WrapToolExecuteHandler
    from pydantic_ai.exceptions import AgentRunError, ToolFailed
    from pydantic_ai.messages import ModelMessage, ModelResponse, UserContent, is_multi_modal_content
    from pydantic_ai.models import ModelRequestContext
    from pydantic_ai.tools import ToolDefinition
except ImportError as error:
    raise ImportError("this adapter needs: pip install 'loopwarden[pydantic-ai]'") from error

_FAILURES = ("failed", "retried")
_ATTEMPTS = ("success", *_FAILURES)  # a call with any other outcome was never made


class LoopDetected(AgentRunError):
    """The run was stopped. `conversation` has its messages, and `verdict.case` the evidence."""

    def __init__(self, verdict: Verdict) -> None:
        super().__init__(verdict.message)
        self.verdict = verdict

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.verdict,)


class LoopwardenCapability(Watcher, AbstractCapability[Any]):
    """A conversation is a `conversation_id`, which a message history carries on. `is_failure` gets the returned value.

    Results are read from the history, which also has the calls that failed before they reached a tool.
    """

    @classmethod
    def get_serialization_name(cls) -> None:
        """A spec could not hold `is_failure`."""

    async def before_model_request(
        self, ctx: RunContext[Any], request_context: ModelRequestContext
    ) -> ModelRequestContext:
        due = Due()
        with failing_open():
            conversation = self._conversation_of(ctx)
            _see_results(conversation, ctx.messages)
            if ctx.run_step == 1 and ctx.prompt:
                conversation.see_prompt(_text_of(ctx.prompt))
            due = conversation.take_due()
            if due.note:
                ctx.enqueue(due.note)
        if due.stop:
            raise LoopDetected(due.stop)
        return request_context

    async def after_model_request(
        self, ctx: RunContext[Any], *, request_context: ModelRequestContext, response: ModelResponse
    ) -> ModelResponse:
        with failing_open():
            conversation = self._conversation_of(ctx)
            conversation.see_reply(response.text or "")
            for call in response.tool_calls:
                conversation.expect(call.tool_call_id, call.tool_name, call.args_as_dict())
        return response

    async def wrap_tool_execute(
        self,
        ctx: RunContext[Any],
        *,
        call: ToolCallPart,
        tool_def: ToolDefinition,
        args: ValidatedToolArgs,
        handler: WrapToolExecuteHandler,
    ) -> Any:
        refusal = ""
        with failing_open():
            refusal = self._conversation_of(ctx).refusal_of(call.tool_call_id, call.tool_name, call.args_as_dict())
        if refusal:
            raise ToolFailed(refusal)  # unlike `ModelRetry`, it spends none of the tool's retries
        result = await handler(args)
        if isinstance(result, ToolReturn) and result.content:  # the history does not say whose content it is
            with failing_open():
                part = ToolReturnPart(call.tool_name, result.return_value, call.tool_call_id)
                _see_result(self._conversation_of(ctx), part, result.content)
        return result

    async def on_tool_execute_error(
        self,
        ctx: RunContext[Any],
        *,
        call: ToolCallPart,
        tool_def: ToolDefinition,
        args: ValidatedToolArgs,
        error: Exception,
    ) -> Any:
        with failing_open():
            self._conversation_of(ctx).see_exception(call.tool_call_id, error)
        raise error

    def _conversation_of(self, ctx: RunContext[Any]) -> Conversation:
        return self._conversation(str(ctx.conversation_id or ctx.run_id))


def _see_results(conversation: Conversation, messages: Sequence[ModelMessage]) -> None:
    since_last_reply = list(takewhile(lambda message: not isinstance(message, ModelResponse), reversed(messages)))
    for request in reversed(since_last_reply):
        for part in request.parts:
            if isinstance(part, ToolReturnPart) and part.outcome in _ATTEMPTS:
                _see_result(conversation, part)


def _see_result(conversation: Conversation, part: ToolReturnPart, content: str | Sequence[UserContent] = ()) -> None:
    text = "\n".join(filter(None, [part.model_response_str(wrap_if_error=False), _text_of(content)]))
    files = [*part.files, *(piece for piece in content if is_multi_modal_content(piece))]
    text = text_with_media(text, [file.identifier for file in files])
    conversation.see_result(part.tool_call_id, text, part.content, is_error=part.outcome in _FAILURES)


def _text_of(content: str | Sequence[UserContent]) -> str:
    if isinstance(content, str):
        return content
    pieces = [piece.content if isinstance(piece, TextContent) else piece for piece in content]
    return "\n".join(piece for piece in pieces if isinstance(piece, str))
