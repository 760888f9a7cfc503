"""One transcript that is still being written."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from loopwarden.decoding.fields import Record
from loopwarden.decoding.recording import Recording
from loopwarden.decoding.source import MAX_RECORD_BYTES, Source, UnreadableError
from loopwarden.engine.events import Event, ToolCall
from loopwarden.transcripts.formats import RECORDS_TO_TELL, stepwise_format, whole_runs

_SAMPLE = 256  # bytes by which a file is known to be the one that was read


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
        self._unplaced: list[Record] = []
        self._add: Callable[[Record], None] | None = None
        self._arrivals: list[Arrival] = []
        self._old = False
        self._counts: dict[str | int, int] = {}

    def arrivals(self) -> Iterator[Arrival]:
        with suppress(OSError, UnreadableError, ValueError):
            yield from self._read_on()
            if self._add is None:
                yield from self._read_again()

    def _read_on(self) -> Iterator[Arrival]:
        with self.path.open("rb") as file:
            head = file.read(_SAMPLE)
            file.seek(self._offset - len(self._tail))
            if not head.startswith(self._head) or file.read(len(self._tail)) != self._tail:
                rewound = bool(self._head) and head.startswith(self._head) and file.seek(0, os.SEEK_END) < self._offset
                self._old_size = file.tell() if rewound else 0
                self.generation += 1
                self._start_over()
            file.seek(self._offset)
            while self._add or len(self._unplaced) < RECORDS_TO_TELL:
                line = file.readline(MAX_RECORD_BYTES)
                if not line.endswith(b"\n") or not (self._add or self._offset < 2**20):
                    return
                self._offset += len(line)
                self._head, self._tail = head[: self._offset], line[-_SAMPLE:]
                self._old = self._offset <= self._old_size
                for record in Source(self.path).records_in(line):
                    self._take(record)
                yield from self._arrivals
                self._arrivals = []

    def _take(self, record: Record) -> None:
        if self._add:
            self._add(record)
            return
        self._unplaced.append(record)
        if format := stepwise_format(record):
            run = Recording(format.name, lambda event: self._arrivals.append(Arrival(run, event, self._old)))
            self._add = format.stepwise(run)
            for waiting in self._unplaced:
                self._add(waiting)

    def _read_again(self) -> Iterator[Arrival]:
        for index, (run, events) in enumerate(whole_runs(self.path, self._since)):
            while events and isinstance(events[-1], ToolCall) and events[-1].ending == "cancelled":
                events.pop()  # its result may be yet to come
            known = self._counts.get(run.id or index)
            self._counts[run.id or index] = max(len(events), known or 0)
            for event in events[known:]:
                was_there = known is None and self._old_size > 0 and (event.time or 0) < self._since
                yield Arrival(run, event, was_there)
