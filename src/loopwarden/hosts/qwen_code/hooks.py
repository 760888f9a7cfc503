"""The payloads and replies of Qwen Code's hooks, as of 0.24."""

from msgspec.structs import replace

from loopwarden.decoding.fields import Record, mapping, mappings, string, text_of
from loopwarden.decoding.results import completed
from loopwarden.decoding.tails import last_lines, record_in
from loopwarden.engine.events import MAIN_AGENT, ToolCall
from loopwarden.hosts.command_hooks import (
    approve_the_call,
    call_from,
    event_of,
    failure_of,
    hold_the_turn,
    stop_the_turn,
    to_the_model,
    to_the_person,
    with_plea_to_stop,
)
from loopwarden.hosts.hook_event import HookEvent, Kind, Reply
from loopwarden.hosts.qwen_code.spec import HOME, RUNTIME
from loopwarden.hosts.qwen_code.transcripts import response_text
from loopwarden.hosts.spec import Environment, Hooks

_BEFORE_REQUEST = "UserPromptSubmit"
EVENTS: dict[str, Kind] = {
    "SessionStart": "start",
    _BEFORE_REQUEST: "prompt",
    "PreToolUse": "before",
    "PostToolUse": "after",
    "PostToolUseFailure": "after",
    "PostToolBatch": "batch",
    "Stop": "turn_end",
    "StopFailure": "end",  # comes in place of Stop, so no check has run
    "SessionEnd": "end",
}
_UNUSED = ("SubagentStart", "SubagentStop", "PreCompact", "PostCompact", "PermissionRequest", "Notification")
_OWN_FOLDERS = ("plans", "projects", "memories", "tmp")
_ITS_OWN_DETECTOR = "Qwen Code ended the turn, since its own detector found a loop."
_REACH = 2**17  # bytes


def decode(payload: Record, environment: Environment) -> HookEvent | None:
    event = event_of(payload, EVENTS, _UNUSED)
    if event is None:
        return None
    event.marks_batches = event.agent != MAIN_AGENT
    event.shows_notices = event.kind == "turn_end"
    event.takes_context = event.kind in ("prompt", "after", "batch")
    match event.kind:
        case "prompt" if _continues_a_turn(payload, event.transcript):
            event.kind, event.takes_context = "batch", False
        case "prompt":
            event.text = text_of(payload.get("prompt"))
        case "before":
            event.call = _call(payload, event.cwd)
            if not event.marks_batches:
                event.calls_before = _calls_before(payload.get("tool_call_id"), event.transcript)
            homes = {folder.path(environment).resolve() for folder in (HOME, RUNTIME)}
            event.own_folders = tuple(str(home / name) for home in homes for name in _OWN_FOLDERS)
        case "after":
            event.results = [_with_result(_call(payload, event.cwd), payload)]
            # An editor's session drops a failure's context. Only an edit's nudge cannot wait for a later hook.
            event.takes_context = event.name == "PostToolUse" or event.results[0].kind == "edit"
        case "batch":
            event.results = [_in_batch(entry, event.cwd) for entry in mappings(payload.get("tool_calls"))]
        case "turn_end":
            event.text = text_of(payload.get("last_assistant_message"))
        case "end" if payload.get("error") == "loop_detected":
            event.halt = _ITS_OWN_DETECTOR
    return event


def encode(event: HookEvent, reply: Reply) -> Record:
    """A stop stays due until the hook before the next request. Anywhere else it would replace a call's result."""
    if reply.stop and event.name in (_BEFORE_REQUEST, "Stop"):
        return to_the_person(reply.notice) | stop_the_turn(reply.stop)
    if reply.is_approval:
        return approve_the_call(event)
    if event.takes_context:  # subagents and editors' sessions have no hook before a request
        reply = with_plea_to_stop(reply)
    return to_the_person(reply.notice) | to_the_model(event, reply) | hold_the_turn(reply.hold)


def _continues_a_turn(payload: Record, transcript: str | None) -> bool:
    """The hook fires before every request. What the person recalls or types in Vim mode has no `submitted_prompt`."""
    if "submitted_prompt" in payload:
        return False
    if not text_of(payload.get("prompt")).strip():
        return True
    turn = string(payload.get("prompt_id"))
    return turn is not None and turn == _latest_turn_in(transcript)


def _latest_turn_in(transcript: str | None) -> str | None:
    lines = (line for line in reversed(last_lines(transcript, _REACH)) if b'"prompt_id"' in line)
    return string(mapping(record_in(next(lines, b"")), "systemPayload", "uiEvent").get("prompt_id"))


def _calls_before(call_id: object, transcript: str | None) -> int:
    """The main agent's PostToolBatch follows each call when it runs headless, and none in an editor's session.

    The transcript can lag behind the first call of a reply, but has caught up by the next.
    """
    records = (record_in(line) for line in reversed(last_lines(transcript, _REACH)) if b'"assistant"' in line)
    reply = next((record for record in records if record.get("type") == "assistant"), {})
    asked = [mapping(part, "functionCall") for part in mappings(mapping(reply, "message").get("parts"))]
    ids = [call.get("id") for call in asked if call]
    return ids.index(call_id) if call_id in ids else 0


def _call(about: Record, cwd: str | None) -> ToolCall:
    """`tool_use_id` differs between a call's own events and its batch."""
    return call_from(about | {"tool_use_id": about.get("tool_call_id") or about.get("tool_use_id")}, cwd)


def _with_result(call: ToolCall, payload: Record) -> ToolCall:
    if "error" in payload:
        return failure_of(call, payload)
    return completed(call, text_of(mapping(payload, "tool_response").get("llmContent")), is_error=False)


def _in_batch(entry: Record, cwd: str | None) -> ToolCall:
    """Of a batch only the calls count that had no result of their own, and those were invalid or refused."""
    parts = mappings(mapping(entry, "tool_response").get("response_parts"))
    text = response_text(mapping(next(iter(parts), None), "functionResponse"))
    call = completed(_call(entry, cwd), text, is_error=entry.get("status") == "error")
    return replace(call, ending="cancelled") if entry.get("status") == "cancelled" else call


HOOKS = Hooks(decode, encode)
