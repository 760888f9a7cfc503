"""One limit, with what has been used of it."""

from typing import Literal

from msgspec import Struct

Measure = Literal["dollars", "tokens", "calls", "minutes"]
Span = Literal["run", "job", "day"]
State = Literal["within", "near", "reached"]

_NEARLY = 0.8
_DECIMALS = 6


class Gauge(Struct, frozen=True):
    measure: Measure
    span: Span
    used: float
    limit: float
    state: State
    estimated: bool = False

    @property
    def name(self) -> str:
        return f"{self.span} {self.measure}"

    @property
    def needs_usage(self) -> bool:
        return self.measure in ("dollars", "tokens")

    @property
    def is_reached(self) -> bool:
        return self.state == "reached"

    @property
    def is_near(self) -> bool:
        return self.state != "within"


def gauge_of(
    measure: Measure, span: Span, used: float, allowed: float, *, lifted_at: float = 0, estimated: bool = False
) -> Gauge:
    """After the person has lifted a limit, what is `allowed` comes on top of what had been used by then."""
    used, limit = round(used, _DECIMALS), round(lifted_at + allowed, _DECIMALS)
    state: State = "within"
    if used >= limit:
        state = "reached"
    elif used >= round(lifted_at + _NEARLY * allowed, _DECIMALS):
        state = "near"
    return Gauge(measure, span, used, limit, state, estimated)
