"""Read what a live run has spent, from where the last reading ended."""

import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from stat import S_ISREG

from msgspec import Struct

from loopwarden.decoding.fields import Record
from loopwarden.decoding.lines import MAX_RECORD_BYTES
from loopwarden.decoding.recording import Spend
from loopwarden.decoding.source import Source

_LONG_READ = 2**20  # bytes

Usage = tuple[object, Spend]  # the key is equal for two reports of one reply


class Bookmark(Struct, frozen=True, array_like=True):
    position: int = 0
    note: str = ""  # what the host's reader has to remember of all before it


class Reading:
    """One look at a run's files. It moves their bookmarks as it goes."""

    def __init__(
        self,
        *,
        run: str,
        transcript: str | None,
        bookmarks: Mapping[str, Bookmark],
        environment: Mapping[str, str],
        seconds: float,
        before_long_read: Callable[[], None],
    ) -> None:
        self.run = run
        self.transcript = transcript  # the one that the hook names
        self.bookmarks = dict(bookmarks)  # by path
        self.environment = environment
        self._deadline = time.monotonic() + seconds
        self._before_long_read = before_long_read

    def bookmark(self, path: str) -> Bookmark:
        return self.bookmarks.setdefault(path, Bookmark())

    def new_records(self, path: str, needles: tuple[bytes, ...]) -> Iterator[Record]:
        """The records in the file's new, whole lines. Only lines with one of the needles are decoded."""
        with suppress(OSError, ValueError):  # hosts name a transcript before they write it
            start, status = self.bookmark(path).position, os.stat(path)  # noqa: PTH116 - every hook pays for it
            if S_ISREG(status.st_mode) and status.st_size != start:
                if status.st_size < start:  # it has been written anew
                    start = 0
                if status.st_size - start > _LONG_READ:
                    self._before_long_read()
                yield from self._records_from(start, Path(path), needles)

    def remember(self, path: str, note: str) -> None:
        self.bookmarks[path] = Bookmark(self.bookmark(path).position, note)

    def _records_from(self, position: int, path: Path, needles: tuple[bytes, ...]) -> Iterator[Record]:
        source = Source(path)
        with path.open("rb") as file:
            file.seek(position)
            while time.monotonic() < self._deadline:
                line = file.readline(MAX_RECORD_BYTES)
                is_unfinished = not line.endswith(b"\n") and len(line) < MAX_RECORD_BYTES
                if is_unfinished:
                    break
                position += len(line)
                if any(needle in line for needle in needles):
                    yield from source.records_in(line)
        self.bookmarks[str(path)] = Bookmark(position, self.bookmark(str(path)).note)


Meter = Callable[[Reading], Iterator[Usage]]
