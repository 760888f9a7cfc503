"""When a live run's calls ended, by which its replies and its working time are laid to them."""

from bisect import bisect_left
from collections import deque

from loopwarden.bounded import BoundedDict

_MAX_KEPT = 2000
_DECIMALS = 3


class Timeline:
    def __init__(self) -> None:
        self._ends: deque[tuple[float, int]] = deque(maxlen=_MAX_KEPT)  # the highest number that had ended by then
        self._worked_at: BoundedDict[int, float] = BoundedDict(_MAX_KEPT)

    def note_end(self, number: int, time: float, worked: float) -> None:
        self._ends.append((time, max(number, self._ends[-1][1]) if self._ends else number))
        self._worked_at[number] = worked

    def call_after(self, time: float) -> int:
        """The number of the first call that a reply of this time made, or would have made."""
        ended_before = bisect_left(self._ends, (time, 0))
        return self._ends[ended_before - 1][1] + 1 if ended_before else 1

    def seconds_between(self, first: int, last: int) -> float | None:
        if first in self._worked_at and last in self._worked_at:
            return round(abs(self._worked_at[last] - self._worked_at[first]), _DECIMALS)
        return None
