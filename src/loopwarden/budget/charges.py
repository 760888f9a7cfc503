"""A live run's replies, added up: in all, by day, and by call."""

from bisect import bisect_left, insort
from collections import defaultdict
from datetime import date
from operator import attrgetter

from msgspec.structs import replace

from loopwarden.bounded import BoundedDict
from loopwarden.budget.entries import Charge
from loopwarden.engine.spent import Spent, run_spent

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
        self.in_call_order: list[Charge] = []  # without those from before the hooks
        self._assumed_dollars = 0.0

    def add(self, charge: Charge) -> float:
        """Return the dollars that it adds."""
        earlier = self.by_key.get(charge.key)
        if earlier:
            charge = replace(charge, call=earlier.call)
            self._drop(earlier)
        dollars = charge.dollars - (earlier.dollars if earlier else 0)
        self.tokens += charge.tokens - (earlier.tokens if earlier else 0)
        self.dollars += dollars
        self.by_day[day_of(charge.time)] += dollars
        self.bases.add(charge.basis)
        self.by_key[charge.key] = self.latest = charge
        if charge.basis == "assumed":
            self._assumed_dollars += dollars
        if charge.call:
            insort(self.in_call_order, charge, key=_call_of)
            del self.in_call_order[:-_MAX_KEPT]
        return dollars

    def in_all(self, calls: int, seconds: float) -> Spent:
        """As in a scan, an assumed price gives no cost. Only a limit counts it."""
        return run_spent(calls, seconds, self.tokens, self.dollars - self._assumed_dollars, self.bases)

    def _drop(self, charge: Charge) -> None:
        start, end = (bisect_left(self.in_call_order, call, key=_call_of) for call in (charge.call, charge.call + 1))
        self.in_call_order[start:end] = [other for other in self.in_call_order[start:end] if other.key != charge.key]
