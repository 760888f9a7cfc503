"""The payloads and replies of Copilot CLI's hooks, as of 1.0.102. Its payloads name no event and no call."""

import msgspec
from msgspec.structs import replace

from loopwarden.decoding.fields import Record, mapping, string, text_of
from loopwarden.decoding.results import completed
from loopwarden.engine.events import ToolCall
from loopwarden.hosts.command_hooks import call_from, event_of, failure_of, hold_the_turn, with_plea_to_stop
from loopwarden.hosts.copilot_cli import stopping, tail
from loopwarden.hosts.copilot_cli.spec import TRANSCRIPT
from loopwarden.hosts.hook_event import HookEvent, Kind, PayloadError, Reply
from loopwarden.hosts.spec import Environment, Hooks
from loopwarden.redact import masked_id

EVENTS: dict[str, Kind] = {
    "sessionStart": "start",
    "userPromptSubmitted": "prompt",
    "preToolUse": "before",
    "postToolUse": "after",
    "postToolUseFailure": "after",
    "agentStop": "turn_end",
    "sessionEnd": "end",
}
# The first row whose keys a payload has names its event.
_SIGNS = (
    ({"toolName", "toolResult"}, "postToolUse"),
    ({"toolName", "error"}, "postToolUseFailure"),
    ({"toolName"}, "preToolUse"),
    ({"stopReason"}, "agentStop"),
    ({"prompt"}, "userPromptSubmitted"),
    ({"source"}, "sessionStart"),
    ({"reason"}, "sessionEnd"),
    ({"agentName"}, "subagentStart"),
)
# Of `permissionRequest`, and of VS Code, which loads the same files and sends payloads of its own.
_FOREIGN_KEYS = {"hookName", "hook_event_name", "hookEventName"}
_POLL_TOOL = "read_bash"


def decode(payload: Record, environment: Environment) -> HookEvent | None:
    if _FOREIGN_KEYS & payload.keys():
        return None
    event = event_of(_in_common_keys(payload, environment), EVENTS, unused=("subagentStart",))
    if event is None or (event.kind in ("start", "turn_end", "end") and "parentAgentId" in payload):
        return None
    event.takes_context = event.kind in ("prompt", "before", "after")
    if event.kind == "prompt":
        event.text = text_of(payload["prompt"])
    elif event.kind == "turn_end":
        event.text = tail.last_message(event.transcript, payload.get("timestamp"))
    elif event.kind in ("before", "after"):
        call = _call(payload, event)
        if stopping.is_stand_in(call):  # the call that it stands in for has been counted
            return None
        if event.kind == "before":
            event.call, event.own_folders = call, (str(tail.sessions_folder(environment).resolve()),)
        else:
            event.results = [_with_result(call, payload, event)]
    return event


def encode(event: HookEvent, reply: Reply) -> Record:
    if reply.stop and event.kind == "prompt":
        return _to_the_person(reply.notice) | {"handled": True, "responseContent": reply.stop}
    notice = "\n".join(filter(None, (reply.notice, reply.stop)))
    return _to_the_person(notice) | _to_the_model(event, reply)


def progress_line(message: str) -> Record:
    """The only words of a hook's that the person gets to see."""
    return {"type": "progress", "message": message}


def _in_common_keys(payload: Record, environment: Environment) -> Record:
    name = next((name for keys, name in _SIGNS if keys <= payload.keys()), None)
    session = string(payload.get("sessionId"))
    if name is None or session is None:
        raise PayloadError("it had no sessionId, or the keys of no known event")
    parent = string(payload.get("parentAgentId"))
    run = tail.run_above(parent, environment) if parent else session
    return {
        "hook_event_name": name,
        "session_id": run,
        "cwd": payload.get("cwd"),
        "agent_id": session if parent else None,
        "agent_type": payload.get("agentType"),
        "transcript_path": payload.get("transcriptPath") or str(tail.sessions_folder(environment) / run / TRANSCRIPT),
    }


def _call(payload: Record, event: HookEvent) -> ToolCall:
    """A poll gets an id, since its result can stand for the command that it waited for."""
    call = call_from({"tool_name": payload["toolName"], "tool_input": payload.get("toolArgs")}, event.cwd)
    if call.tool == _POLL_TOOL:
        return replace(call, id=masked_id(f"{event.agent}/{call.input.get('shellId')}"))
    return call


def _with_result(call: ToolCall, payload: Record, event: HookEvent) -> ToolCall:
    if event.name == "postToolUseFailure":
        return failure_of(call, payload)
    text = text_of(mapping(payload, "toolResult").get("textResultForLlm"))
    done = completed(call, text, is_error=False)
    if call.tool == _POLL_TOOL and done.exit_code is not None:
        return tail.joined_to_its_command(call, text, event.transcript)
    return done


def _to_the_model(event: HookEvent, reply: Reply) -> Record:
    is_of_shell = event.call is not None and event.call.tool == stopping.SHELL_TOOL
    if reply.deny and reply.stop and is_of_shell:
        return stopping.stand_in(reply.deny)
    if reply.deny:
        return {"permissionDecision": "deny", "permissionDecisionReason": reply.deny}
    if reply.is_approval and is_of_shell:
        return {"permissionDecision": "allow"} | _context(event, reply)
    return _context(event, reply) | hold_the_turn(reply.hold)


def _context(event: HookEvent, reply: Reply) -> Record:
    context = with_plea_to_stop(reply).context
    return {"additionalContext": context} if context and event.takes_context else {}


def _to_the_person(notice: str) -> Record:
    """Copilot CLI takes a line of progress out of the reply. With or without it, the reply is one JSON object."""
    if not notice:
        return {}
    return {"progress": msgspec.Raw(b"[\n%s\n]" % msgspec.json.encode(progress_line(notice)))}


HOOKS = Hooks(decode, encode, recent_refusals=tail.recent_refusals)
