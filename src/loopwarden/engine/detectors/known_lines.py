"""How often an agent has been shown each line of a file."""

import posixpath
from array import array
from collections import Counter

from loopwarden.digests import checksum
from loopwarden.engine.observations import SeenCall

_MAX_LINES = 8000
_MAX_UNCOUNTED = 50  # looks
_SHORTEST_READ = 3  # lines; fewer may be equal by chance
_LONG_READ = 10  # lines; among so many, a single new one is a range that has slipped, and no news
_CHECKSUM_BITS = 32


class KnownLines:
    """The first look at a file is always news, so lines are not counted until some file is looked at again."""

    def __init__(self) -> None:
        self._times: Counter[int] = Counter()  # by a number made of the checksums of the file and of the line
        self._files: set[int] = set()
        self._uncounted: list[tuple[int, SeenCall]] = []

    def see(self, call: SeenCall) -> int:
        """Note the lines that a call showed, and say how often the agent has now seen three quarters of them."""
        if not call.path or call.role not in ("read", "search"):
            return 1
        file = checksum(posixpath.normpath(posixpath.join(call.folder or "", call.path)))
        if file not in self._files and len(self._uncounted) < _MAX_UNCOUNTED:
            self._files.add(file)
            self._uncounted.append((file, call))
            return 1
        for look in self._uncounted:
            self._count(*look)
        self._uncounted.clear()
        lines = self._count(file, call)
        times_seen = sorted(map(self._times.__getitem__, lines))
        new_lines_for_news = 2 if len(lines) >= _LONG_READ else 1
        if not lines or times_seen.count(1) >= new_lines_for_news:
            return 1
        return times_seen[len(lines) // 4]

    def clear(self) -> None:
        self._times.clear()
        self._files.clear()
        self._uncounted.clear()

    def _count(self, file: int, look: SeenCall) -> list[int]:
        file_part = file << _CHECKSUM_BITS
        lines = [file_part | line for line in array("I", look.lines)]
        if len(lines) < _SHORTEST_READ:
            return []
        if len(self._times) > _MAX_LINES:
            self._times.clear()  # all at once, since a read is judged by all of its lines together
            self._files.clear()
        self._times.update(lines)
        self._files.add(file)
        return lines
