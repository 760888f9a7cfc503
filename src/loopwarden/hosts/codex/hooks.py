"""The payloads and replies of Codex's hooks, as of 0.169."""

from msgspec.structs import replace

from loopwarden.decoding.fields import Record, first_filled, text_of
from loopwarden.decoding.results import completed
from loopwarden.engine.events import ToolCall
from loopwarden.hosts.codex import tail
from loopwarden.hosts.command_hooks import (
    call_from,
    event_of,
    hold_the_turn,
    stop_the_turn,
    to_the_model,
    to_the_person,
    with_plea_to_stop,
)
from loopwarden.hosts.hook_event import HookEvent, Kind, Reply
from loopwarden.hosts.spec import Environment, Hooks

EVENTS: dict[str, Kind] = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "PreToolUse": "before",
    "PostToolUse": "after",
    "Stop": "turn_end",
    "SessionEnd": "end",
}
_UNUSED = ("SubagentStart", "SubagentStop", "PreCompact", "PostCompact", "PermissionRequest")


def decode(payload: Record, environment: Environment) -> HookEvent | None:
    event = event_of(payload, EVENTS, _UNUSED)
    if event is None:
        return None
    event.text = text_of(first_filled(payload, "prompt", "last_assistant_message"))
    event.takes_context = event.kind in ("prompt", "before", "after")
    if event.kind == "prompt":
        event.is_attended = tail.is_attended(event.transcript)
    elif event.kind == "before":
        event.call = _call(payload, event.cwd)
    elif event.kind == "after":
        call = _call(payload, event.cwd)
        # The payload has no exit code, no folder, and only the last piece of a slow command's output.
        recorded = tail.command_result(event.transcript, call)
        event.results = [recorded or completed(call, text_of(payload.get("tool_response")))]
        event.knows_folder = recorded is not None
    return event


def recent_results(event: HookEvent) -> list[ToolCall]:
    """No hook follows a patch that failed, or one sent through the shell."""
    return tail.recent_calls(event.transcript, event.cwd)


def encode(event: HookEvent, reply: Reply) -> Record:
    """An unknown key voids the whole reply. No reply ends a turn midway, so the model is asked to."""
    notice = "\n".join(filter(None, (reply.notice, reply.stop)))
    if reply.stop and event.kind in ("prompt", "turn_end"):
        return to_the_person(notice) | stop_the_turn(reply.stop)
    if reply.is_approval and reply.receipt:  # no reply approves a call, and no hook follows one that a rule forbids
        reply = replace(reply)
        reply.tell_agent(reply.receipt)
    return to_the_person(notice) | to_the_model(event, with_plea_to_stop(reply)) | hold_the_turn(reply.hold)


def _call(payload: Record, cwd: str | None) -> ToolCall:
    call = call_from(payload, cwd)
    if call.tool == "apply_patch":
        return replace(call, input={"input": text_of(call.input.get("command"))})  # as the transcript has it
    return call


HOOKS = Hooks(decode, encode, recent_results)
