"""The payloads and replies of Claude Code's hooks, from 2.1.287 on."""

import json

from msgspec.structs import replace

from loopwarden.decoding.fields import Record, first_filled, mapping, mappings, string, text_of
from loopwarden.decoding.results import completed
from loopwarden.engine.events import ToolCall
from loopwarden.hosts.claude_code import foreign
from loopwarden.hosts.claude_code.spec import HOME, RUN_VARIABLE, is_attended_from
from loopwarden.hosts.command_hooks import (
    approve_the_call,
    call_from,
    event_of,
    failure_of,
    hold_the_turn,
    stop_the_turn,
    to_the_model,
    to_the_person,
)
from loopwarden.hosts.hook_event import HookEvent, Kind, Reply
from loopwarden.hosts.spec import Environment, Hooks

EVENTS: dict[str, Kind] = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "PreToolUse": "before",
    "PostToolUse": "after",
    "PostToolUseFailure": "after",
    "PostToolBatch": "batch",
    "Stop": "turn_end",
    "SessionEnd": "end",
}
_UNUSED = (
    "SubagentStart",
    "SubagentStop",
    "PreCompact",
    "PostCompact",
    "CwdChanged",
    "PermissionRequest",
    "PermissionDenied",
    "Notification",
)
_ERROR_TAG_REACH = 100  # characters


def decode(payload: Record, environment: Environment) -> HookEvent | None:
    if sender := foreign.sender_of(payload, environment):
        foreign.note_ignored(sender, environment)
        return None
    event = event_of(payload, EVENTS, _UNUSED)
    if event is None:
        return None
    event.text = text_of(first_filled(payload, "prompt", "last_assistant_message"))
    event.takes_context = event.kind in ("prompt", "after", "batch")
    event.marks_batches = environment.get(RUN_VARIABLE) == event.run
    event.is_attended = _is_attended(environment)
    if event.kind == "before":
        event.call = call_from(payload, event.cwd)
        home = HOME.path(environment).resolve()
        event.own_folders = (str(home / "plans"), str(home / "projects"))
    elif event.name == "PostToolUseFailure":
        event.results = [failure_of(call_from(payload, event.cwd), payload)]
    elif event.name == "PostToolUse":
        event.results = [_success(payload.get("tool_response"), call_from(payload, event.cwd))]
    elif event.kind == "batch":
        event.results = [_never_ran(entry, event.cwd) for entry in mappings(payload.get("tool_calls"))]
    return event


def encode(event: HookEvent, reply: Reply) -> Record:
    """A stop is ignored on PostToolUseFailure; it stays due, and the batch's end delivers it."""
    about_the_turn = stop_the_turn(reply.stop) or hold_the_turn(reply.hold)
    about_the_call = to_the_model(event, reply)
    if reply.is_approval and _is_ordinary_bash(event.call):
        about_the_call = approve_the_call(event)
    return to_the_person(reply.notice) | about_the_call | about_the_turn


def _is_ordinary_bash(call: ToolCall | None) -> bool:
    """Other shells quote in other ways, and only the person lets a command out of the sandbox."""
    return call is not None and call.tool == "Bash" and not call.input.get("dangerouslyDisableSandbox")


def _is_attended(environment: Environment) -> bool | None:
    """Older versions say only how they were started."""
    if said := environment.get("CLAUDE_CODE_SESSION_ATTENDED"):
        return said == "1"
    return is_attended_from(environment.get("CLAUDE_CODE_ENTRYPOINT", ""))


def _success(response: object, call: ToolCall) -> ToolCall:
    done = completed(call, _as_the_model_reads(response, call), is_error=False)
    details = mapping(response)
    if first_filled(details, "backgroundTaskId", "isAsync"):
        return replace(done, ending="running")
    if details.get("interrupted") is True:
        return replace(done, ending="cancelled")
    return done


def _as_the_model_reads(response: object, call: ToolCall) -> str:
    if not isinstance(response, dict):
        return text_of(response)
    if "stdout" in response:
        return text_of(response["stdout"])
    if call.kind == "edit":
        return "The file has been updated."
    if content := text_of(mapping(response, "file").get("content") or response.get("content")):
        return content
    if isinstance(files := response.get("filenames"), list):
        return text_of(files) or "No files found"
    task = mapping(response, "task")
    if status := string(task.get("status") or response.get("status")):
        return f"<status>{status}</status>\n{text_of(task.get('output'))}"
    without_durations = {key: value for key, value in response.items() if "uration" not in key}
    return json.dumps(without_durations, ensure_ascii=False)


def _never_ran(entry: Record, cwd: str | None) -> ToolCall:
    """Of a batch only the calls count that had no result of their own, and those were invalid or refused."""
    text = text_of(entry.get("tool_response"))
    call = completed(call_from(entry, cwd), text, is_error=True)
    ended_badly = call.ending != "finished" or bool(call.exit_code)
    if ended_badly or "<tool_use_error>" in text[:_ERROR_TAG_REACH]:
        return call
    return replace(call, is_error=None)


HOOKS = Hooks(decode, encode)
