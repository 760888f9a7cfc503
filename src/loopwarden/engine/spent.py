"""What a stretch of a run cost, and the clock by which its time is counted."""

from dataclasses import dataclass

from msgspec import Struct

_DECIMALS = 6


class Spent(Struct, frozen=True):
    """None where the file or the price list does not say."""

    calls: int
    seconds: float | None
    tokens: int | None
    dollars: float | None
    estimated: bool = False  # a model has no listed price, and that of a relative stands in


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


def total_of(spents: list[Spent]) -> Spent:
    """The sum of what is known."""
    seconds = [spent.seconds for spent in spents if spent.seconds is not None]
    dollars = [spent.dollars for spent in spents if spent.dollars is not None]
    return Spent(
        calls=sum(spent.calls for spent in spents),
        seconds=round(sum(seconds), _DECIMALS) if seconds else None,
        tokens=sum(spent.tokens or 0 for spent in spents) or None,
        dollars=round(sum(dollars), _DECIMALS) if dollars else None,
        estimated=any(spent.estimated for spent in spents),
    )
