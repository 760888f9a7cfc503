"""Tell a file's format from its content, and read it."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from operator import attrgetter
from pathlib import Path

from loopwarden.decoding.fields import Record
from loopwarden.decoding.format import Database, Format, log_of
from loopwarden.decoding.logs import Log, LogFormat
from loopwarden.decoding.packing import PACKED_ENDINGS
from loopwarden.decoding.recording import Recording
from loopwarden.decoding.source import Source, UnreadableError
from loopwarden.engine.events import Event
from loopwarden.hosts import readable_hosts
from loopwarden.transcripts import atif, events, mini_swe_agent, openhands, openhands_sdk, swe_agent
from loopwarden.transcripts.strangers import shows_tool_calls

RECORDS_TO_TELL = 500
TRANSCRIPT_ENDINGS = (".jsonl", ".ndjson", ".json", ".traj", *PACKED_ENDINGS)

_LISTED = (
    events.FORMAT,  # first, since an event may have any further keys, also those that mark another format
    atif.FORMAT,
    *(format for host in readable_hosts() for format in host.transcripts.formats),
    swe_agent.FORMAT,
    mini_swe_agent.FORMAT,
    openhands.FORMAT,
    openhands_sdk.FORMAT,
)
# Formats are tried in this order: the surer sign first, and with equal signs as they are listed.
_FORMATS = sorted(_LISTED, key=attrgetter("known_by"))
_STEPWISE = [format for format in _FORMATS if format.stepwise]
_DATABASES = [database for host in readable_hosts() for database in host.transcripts.databases]

_Head = list[tuple[int | None, Record]]  # the records that were read to tell the format, each with its line


class NotATranscriptError(UnreadableError):
    """The file is sound, but of no format that we read."""


def stepwise_format(record: Record) -> Format | None:
    return _format_of(record, _STEPWISE)


def log_format_named(name: str) -> LogFormat:
    return next(format.log for format in _FORMATS if format.log and format.name == name)


def read_file(path: Path, start: Callable[[str], Recording]) -> int:
    """Do as `read_source` does, and return the number of damaged lines."""
    source = Source(path)
    read_source(source, start)
    return source.damaged_lines


def read_source(source: Source, start: Callable[[str], Recording], changed_since: float = 0) -> Log | None:
    """Fill one recording from `start(format)` for each run in the file. Returns the log, if the file is one.

    Of a database, only the runs that have changed since that time are read.
    """
    try:
        if database := _database_of(source.path):
            source.neighbours.has_file(log_of(source.path))  # SQLite will read it, so it has to be noted
            database.read(source.path, partial(start, database.name), changed_since)
            return None
        return _read_records(source, start)
    except OSError as error:
        raise UnreadableError((error.strerror or str(error)).lower()) from error


def whole_runs(path: Path, changed_since: float = 0) -> list[tuple[Recording, list[Event]]]:
    """Each run in the file with its events, all in memory. Its parts are left to be followed by themselves."""
    runs: list[tuple[Recording, list[Event]]] = []

    def start(format: str) -> Recording:
        seen: list[Event] = []
        runs.append((Recording(format, seen.append), seen))
        return runs[-1][0]

    read_source(Source(path, with_parts=False), start, changed_since)
    return runs


def _database_of(path: Path) -> Database | None:
    if not path.is_file():  # looking into a pipe would use up its first bytes
        return None
    with path.open("rb") as file:
        start = file.read(max(len(database.magic) for database in _DATABASES))
    fitting = [database for database in _DATABASES if start.startswith(database.magic)]
    claiming = [database for database in fitting if database.claims and database.claims(path)]
    unspecific = [database for database in fitting if database.claims is None]
    return next(iter(claiming + unspecific), None)


def _read_records(source: Source, start: Callable[[str], Recording]) -> Log | None:
    head: _Head = []
    records = source.records()
    for record in records:
        head.append((source.line, record))
        if format := _format_of(record, _FORMATS):
            return _read_as(format, chain(_replayed(head, source), records), start, source)
        if len(head) > RECORDS_TO_TELL:
            break
    raise _why_no_run(source, head)


def _read_as(
    format: Format, records: Iterator[Record], start: Callable[[str], Recording], source: Source
) -> Log | None:
    """A file whose calls the reader cannot see is another agent's. It must not pass for a run without loops."""
    runs: list[Recording] = []
    before_any_call: list[Record] = []

    def start_run() -> Recording:
        runs.append(start(format.name))
        return runs[-1]

    def keeping_the_first() -> Iterator[Record]:
        for record in records:
            before_any_call.append(record)
            yield record
            if any(run.calls for run in runs):
                before_any_call.clear()
                break
            if len(before_any_call) == RECORDS_TO_TELL:
                break
        source.decode_only(format.log and format.log.fields)

    log = format.read(chain(keeping_the_first(), records), start_run, source)
    is_left_unexplained = not (source.damaged_lines or any(run.calls for run in runs))
    may_have_any_keys = format is events.FORMAT
    if is_left_unexplained and not may_have_any_keys and shows_tool_calls(before_any_call):
        raise NotATranscriptError(f"it looks like {format.name}, but has its tool calls in another agent's shape")
    return log


def _format_of(record: Record, formats: list[Format]) -> Format | None:
    if _is_mistyped_event(record):
        return None
    return next((format for format in formats if format.recognises(record)), None)


def _is_mistyped_event(record: Record) -> bool:
    """An event of a wrong type, such as "summary", must not hand the whole file to a format that has that type."""
    if "type" not in record:
        return False
    return events.resembles(record) and not events.recognises(record)


def _replayed(head: _Head, source: Source) -> Iterator[Record]:
    """The head's records, each with the source back at its line."""
    for line, record in head:
        source.line = line
        yield record


def _why_no_run(source: Source, head: _Head) -> UnreadableError:
    if head:
        return NotATranscriptError(_why_unknown(head))
    if source.too_deep:
        return UnreadableError("its JSON is nested too deeply")
    if source.damaged_lines:
        return UnreadableError("no line holds a whole JSON record: the file is not a transcript, or is cut off")
    return NotATranscriptError("the file is empty")


def _why_unknown(head: _Head) -> str:
    names = ", ".join(dict.fromkeys(format.name for format in _FORMATS))
    cause = f"JSON, but not in a known transcript format ({names})"
    for line, record in head:
        if events.resembles(record):
            which = f"line {line}" if line else "a record"
            return f"{cause}. If {which} is meant as an event: {'; '.join(events.mistakes_in(record))}"
    return cause
