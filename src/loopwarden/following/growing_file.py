"""One transcript that is still being written."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from loopwarden.decoding.fields import Record
from loopwarden.decoding.lines import MAX_RECORD_BYTES
from loopwarden.decoding.logs import AddRecord
from loopwarden.decoding.recording import Recording
from loopwarden.decoding.source import Source, UnreadableError
from loopwarden.engine.events import Event, ToolCall
from loopwarden.transcripts.formats import RECORDS_TO_TELL, stepwise_format, whole_runs

_SAMPLE = 256  # bytes by which a file is known to be the one that was read
_BYTES_TO_TELL = 2**20  # within which a format that can be read on has to show


class Arrival(NamedTuple):
    run: Recording
    event: Event
    old: bool  # it was there before we began to look


class GrowingFile:
    """JSON Lines are read on from where we stopped. Other formats are rewritten in place, and so are read again."""

    def __init__(self, path: Path, old_size: int, since: float) -> None:
        self.path = path
        self.generation = 0  # goes up when the file starts afresh
        self._since = since
        self._old_size = old_size
        self._start_over()

    def _start_over(self) -> None:
        self._offset = 0
        self._head = self._tail = b""
        self._before_format: list[Record] = []  # the records that came before the format was known
        self._add: AddRecord | None = None
        self._arrivals: list[Arrival] = []
        self._events_seen: dict[str | int, int] = {}  # by run, in a format that is read again

    def arrivals(self) -> Iterator[Arrival]:
        with suppress(OSError, UnreadableError, ValueError):
            if not self._is_known_document():
                yield from self._read_on()
            if self._add is None:
                yield from self._read_again()

    def _is_known_document(self) -> bool:
        """Its first bytes may change with each writing, but the ids of its runs tell what has been seen."""
        return bool(self._events_seen) and all(isinstance(key, str) for key in self._events_seen) and not self._add

    def _read_on(self) -> Iterator[Arrival]:
        with self.path.open("rb") as file:
            head = file.read(_SAMPLE)
            if not self._is_as_read(file, head):
                self._old_size = self._size_if_rewound(file, head)
                self.generation += 1
                self._start_over()
            file.seek(self._offset)
            while self._may_be_stepwise():
                line = file.readline(MAX_RECORD_BYTES)
                if not line.endswith(b"\n"):
                    return
                self._offset += len(line)
                self._head, self._tail = head[: self._offset], line[-_SAMPLE:]
                for record in Source(self.path).records_in(line):
                    self._take(record)
                yield from self._arrivals
                self._arrivals = []

    def _is_as_read(self, file: BinaryIO, head: bytes) -> bool:
        file.seek(self._offset - len(self._tail))
        return head.startswith(self._head) and file.read(len(self._tail)) == self._tail

    def _size_if_rewound(self, file: BinaryIO, head: bytes) -> int:
        """All that is left of a file that was cut back is old. Of one that was replaced nothing is."""
        size = file.seek(0, os.SEEK_END)
        has_same_start = bool(self._head) and head.startswith(self._head)
        if has_same_start and size < self._offset:
            return size
        return 0

    def _may_be_stepwise(self) -> bool:
        if self._add:
            return True
        return len(self._before_format) < RECORDS_TO_TELL and self._offset < _BYTES_TO_TELL

    def _take(self, record: Record) -> None:
        if self._add:
            self._add(record)
            return
        self._before_format.append(record)
        format = stepwise_format(record)
        if format and format.stepwise:
            run = Recording(format.name, lambda event: self._note_arrival(run, event))
            self._add = format.stepwise(run)
            for waiting in self._before_format:
                self._add(waiting)

    def _note_arrival(self, run: Recording, event: Event) -> None:
        self._arrivals.append(Arrival(run, event, old=self._offset <= self._old_size))

    def _read_again(self) -> Iterator[Arrival]:
        for index, (run, events) in enumerate(whole_runs(self.path, self._since)):
            while events and _may_yet_finish(events[-1]):
                events.pop()
            key = run.id or index
            may_have_history = key not in self._events_seen and self._old_size > 0
            seen = self._events_seen.get(key, 0)
            self._events_seen[key] = max(len(events), seen)
            for event in events[seen:]:
                yield Arrival(run, event, old=may_have_history and self._is_early(event))

    def _is_early(self, event: Event) -> bool:
        return (event.time or 0) < self._since


def _may_yet_finish(event: Event) -> bool:
    """A reader takes a call that has no result for cancelled."""
    return isinstance(event, ToolCall) and event.ending == "cancelled"
