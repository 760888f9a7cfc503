"""Codex CLI, as of 0.169."""

from collections.abc import Mapping
from pathlib import Path

from msgspec.structs import replace

from loopwarden.decoding.fields import Record, text_of
from loopwarden.decoding.results import completed
from loopwarden.engine.events import ToolCall
from loopwarden.hosts.hook_event import HookEvent, Kind, Reply, call_from, event_of
from loopwarden.hosts.install_plan import CALL_TIMEOUT, TURN_END_TIMEOUT, InstallPlan, hook_command
from loopwarden.places import home_folder
from loopwarden.transcripts import codex_tail

PROGRAM = "codex"

_EVENTS: dict[str, Kind] = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "PreToolUse": "before",
    "PostToolUse": "after",
    "Stop": "turn_end",
    "SessionEnd": "end",
}
_UNUSED = ("SubagentStart", "SubagentStop", "PreCompact", "PostCompact", "PermissionRequest")
_KINDS: dict[str, Kind | None] = {**dict.fromkeys(_UNUSED), **_EVENTS}
_TIMEOUTS = {"Stop": TURN_END_TIMEOUT, "SessionEnd": 3}

TRUST_ADVICE = (
    "Start `codex` in a terminal and trust loopwarden's hooks when it asks. Until then it skips them, silently."
)


def decode(payload: Record, environment: Mapping[str, str]) -> HookEvent | None:
    if not (moment := event_of(payload, _KINDS)):
        return None
    moment.text = text_of(payload.get("prompt") or payload.get("last_assistant_message"))
    moment.takes_context = moment.kind in ("prompt", "before", "after")
    call = call_from(payload, moment.cwd)
    if call.tool == "apply_patch":
        call = replace(call, input={"input": text_of(call.input.get("command"))})  # as the transcript has it
    if moment.kind == "before":
        moment.call = call
    elif moment.kind == "after":
        # The payload has no exit code, no folder, and only the last piece of a slow command's output.
        recorded = codex_tail.command_result(moment.transcript, call) if call.kind == "shell" else None
        moment.results = [recorded or completed(call, text_of(payload.get("tool_response")))]
        moment.knows_folder = recorded is not None
    return moment


def recent_results(moment: HookEvent) -> list[ToolCall]:
    """No hook follows a patch that failed, or one sent through the shell."""
    return codex_tail.recent_calls(moment.transcript, moment.cwd)


def encode(moment: HookEvent, reply: Reply) -> Record:
    """An unknown key voids the whole reply. No reply ends a turn midway, so the model is asked to."""
    notice = "\n".join(filter(None, (reply.notice, reply.stop)))
    context = reply.context or (reply.stop and f"{reply.stop}\nMake no more calls, and end the turn.")
    encoded: Record = {"systemMessage": notice} if notice else {}
    if reply.deny:
        decision = {"permissionDecision": "deny", "permissionDecisionReason": reply.deny}
        encoded["hookSpecificOutput"] = {"hookEventName": moment.event, **decision}
    elif context:
        encoded["hookSpecificOutput"] = {"hookEventName": moment.event, "additionalContext": context}
    return encoded | ({"decision": "block", "reason": reply.hold} if reply.hold else {})


def wiring(project: Path | None, environment: Mapping[str, str]) -> InstallPlan:
    """Any change to a handler revokes Codex's trust in it, so these stay constant."""
    handler = {"type": "command", "command": hook_command("codex")}
    hooks = {event: handler | {"timeout": _TIMEOUTS.get(event, CALL_TIMEOUT)} for event in _EVENTS}
    return InstallPlan(
        (project / ".codex" if project else own_folder(environment)) / "hooks.json", hooks, advice=TRUST_ADVICE
    )


def own_folder(environment: Mapping[str, str]) -> Path:
    return Path(environment.get("CODEX_HOME") or home_folder(environment) / ".codex")
