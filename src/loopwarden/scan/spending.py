"""What some calls of a run cost in time, tokens and money."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from operator import attrgetter

from loopwarden.decoding.recording import Spend
from loopwarden.engine.events import Event, Prompt, ToolCall
from loopwarden.pricing import dollars_in, tokens_in
from loopwarden.scan.results import Spent

_first_call = attrgetter("first_call")
_DECIMALS = 3


class Spending:
    def __init__(self) -> None:
        self.latest: float | None = None  # the time of the latest event
        self._worked = 0.0  # seconds so far, without the waits for the person
        self._worked_at: dict[int, float] = {}
        self._spends: list[Spend] = []

    def see(self, event: Event) -> None:
        if not event.time:
            return
        ends_wait_for_person = isinstance(event, Prompt) and not event.automatic
        if self.latest and not ends_wait_for_person:
            self._worked += max(event.time - self.latest, 0)
        self.latest = max(event.time, self.latest or 0)
        if isinstance(event, ToolCall) and event.number:
            self._worked_at[event.number] = self._worked

    def take_spends(self, spends: Sequence[Spend]) -> None:
        self._spends = sorted(spends, key=_first_call)

    def of_stretch(self, first: int, last: int, agent: str | None) -> Spent:
        """All from one call to another, by this agent or, with None, by any."""
        start, end = (bisect_left(self._spends, number, key=_first_call) for number in (first, last + 1))
        spends = [spend for spend in self._spends[start:end] if agent in (None, spend.agent)]
        seconds = self._seconds_between(first, last)
        return Spent(last - first + 1, seconds, tokens_in(spends), dollars_in(spends, self.latest))

    def of_calls(self, calls: Sequence[int]) -> Spent:
        """These calls alone: the replies that made them, and the time since the call before each."""
        replies = {bisect_right(self._spends, number, key=_first_call) - 1 for number in calls}
        spends = [self._spends[index] for index in replies if index >= 0]
        times = [seconds for number in calls if (seconds := self._seconds_between(number - 1, number)) is not None]
        seconds = round(sum(times), _DECIMALS) if times else None
        return Spent(len(calls), seconds, tokens_in(spends), dollars_in(spends, self.latest))

    def _seconds_between(self, first: int, last: int) -> float | None:
        if first in self._worked_at and last in self._worked_at:
            return round(abs(self._worked_at[last] - self._worked_at[first]), _DECIMALS)
        return None
