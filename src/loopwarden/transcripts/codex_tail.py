"""Look things up at the end of a Codex rollout that is still being written."""

import os
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from loopwarden.decoding.fields import embedded_object, integer, mapping, text_of
from loopwarden.decoding.recording import Recording
from loopwarden.decoding.results import completed
from loopwarden.engine.events import Event, ToolCall
from loopwarden.redact import MASK, masked_id
from loopwarden.transcripts import codex

_NEAR, _FAR = 2**17, 2**22  # bytes


def command_result(transcript: str | None, call: ToolCall) -> ToolCall | None:
    id = call.id or ""
    needle = b'"CommandExecution"' if id.startswith(MASK) else f'"{id}"'.encode()
    for reach in (_NEAR, _FAR):
        for line in reversed(_last_lines(transcript, reach)):
            item = mapping(_record(line), "payload", "item") if needle in line else {}
            if item.get("type") == "CommandExecution" and masked_id(str(item.get("id"))) == id:
                call = replace(call, cwd=codex.folder_of(item) or call.cwd)
                return completed(call, text_of(item.get("aggregated_output")), exit_code=integer(item.get("exit_code")))
    return None


def recent_calls(transcript: str | None, cwd: str | None) -> list[ToolCall]:
    """Those that have their result."""
    events: list[Event] = []
    reader = codex.Reader(Recording("codex", events.append), cwd)
    for line in _last_lines(transcript, 4 * _NEAR)[-60:]:
        reader.add(_record(line))
    return [event for event in events if isinstance(event, ToolCall)]


def _record(line: bytes) -> dict[str, object]:
    return embedded_object(line.decode("utf-8", "replace"))


def _last_lines(transcript: str | None, reach: int) -> list[bytes]:
    with suppress(OSError, ValueError):
        if transcript and Path(transcript).is_file():
            with Path(transcript).open("rb") as file:
                file.seek(max(file.seek(0, os.SEEK_END) - reach, 0))
                return file.read(reach).split(b"\n")
    return []
