"""Gemini CLI, as of 0.61. Its payloads name no call and no agent."""

from collections.abc import Mapping
from pathlib import Path

from loopwarden.decoding.fields import Record, mapping, text_of
from loopwarden.decoding.results import completed
from loopwarden.engine.events import ToolCall
from loopwarden.hosts.hook_event import HookEvent, Kind, Reply, call_from, event_of
from loopwarden.hosts.install_plan import CALL_TIMEOUT, TURN_END_TIMEOUT, InstallPlan, hook_command
from loopwarden.places import home_folder

PROGRAM = "gemini"
HOOK_NAME = "loopwarden"  # by which the person can switch our hooks off

_EVENTS: dict[str, Kind] = {
    "SessionStart": "start",
    "BeforeAgent": "prompt",
    "BeforeTool": "before",
    "AfterTool": "after",
    "AfterAgent": "turn_end",
    "SessionEnd": "end",
}
_UNUSED = ("PreCompress", "BeforeModel", "AfterModel", "BeforeToolSelection", "Notification")
_KINDS: dict[str, Kind | None] = {**dict.fromkeys(_UNUSED), **_EVENTS}


def decode(payload: Record, environment: Mapping[str, str]) -> HookEvent | None:
    if not (moment := event_of(payload, _KINDS)):
        return None
    moment.text = text_of(payload.get("prompt" if moment.kind == "prompt" else "prompt_response"))
    moment.takes_context = moment.kind in ("prompt", "after")
    call = call_from(payload, moment.cwd)
    moment.delegates = call.tool == "invoke_agent"
    if moment.kind == "before":
        moment.call = call
        moment.own_folders = (str(own_folder(environment).resolve() / "tmp"),)
    elif moment.kind == "after":
        response = mapping(payload, "tool_response")
        text = text_of(mapping(response, "error").get("message") or response.get("llmContent"))
        moment.results = [completed(call, text, is_error=bool(response.get("error")))]
    return moment


def recent_results(moment: HookEvent) -> list[ToolCall]:
    return []


def encode(moment: HookEvent, reply: Reply) -> Record:
    encoded: Record = {"systemMessage": reply.notice} if reply.notice else {}
    if reply.deny or reply.hold:
        encoded |= {"decision": "deny", "reason": reply.deny or reply.hold}
    elif reply.context and (failed := [call for call in moment.results if call.is_error]):
        # The model gets no context beside a tool's own error, so the error is replaced by itself and the context.
        encoded |= {"decision": "deny", "reason": f"{failed[0].output}\n\n{reply.context}"}
    elif reply.context:
        encoded["hookSpecificOutput"] = {"hookEventName": moment.event, "additionalContext": reply.context}
    return encoded | ({"continue": False, "stopReason": reply.stop} if reply.stop else {})


def wiring(project: Path | None, environment: Mapping[str, str]) -> InstallPlan:
    handler = {"name": HOOK_NAME, "type": "command", "command": hook_command("gemini-cli")}
    seconds = {event: TURN_END_TIMEOUT if event == "AfterAgent" else CALL_TIMEOUT for event in _EVENTS}
    return InstallPlan(
        (project / ".gemini" if project else own_folder(environment)) / "settings.json",
        {event: handler | {"timeout": timeout * 1000} for event, timeout in seconds.items()},
        advice="Sessions that start from now on are watched" + ", in a folder that Gemini trusts" * bool(project) + ".",
    )


def own_folder(environment: Mapping[str, str]) -> Path:
    return Path(environment.get("GEMINI_CLI_HOME") or home_folder(environment)) / ".gemini"
