"""A live run's replies, added up: in all, by day, and by call."""

from bisect import bisect_left, insort
from collections import defaultdict
from datetime import date
from operator import attrgetter

from loopwarden.bounded import BoundedDict
from loopwarden.budget.entries import Charge
from loopwarden.engine.spent import Spent
from loopwarden.pricing import DECIMALS

_MAX_KEPT = 50_000

_call_of = attrgetter("call")


def day_of(time: float) -> str:
    """A day ends at this machine's midnight."""
    return date.fromtimestamp(time).isoformat()


class Charges:
    def __init__(self) -> None:
        self.tokens = 0
        self.dollars = 0.0
        self.bases: set[str] = set()
        self.by_day: defaultdict[str, float] = defaultdict(float)
        self.latest: Charge | None = None
        self.by_key: BoundedDict[str, Charge] = BoundedDict(_MAX_KEPT)
        self._in_call_order: list[Charge] = []

    def add(self, charge: Charge) -> float:
        """Return the dollars that it adds."""
        earlier = self.by_key.get(charge.key)
        dollars = charge.dollars - (earlier.dollars if earlier else 0)
        self.tokens += charge.tokens - (earlier.tokens if earlier else 0)
        self.dollars += dollars
        self.by_day[day_of(charge.time)] += dollars
        self.bases.add(charge.basis)
        self.by_key[charge.key] = self.latest = charge
        if charge.call and not earlier:
            insort(self._in_call_order, charge, key=_call_of)
            del self._in_call_order[:-_MAX_KEPT]
        return dollars

    def in_all(self, calls: int, seconds: float) -> Spent:
        return _spent(calls, seconds, self.tokens, self.dollars, self.bases)

    def of_stretch(self, first: int, last: int, agent: str | None, seconds: float | None) -> Spent:
        """All from one call to another, by this agent or, with None, by any."""
        start, end = (bisect_left(self._in_call_order, number, key=_call_of) for number in (first, last + 1))
        charges = [self.by_key.get(each.key, each) for each in self._in_call_order[start:end]]
        charges = [charge for charge in charges if agent in (None, charge.agent)]
        tokens, dollars = sum(charge.tokens for charge in charges), sum(charge.dollars for charge in charges)
        return _spent(last - first + 1, seconds, tokens, dollars, {charge.basis for charge in charges})


def _spent(calls: int, seconds: float | None, tokens: int, dollars: float, bases: set[str]) -> Spent:
    """As in a scan, an assumed price gives no cost. Only a limit counts it."""
    if not tokens or "assumed" in bases:
        return Spent(calls, seconds, tokens or None, None)
    return Spent(calls, seconds, tokens, round(dollars, DECIMALS), estimated="family" in bases)
