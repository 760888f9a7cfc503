"""How often an agent has been shown each line of a file."""

import posixpath
from array import array
from collections import Counter

from loopwarden.digests import checksum
from loopwarden.engine.observations import SeenCall

_MAX_LINES = 8000
_MAX_UNCOUNTED = 50  # files
_SHORTEST_READ = 3  # lines; fewer may be equal by chance
_LONG_READ = 10  # lines; among so many, a single new one is a range that has slipped, and no news
_CHECKSUM_BITS = 32


class KnownLines:
    """The first look at a file is always news, so its lines are not counted until the file is looked at again."""

    def __init__(self) -> None:
        self._times: Counter[int] = Counter()  # by a number made of the checksums of the file and of the line
        self._counted_files: set[int] = set()
        self._uncounted: dict[int, SeenCall] = {}  # by the checksum of the file
        self._most_uncounted = 0  # lines

    def see(self, call: SeenCall) -> int:
        """Note the lines that a call showed, and say how often the agent has now seen three quarters of them."""
        if not call.path or call.role not in ("read", "search"):
            return 1
        file = checksum(posixpath.normpath(posixpath.join(call.folder or "", call.path)))
        may_be_full = len(self._times) + self._most_uncounted > _MAX_LINES
        if may_be_full or len(self._uncounted) == _MAX_UNCOUNTED:
            self._count_all()
        elif first_look := self._uncounted.pop(file, None):
            self._count(file, _lines_of(first_look, file))
        elif file not in self._counted_files:
            self._uncounted[file] = call
            self._most_uncounted += call.most_lines
            return 1
        return self._times_seen(file, _lines_of(call, file))

    def clear(self) -> None:
        self._times.clear()
        self._counted_files.clear()
        self._uncounted.clear()
        self._most_uncounted = 0

    def _times_seen(self, file: int, lines: list[int]) -> int:
        if not lines:
            return 1
        if len(self._times) > _MAX_LINES:
            self.clear()  # all at once, since a read is judged by all of its lines together
        self._count(file, lines)
        times_seen = sorted(map(self._times.__getitem__, lines))
        new_lines_for_news = 2 if len(lines) >= _LONG_READ else 1
        if times_seen.count(1) >= new_lines_for_news:
            return 1
        return times_seen[len(lines) // 4]

    def _count_all(self) -> None:
        for file, look in self._uncounted.items():
            self._count(file, _lines_of(look, file))
        self._uncounted.clear()
        self._most_uncounted = 0

    def _count(self, file: int, lines: list[int]) -> None:
        self._times.update(lines)
        self._counted_files.add(file)


def _lines_of(look: SeenCall, file: int) -> list[int]:
    file_part = file << _CHECKSUM_BITS
    lines = [file_part | line for line in array("I", look.lines)]
    return lines if len(lines) >= _SHORTEST_READ else []
