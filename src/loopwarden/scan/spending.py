"""What some calls of a run cost in time, tokens and money."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from operator import attrgetter

from loopwarden.decoding.recording import Spend
from loopwarden.engine.events import Event, Prompt, ToolCall
from loopwarden.engine.spent import Spent, WorkClock
from loopwarden.pricing import DECIMALS, price_of, tokens_in

_first_call = attrgetter("first_call")
_DECIMALS = 3


class Spending:
    def __init__(self) -> None:
        self.clock = WorkClock()
        self._worked_at: dict[int, float] = {}
        self._spends: list[Spend] = []

    def see(self, event: Event) -> None:
        if not event.time:
            return
        self.clock.move_to(event.time, was_waiting=isinstance(event, Prompt) and not event.automatic)
        if isinstance(event, ToolCall) and event.number:
            self._worked_at[event.number] = self.clock.worked

    def take_spends(self, spends: Sequence[Spend]) -> None:
        self._spends = sorted(spends, key=_first_call)

    def of_stretch(self, first: int, last: int, agent: str | None) -> Spent:
        """All from one call to another, by this agent or, with None, by any."""
        start, end = (bisect_left(self._spends, number, key=_first_call) for number in (first, last + 1))
        spends = [spend for spend in self._spends[start:end] if agent in (None, spend.agent)]
        seconds = self._seconds_between(first, last)
        return self._spent(last - first + 1, seconds, spends)

    def of_calls(self, calls: Sequence[int]) -> Spent:
        """These calls alone: the replies that made them, and the time since the call before each."""
        replies = {bisect_right(self._spends, number, key=_first_call) - 1 for number in calls}
        spends = [self._spends[index] for index in replies if index >= 0]
        times = [seconds for number in calls if (seconds := self._seconds_between(number - 1, number)) is not None]
        seconds = round(sum(times), _DECIMALS) if times else None
        return self._spent(len(calls), seconds, spends)

    def of_run(self, calls: int) -> Spent:
        seconds = round(self.clock.worked, _DECIMALS) if self.clock.latest else None
        return self._spent(calls, seconds, [spend for spend in self._spends if not spend.is_inherited])

    def _spent(self, calls: int, seconds: float | None, spends: list[Spend]) -> Spent:
        """There is no cost unless every reply has a price: half a sum would mislead."""
        prices = [price_of(spend, self.clock.latest) for spend in spends if spend.tokens]
        bases = {price.basis for price in prices}
        if not prices or "assumed" in bases:
            return Spent(calls, seconds, tokens_in(spends), None)
        dollars = round(sum(price.dollars for price in prices), DECIMALS)
        return Spent(calls, seconds, tokens_in(spends), dollars, estimated="family" in bases)

    def _seconds_between(self, first: int, last: int) -> float | None:
        if first in self._worked_at and last in self._worked_at:
            return round(abs(self._worked_at[last] - self._worked_at[first]), _DECIMALS)
        return None
