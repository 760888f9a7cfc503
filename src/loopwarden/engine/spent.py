"""What a stretch of a run cost, and the clock by which its time is counted."""

from dataclasses import dataclass

from msgspec import Struct

DOLLAR_DECIMALS = 6
SECOND_DECIMALS = 3


class Spent(Struct, frozen=True):
    """None where the file or the price list does not say."""

    calls: int
    seconds: float | None
    tokens: int | None
    dollars: float | None
    estimated: bool = False  # a model has no listed price: that of a relative stands in, or it is left out


@dataclass(slots=True)
class WorkClock:
    """Stands still while the agent waits for the person's next prompt."""

    first: float | None = None
    latest: float | None = None
    worked: float = 0  # seconds

    def move_to(self, time: float, *, was_waiting: bool) -> None:
        if self.latest and not was_waiting:
            self.worked += max(time - self.latest, 0)
        self.first = self.first or time
        self.latest = max(time, self.latest or 0)


def run_spent(calls: int, seconds: float | None, tokens: int, dollars: float, bases: set[str]) -> Spent:
    """`dollars` is for the replies that have a price. A run shows that much, or its loops could seem to cost more."""
    if not tokens or bases == {"assumed"}:
        return Spent(calls, seconds, tokens or None, None)
    return Spent(calls, seconds, tokens, round(dollars, DOLLAR_DECIMALS), estimated=bases != {"known"})


def rest_of(whole: Spent, part: Spent) -> Spent:
    return Spent(
        calls=whole.calls - part.calls,
        seconds=whole.seconds and round(max(whole.seconds - (part.seconds or 0), 0), SECOND_DECIMALS),
        tokens=whole.tokens and whole.tokens - (part.tokens or 0),
        dollars=whole.dollars and round(max(whole.dollars - (part.dollars or 0), 0), DOLLAR_DECIMALS),
        estimated=whole.estimated,
    )


def total_of(spents: list[Spent]) -> Spent:
    """The sum of what is known."""
    seconds = [spent.seconds for spent in spents if spent.seconds is not None]
    dollars = [spent.dollars for spent in spents if spent.dollars is not None]
    return Spent(
        calls=sum(spent.calls for spent in spents),
        seconds=round(sum(seconds), SECOND_DECIMALS) if seconds else None,
        tokens=sum(spent.tokens or 0 for spent in spents) or None,
        dollars=round(sum(dollars), DOLLAR_DECIMALS) if dollars else None,
        estimated=any(spent.estimated for spent in spents),
    )
