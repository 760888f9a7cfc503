"""Pi, as of 1.10, through the extension in `assets/plugins`. A payload has the keys of a command hook's."""

from loopwarden.decoding.fields import Record, mappings, text_of
from loopwarden.decoding.results import completed
from loopwarden.engine.events import ToolCall
from loopwarden.hosts.command_hooks import call_from, event_of
from loopwarden.hosts.hook_event import HookEvent, Kind
from loopwarden.hosts.plugins import reply_to_plugin
from loopwarden.hosts.spec import Environment, Hooks

_EVENTS: dict[str, Kind] = {
    "session_start": "start",
    "input": "prompt",
    "session_tree": "prompt",
    "tool_call": "before",
    "tool_result": "after",
    "turn_end": "batch",  # Pi's turn is one reply with its calls
    "agent_before_settle": "turn_end",
    "session_shutdown": "end",
}


def decode(payload: Record, environment: Environment) -> HookEvent | None:
    event = event_of(payload, _EVENTS)
    if event is None:
        return None
    event.text = text_of(payload.get("text"))
    event.is_automatic = payload.get("source") == "extension"
    event.rewinds = event.name == "session_tree"
    event.takes_context = event.kind in ("prompt", "after", "batch") and not event.rewinds
    event.marks_batches = True
    event.is_attended = {"tui": True, "print": False, "json": False}.get(str(payload.get("mode")))
    if event.kind == "before":
        event.call = call_from(payload, event.cwd)
    elif event.kind == "after":
        event.results = [_with_result(payload, event.cwd)]
    elif event.kind == "batch":
        event.results = [_with_result(entry, event.cwd) for entry in mappings(payload.get("never_ran"))]
    return event


def _with_result(about: Record, cwd: str | None) -> ToolCall:
    return completed(call_from(about, cwd), text_of(about.get("content")), is_error=about.get("is_error") is True)


HOOKS = Hooks(decode, reply_to_plugin)
