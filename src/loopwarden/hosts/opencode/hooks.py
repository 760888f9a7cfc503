"""OpenCode, as of 1.18, through the plugin in `assets/plugins`. A payload is the arguments of one of its hooks."""

from msgspec.structs import replace

from loopwarden.decoding.fields import Record, integer, mapping, string, text_of
from loopwarden.decoding.results import completed
from loopwarden.engine.events import ToolCall
from loopwarden.hosts.command_hooks import call_from, event_of
from loopwarden.hosts.hook_event import HookEvent, Kind, PayloadError
from loopwarden.hosts.opencode.messages import typed_text
from loopwarden.hosts.plugins import reply_to_plugin
from loopwarden.hosts.spec import Environment, Hooks
from loopwarden.redact import masked_id

_EVENTS: dict[str, Kind] = {
    "event:session.created": "start",
    "chat.message": "prompt",
    "tool.execute.before": "before",
    "tool.execute.after": "after",
    "event:message.part.updated": "after",
    "event:session.idle": "turn_end",
}


def decode(payload: Record, environment: Environment) -> HookEvent | None:
    event = event_of(payload | _ids_in(payload), _EVENTS)
    if event is None:
        return None
    is_of_subagent = string(payload.get("parent")) is not None
    if is_of_subagent and event.kind == "turn_end":
        return None
    given, output = mapping(payload, "input"), mapping(payload, "output")
    event.text = typed_text(output.get("parts")) or text_of(payload.get("message"))
    event.takes_context = event.kind in ("prompt", "after")
    event.agent_type = string(given.get("agent"))
    if isinstance(headless := payload.get("headless"), bool):
        event.is_attended = not headless
    if event.kind == "before":
        event.call = _call(given, output.get("args"), event.cwd)
    elif part := mapping(payload, "event", "properties", "part"):
        failed = _failed_call(part, event.cwd)
        if failed is None:
            return None
        event.results = [failed]
    elif event.kind == "after":
        call, code = _call(given, given.get("args"), event.cwd), integer(mapping(output, "metadata").get("exit"))
        event.results = [completed(call, text_of(output.get("output")), exit_code=code, is_error=False)]
    return event


def _ids_in(payload: Record) -> Record:
    """The run and the agent, under the keys of a command hook. A subagent's run is the session at the top."""
    given, properties = mapping(payload, "input"), mapping(payload, "event", "properties")
    session = string(given.get("sessionID") or properties.get("sessionID"))
    if parent := string(payload.get("parent")):
        return {"session_id": parent, "agent_id": session}
    return {"session_id": session, "agent_id": None}


def _failed_call(part: Record, cwd: str | None) -> ToolCall | None:
    """A call that fails skips `tool.execute.after`, and shows only as an update of its part."""
    state = mapping(part, "state")
    if part.get("type") == "tool" and "status" not in state:
        raise PayloadError("its tool call had no status")
    if state.get("status") != "error":
        return None
    return completed(_call(part, state.get("input"), cwd), text_of(state.get("error")), is_error=True)


def _call(about: Record, arguments: object, cwd: str | None) -> ToolCall:
    call = call_from({"tool_name": about.get("tool"), "tool_input": arguments}, cwd)
    if not about.get("callID"):
        return call
    return replace(call, id=masked_id(f"{about.get('sessionID')}/{about['callID']}"))


HOOKS = Hooks(decode, reply_to_plugin)
