"""Read a run from files that are only ever appended to, from their start or from where an earlier reading ended."""

import heapq
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from loopwarden.decoding.fields import Record, time_of
from loopwarden.decoding.recording import Recording
from loopwarden.decoding.source import CannotReadOnError, Progress, Source

AddRecord = Callable[[Record], None]

_MAIN = ""  # stands for the transcript itself, among the paths of its parts
_MAX_CALL_LINES = 2000  # more than can be waiting


class LogFormat(NamedTuple):
    name: str
    stepwise: Callable[[Recording], AddRecord]
    parts_of: Callable[[Source], list[Path]]
    fields: type | None  # a `TypedDict` of all that its reader looks at; the rest is not decoded


class Place(Struct, frozen=True):
    """Where the reading of one file has ended."""

    progress: Progress
    time: float  # the latest of its records, if the run has parts
    waiting: dict[int, int]  # the line of each call that has no result yet, by the call's number


@dataclass(slots=True)
class _File:
    source: Source
    records: Iterator[Record]
    time: float = 0
    call_lines: dict[int, int] = field(default_factory=dict)  # by the number of each call

    def keep_only_waiting(self, run: Recording) -> None:
        numbers = {call.number for call in run.waiting}
        self.call_lines = {number: line for number, line in self.call_lines.items() if number in numbers}


class LogFiles:
    """A transcript and its parts, whose records join it by their times."""

    def __init__(self, format: LogFormat, source: Source, records: Iterator[Record]) -> None:
        """`records` are the transcript's own. Some may have been looked at already, to tell its format."""
        self._fields = format.fields
        self._files = {_MAIN: _File(source, records)}
        for path in format.parts_of(source):
            part = source.part(path)
            part.decode_only(format.fields)
            self._files[str(path)] = _File(part, part.records_as_part())
        self._read_up_to = (0.0, 0)  # the time of the record that was merged last, and the position of its file

    def skip_to(self, places: dict[str, Place]) -> list[Record]:
        """Pass over what has been read before. Returns the records that made the calls which are still waiting."""
        has_its_first_part = len(places) == 1 and len(self._files) > 1  # so no times have been noted
        if has_its_first_part or not places.keys() <= self._files.keys():
            raise CannotReadOnError("the run has other parts")
        made_calls: list[Record] = []
        for position, (name, file) in enumerate(self._files.items()):
            if place := places.get(name):
                file.source.decode_only(self._fields)
                made_calls += file.source.skip_to(place.progress, place.waiting.values())
                file.records = file.source.records()
                file.time, file.call_lines = place.time, dict(place.waiting)
                self._read_up_to = max(self._read_up_to, (place.time, position))
        return made_calls

    def read(self, run: Recording, add: AddRecord) -> "Log":
        main, *parts = self._files.values()
        entries = self._merged() if parts else ((main, main.source.line, record) for record in main.records)
        for file, line, record in entries:
            calls_before = run.calls
            add(record)
            if run.calls > calls_before and line:
                file.call_lines.update(dict.fromkeys(range(calls_before + 1, run.calls + 1), line))
                if len(file.call_lines) > _MAX_CALL_LINES:
                    file.keep_only_waiting(run)
        for part in parts:
            main.source.add_damage_of(part.source)
        return Log(run, add, self._places(run))

    def _merged(self) -> Iterator[tuple[_File, int | None, Record]]:
        """Each file keeps its own order, and a record without a time stays behind the one before it."""

        def timed(position: int, file: _File) -> Iterator[tuple[tuple[float, int], _File, int | None, Record]]:
            for record in file.records:
                file.time = max(file.time, time_of(record.get("timestamp")) or 0)
                yield (file.time, position), file, file.source.line, record

        files = (timed(position, file) for position, file in enumerate(self._files.values()))
        for order, file, line, record in heapq.merge(*files, key=itemgetter(0)):
            if order < self._read_up_to:
                raise CannotReadOnError("a new record belongs among the old ones")
            yield file, line, record

    def _places(self, run: Recording) -> dict[str, Place] | None:
        places = {}
        for name, file in self._files.items():
            if file.source.progress is None:
                return None
            file.keep_only_waiting(run)
            places[name] = Place(file.source.progress, file.time, file.call_lines)
        return places


class Log(NamedTuple):
    """A run that has been read to the end of its files, and its reader, which could take more."""

    run: Recording
    add: AddRecord
    places: dict[str, Place] | None  # None unless each file's source has noted its progress
