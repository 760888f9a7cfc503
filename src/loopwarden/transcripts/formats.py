"""Tell a file's format from its content, and read it."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple, TypeVar

from loopwarden.decoding.fields import Record
from loopwarden.decoding.recording import Recording, StartRun
from loopwarden.decoding.source import Source, UnreadableError
from loopwarden.engine.events import Event
from loopwarden.transcripts import (
    atif,
    claude_code,
    codex,
    codex_exec,
    events,
    gemini_cli,
    mini_swe_agent,
    opencode,
    openhands,
    openhands_sdk,
    swe_agent,
)

RECORDS_TO_TELL = 500
TRANSCRIPT_ENDINGS = (".jsonl", ".ndjson", ".json", ".traj", ".gz")


class NotATranscriptError(UnreadableError):
    """The file is sound, but of no format that we read."""


class _Format(NamedTuple):
    name: str
    recognises: Callable[[Record], bool]
    read: Callable[[Iterator[Record], StartRun, Source], None]


# `events` comes first, since an event may have any further keys, also those that mark another format.
_FORMATS = (
    _Format("events", events.recognises, events.read),
    _Format("claude-code", claude_code.recognises, claude_code.read),
    _Format("codex", codex.recognises, codex.read),
    _Format("codex", codex_exec.recognises, codex_exec.read),
    _Format("atif", atif.recognises, atif.read),
    _Format("opencode", opencode.recognises, opencode.read),
    _Format("gemini-cli", gemini_cli.recognises, gemini_cli.read),
    _Format("swe-agent", swe_agent.recognises, swe_agent.read),
    _Format("mini-swe-agent", mini_swe_agent.recognises, mini_swe_agent.read),
    _Format("openhands", openhands.recognises, openhands.read),
    _Format("openhands", openhands_sdk.recognises, openhands_sdk.read),
)


class Stepwise(NamedTuple):
    """A format that is only ever appended to, and so can be read one record at a time."""

    name: str
    recognises: Callable[[Record], bool]
    stepwise: Callable[[Recording], Callable[[Record], None]]


_STEPWISE = (
    Stepwise("events", events.recognises, lambda run: lambda record: events.add(record, run)),
    Stepwise("claude-code", claude_code.recognises, lambda run: claude_code.Reader(run).add),
    Stepwise("codex", codex.recognises, lambda run: codex.Reader(run).add),
)


_AnyFormat = TypeVar("_AnyFormat", _Format, Stepwise)


def stepwise_format(record: Record) -> Stepwise | None:
    return _format_of(record, _STEPWISE)


def read_file(path: Path, start: Callable[[str], Recording], changed_since: float = 0) -> int:
    """As `read_source`. Returns the number of damaged lines."""
    source = Source(path)
    read_source(source, start, changed_since)
    return source.damaged_lines


def read_source(source: Source, start: Callable[[str], Recording], changed_since: float = 0) -> None:
    """Fill one recording from `start(format)` for each run in the file.

    Of a database, only the runs that have changed since that time are read.
    """
    head: list[tuple[int | None, Record]] = []
    try:
        if _is_database(source.path):
            opencode.read_database(source.path, lambda: start("opencode"), changed_since)
            return
        records = source.records()
        for record in records:
            head.append((source.line, record))
            if format := _format_of(record, _FORMATS):
                format.read(chain(_replayed(head, source), records), partial(start, format.name), source)
                return
            if len(head) > RECORDS_TO_TELL:
                break
    except OSError as error:
        raise UnreadableError((error.strerror or str(error)).lower()) from error
    if head:
        raise NotATranscriptError(_why_unknown(head))
    if source.too_deep:
        raise UnreadableError("its JSON is nested too deeply")
    if source.damaged_lines:
        raise UnreadableError("no line holds a whole JSON record: the file is not a transcript, or is cut off")
    raise NotATranscriptError("the file is empty")


def whole_runs(path: Path, changed_since: float = 0) -> list[tuple[Recording, list[Event]]]:
    """Each run in the file with its events, all in memory."""
    runs: list[tuple[Recording, list[Event]]] = []

    def start(format: str) -> Recording:
        seen: list[Event] = []
        runs.append((Recording(format, seen.append), seen))
        return runs[-1][0]

    read_file(path, start, changed_since)
    return runs


def _format_of(record: Record, formats: tuple[_AnyFormat, ...]) -> _AnyFormat | None:
    # An event of a wrong type, such as "summary", must not hand the whole file to a format that has that type.
    if "type" in record and events.resembles(record) and not events.recognises(record):
        return None
    return next((format for format in formats if format.recognises(record)), None)


def _replayed(head: list[tuple[int | None, Record]], source: Source) -> Iterator[Record]:
    """The records that were read to tell the format, each with the source back at its line."""
    for line, record in head:
        source.line = line
        yield record


def _why_unknown(head: list[tuple[int | None, Record]]) -> str:
    names = ", ".join(dict.fromkeys(format.name for format in _FORMATS))
    cause = f"JSON, but not in a known transcript format ({names})"
    for line, record in head:
        if events.resembles(record):
            place = f"line {line}" if line else "a record"
            return f"{cause}. If {place} is meant as an event: {'; '.join(events.mistakes_in(record))}"
    return cause


def _is_database(path: Path) -> bool:
    if not path.is_file():  # looking into a pipe would use up its first bytes
        return False
    with path.open("rb") as file:
        return file.read(len(opencode.DATABASE_MAGIC)) == opencode.DATABASE_MAGIC
