"""When a live run's calls ended, by which its replies are laid to them."""

from bisect import bisect_left
from collections import deque

from loopwarden.bounded import BoundedDict
from loopwarden.engine.events import MAIN_AGENT

_MAX_KEPT = 2000


class Timeline:
    def __init__(self) -> None:
        self._ends: deque[tuple[float, int]] = deque(maxlen=_MAX_KEPT)  # the highest number that had ended by then
        self._first_calls: BoundedDict[str, int] = BoundedDict(_MAX_KEPT)  # by agent

    def note_begin(self, number: int, agent: str) -> None:
        if agent not in self._first_calls:
            self._first_calls[agent] = number

    def note_end(self, number: int, time: float) -> None:
        self._ends.append((time, max(number, self._ends[-1][1]) if self._ends else number))

    def call_of(self, agent: str, time: float, next_number: int) -> int:
        """The number of the first call that the agent's reply of this time made, or would have made."""
        ended_before = bisect_left(self._ends, (time, 0))
        number = self._ends[ended_before - 1][1] + 1 if ended_before else 1
        if agent == MAIN_AGENT:
            return number
        return max(number, self._first_calls.get(agent, next_number))  # the call that started it has not ended
