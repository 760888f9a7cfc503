"""A failing command that is run again and again, however many lines each run prints."""

from collections import deque
from itertools import islice

from loopwarden.bounded import BoundedDict
from loopwarden.engine.failures.noise import normalise
from loopwarden.stems import has_any
from loopwarden.terminal.lines.subjects import clues_in

_MAX_ENDINGS = 50

# Each line that ends a failed run holds one of these, in small letters.
_ENDING_STEMS = (
    *("err", "fail", "no tests ran", "*not*", "exit status", ": ***", "build stopped", "elifecycle", " issue"),
    *("conflict", "rejected]", "panic: ", "node.js v"),
)


class RepeatedRuns:
    """Follows the lines with which tools end a failed run. One counts when its whole run brought nothing new."""

    def __init__(self, recent: deque[str], threshold: int, longest_run: int) -> None:
        self._recent = recent
        self._threshold = threshold
        self._longest_run = longest_run
        self._sightings: BoundedDict[str, deque[int]] = BoundedDict(_MAX_ENDINGS)

    def see(self, line: str, number: int) -> list[int]:
        """Returns the numbers of the latest lines, up to the threshold, that ended the same run as this one."""
        if not _may_tell_of_failure(line) or not clues_in(line).ends_a_run:
            return []
        sightings = self._sightings.pop(line, None)
        if sightings is None or not self._is_same_run(number - sightings[-1]):
            sightings = deque(maxlen=self._threshold)
        sightings.append(number)
        self._sightings[line] = sightings
        return list(sightings)

    def forget(self) -> None:
        self._sightings.clear()

    def _is_same_run(self, length: int) -> bool:
        if length > self._longest_run:
            return False
        latest = set(islice(reversed(self._recent), length))
        before = set(islice(reversed(self._recent), length, 2 * length))
        if any(clues_in(line).says_checks_passed for line in latest):
            return False
        news = [line for line in latest - before if not clues_in(line).is_narration]
        known = {normalise(line, holds_positions=True) for line in before - latest}
        return all(normalise(line, holds_positions=True) in known for line in news)


def _may_tell_of_failure(line: str) -> bool:
    """A quick look, since every line comes this way."""
    return has_any(line.lower(), _ENDING_STEMS)
