"""What the hosts with command hooks share: the keys of a payload, and of a reply."""

from msgspec.structs import replace

from loopwarden.decoding.fields import Record, arguments_of, identifier, string, text_of
from loopwarden.decoding.hangs import with_hang_noted
from loopwarden.decoding.results import completed
from loopwarden.decoding.tools import describe, tool_name
from loopwarden.engine.events import MAIN_AGENT, ToolCall
from loopwarden.hosts.hook_event import HookEvent, Kind, PayloadError, Reply
from loopwarden.redact import excerpt, masked_id

_QUOTED_NAME = 40  # characters


def event_of(payload: Record, kinds: dict[str, Kind], unused: tuple[str, ...] = ()) -> HookEvent | None:
    """The fields that every payload has, or None for one of the `unused` events."""
    name = string(payload.get("hook_event_name"))
    if name in unused:
        return None
    if name is None or name not in kinds:
        raise PayloadError(f"its event {excerpt(str(name), _QUOTED_NAME)!r} is unknown")
    run = string(payload.get("session_id"))
    if run is None:
        raise PayloadError("it had no session_id")
    return HookEvent(
        name,
        kinds[name],
        run=masked_id(run),
        cwd=string(payload.get("cwd")),
        agent=masked_id(string(payload.get("agent_id")) or MAIN_AGENT),
        agent_type=string(payload.get("agent_type")),
        transcript=string(payload.get("transcript_path")),
    )


def call_from(payload: Record, cwd: str | None) -> ToolCall:
    call = describe(tool_name(payload.get("tool_name")), arguments_of(payload.get("tool_input")), cwd)
    if id := identifier(payload.get("tool_use_id")):
        return replace(call, id=masked_id(id))
    return call


def failure_of(call: ToolCall, payload: Record) -> ToolCall:
    """The call with the result that a PostToolUseFailure gives it."""
    failed = completed(call, text_of(payload.get("error")), is_error=True)
    if payload.get("is_interrupt") is True:
        return with_hang_noted(replace(failed, ending="cancelled"))
    return failed


def to_the_person(notice: str) -> Record:
    if not notice:
        return {}
    return {"systemMessage": notice}


def to_the_model(event: HookEvent, reply: Reply) -> Record:
    """A refusal of the call, or else the context."""
    if reply.deny:
        return _specific_to(event, permissionDecision="deny", permissionDecisionReason=reply.deny)
    if reply.context:
        return _specific_to(event, additionalContext=reply.context)
    return {}


def with_plea_to_stop(reply: Reply) -> Reply:
    """Where no reply ends a turn, the model is asked to."""
    if reply.stop and not reply.context:
        return replace(reply, context=f"{reply.stop}\nMake no more calls, and end the turn.")
    return reply


def approve_the_call(event: HookEvent) -> Record:
    return _specific_to(event, permissionDecision="allow")


def stop_the_turn(reason: str) -> Record:
    if not reason:
        return {}
    return {"continue": False, "stopReason": reason}


def hold_the_turn(reason: str) -> Record:
    if not reason:
        return {}
    return {"decision": "block", "reason": reason}


def _specific_to(event: HookEvent, **fields: str) -> Record:
    return {"hookSpecificOutput": {"hookEventName": event.name, **fields}}
