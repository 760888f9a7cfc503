"""Claude Code 2.1.287 and later."""

import json
from collections.abc import Mapping
from pathlib import Path

from msgspec.structs import replace

from loopwarden.decoding.fields import Record, mapping, mappings, string, text_of
from loopwarden.decoding.results import completed
from loopwarden.engine.events import ToolCall
from loopwarden.hosts import foreign
from loopwarden.hosts.hook_event import HookEvent, Kind, Reply, call_from, event_of
from loopwarden.hosts.install_plan import CALL_TIMEOUT, TURN_END_TIMEOUT, InstallPlan, client_words, hook_command
from loopwarden.places import ASSETS, home_folder

PROGRAM = "claude"
OLDEST = (2, 1, 287)

_EVENTS: dict[str, Kind] = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "PreToolUse": "before",
    "PostToolUse": "after",
    "PostToolUseFailure": "after",
    "PostToolBatch": "batch",
    "Stop": "turn_end",
    "SessionEnd": "end",
}
_UNUSED = """SubagentStart SubagentStop PreCompact PostCompact CwdChanged PermissionRequest PermissionDenied
    Notification"""
_KINDS: dict[str, Kind | None] = {**dict.fromkeys(_UNUSED.split()), **_EVENTS}

_PLUGIN = ASSETS / "claude-code"
_SHARED_FILES = (".claude-plugin/plugin.json", "hooks/register.tsx", "skills/stages/SKILL.md")


def decode(payload: Record, environment: Mapping[str, str]) -> HookEvent | None:
    if sender := foreign.sender_of(payload, environment):
        foreign.note_ignored(sender, environment)
        return None
    if not (moment := event_of(payload, _KINDS)):
        return None
    moment.text = text_of(payload.get("prompt") or payload.get("last_assistant_message"))
    moment.takes_context = moment.kind in ("prompt", "after", "batch")
    moment.marks_batches = environment.get("CLAUDE_CODE_SESSION_ID") == moment.run
    if moment.kind == "before":
        moment.call = call_from(payload, moment.cwd)
        own = own_folder(environment).resolve()
        moment.own_folders = (str(own / "plans"), str(own / "projects"))
    elif moment.kind == "after":
        moment.results = [_result(payload, call_from(payload, moment.cwd))]
    elif moment.kind == "batch":
        moment.results = [_never_ran(told, moment.cwd) for told in mappings(payload.get("tool_calls"))]
    return moment


def recent_results(moment: HookEvent) -> list[ToolCall]:
    return []


def encode(moment: HookEvent, reply: Reply) -> Record:
    """A stop is ignored on PostToolUseFailure; it stays due, and the batch's end delivers it."""
    event = moment.event
    encoded: Record = {"systemMessage": reply.notice} if reply.notice else {}
    if reply.deny:
        decision = {"permissionDecision": "deny", "permissionDecisionReason": reply.deny}
        encoded["hookSpecificOutput"] = {"hookEventName": event, **decision}
    elif reply.context:
        encoded["hookSpecificOutput"] = {"hookEventName": event, "additionalContext": reply.context}
    if reply.stop:
        encoded |= {"continue": False, "stopReason": reply.stop}
    elif reply.hold:
        encoded |= {"decision": "block", "reason": reply.hold}
    return encoded


def wiring(project: Path | None, environment: Mapping[str, str]) -> InstallPlan:
    """Plain hooks do the watching. The mod only draws, and loads from the skills folder where mods are available."""
    folder = project / ".claude" if project else own_folder(environment)
    handler = {"type": "command", "command": hook_command("claude-code")}
    hooks = {event: handler | {"timeout": TURN_END_TIMEOUT if event == "Stop" else CALL_TIMEOUT} for event in _EVENTS}
    files = {name: (_PLUGIN / name).read_text("utf-8") for name in _SHARED_FILES}
    files["hooks/hooks.json"] = json.dumps({"modules": ["./register.tsx"]})
    files["hooks/client.json"] = json.dumps(client_words())
    return InstallPlan(
        folder / ("settings.local.json" if project else "settings.json"),  # the command names this machine's paths
        hooks,
        {folder / "skills" / "loopwarden" / name: text for name, text in files.items()},
        "Conversations that start from now on are watched.",
    )


def own_folder(environment: Mapping[str, str]) -> Path:
    return Path(environment.get("CLAUDE_CONFIG_DIR") or home_folder(environment) / ".claude")


def _result(payload: Record, call: ToolCall) -> ToolCall:
    if payload["hook_event_name"] == "PostToolUseFailure":
        failed = completed(call, text_of(payload.get("error")), is_error=True)
        return replace(failed, ending="cancelled") if payload.get("is_interrupt") is True else failed
    response = payload.get("tool_response")
    details = mapping(response)
    done = completed(call, _as_the_model_reads(response, call), is_error=False)
    if details.get("backgroundTaskId") or details.get("isAsync"):
        return replace(done, ending="running")
    return replace(done, ending="cancelled") if details.get("interrupted") is True else done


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
    if status := string(mapping(response, "task").get("status") or response.get("status")):
        return (
            f"<status>{status}</status>\n{text_of(mapping(response, 'task').get('output') or response.get('stdout'))}"
        )
    return json.dumps({key: value for key, value in response.items() if "uration" not in key}, ensure_ascii=False)


def _never_ran(told: Record, cwd: str | None) -> ToolCall:
    """Of a batch only the calls count that had no result of their own, and those were invalid or refused."""
    text = text_of(told.get("tool_response"))
    call = completed(call_from(told, cwd), text, is_error=True)
    failed = call.ending != "finished" or call.exit_code or "<tool_use_error>" in text[:100]
    return call if failed else replace(call, is_error=None)
