"""Look things up at the ends of a Codex rollout that is still being written."""

from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from loopwarden.decoding.fields import Record, integer, mapping, text_of
from loopwarden.decoding.recording import Recording
from loopwarden.decoding.results import completed
from loopwarden.decoding.tails import last_lines, record_in
from loopwarden.engine.events import Event, ToolCall
from loopwarden.hosts.codex import rollout
from loopwarden.hosts.codex.spec import IS_ATTENDED
from loopwarden.redact import MASK, masked_id
from loopwarden.regexes import regex

_COMMAND_REACHES = (2**17, 2**22)  # bytes; the shorter is tried first
_RECENT_BYTES = 2**19
_RECENT_LINES = 60
_OPENING_BYTES = 2**12
_SOURCE = regex(rb'"source": ?"(\w+)"')


def command_result(transcript: str | None, call: ToolCall) -> ToolCall | None:
    """A shell's call with the result that the rollout has for it."""
    if call.kind != "shell":
        return None
    item = _completed_command(transcript, call.id or "")
    if item is None:
        return None
    call = replace(call, cwd=rollout.folder_of(item, call.cwd))
    return completed(call, text_of(item.get("aggregated_output")), exit_code=integer(item.get("exit_code")))


def recent_calls(transcript: str | None, cwd: str | None) -> list[ToolCall]:
    """The latest calls that have their result."""
    events: list[Event] = []
    reader = rollout.Reader(Recording(rollout.FORMAT.name, events.append), cwd)
    for line in last_lines(transcript, _RECENT_BYTES)[-_RECENT_LINES:]:
        reader.add(record_in(line))
    return [event for event in events if isinstance(event, ToolCall)]


def is_attended(transcript: str | None) -> bool | None:
    """The rollout's first line says what started it. That line is long, since it holds the instructions too."""
    with suppress(OSError, ValueError):
        if transcript and Path(transcript).is_file():
            with Path(transcript).open("rb") as file:
                source = _SOURCE.search(file.read(_OPENING_BYTES))
            return IS_ATTENDED.get(source[1].decode()) if source else None
    return None


def _completed_command(transcript: str | None, id: str) -> Record | None:
    # Only lines with this are decoded. A masked id stands nowhere in the file.
    needle = b'"CommandExecution"' if id.startswith(MASK) else f'"{id}"'.encode()
    for reach in _COMMAND_REACHES:
        for line in reversed(last_lines(transcript, reach)):
            if needle not in line:
                continue
            item = mapping(record_in(line), "payload", "item")
            if item.get("type") == "CommandExecution" and masked_id(str(item.get("id"))) == id:
                return item
    return None
