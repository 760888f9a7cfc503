"""What a run has spent and may spend, as its entries leave it."""

from collections.abc import Iterator

from loopwarden.budget.charges import Charges, day_of
from loopwarden.budget.entries import (
    BudgetEntry,
    Elsewhere,
    Exhausted,
    Guarded,
    Job,
    Lifted,
    Limited,
    Metered,
    Warned,
)
from loopwarden.budget.gauges import Gauge, Measure, Span, gauge_of
from loopwarden.decoding.usage import Bookmark
from loopwarden.engine.spent import WorkClock
from loopwarden.settings import Budget
from loopwarden.units import MINUTE

_NO_LIMITS = Limited(Budget(), Budget())
_CALLS_WITHOUT_USAGE = 3  # by then a transcript has a reply, however late it is written


class Tab:
    def __init__(self) -> None:
        self.charges = Charges()
        self.bookmarks: dict[str, Bookmark] = {}
        self.clock = WorkClock()
        self.calls = 0  # without those that a limit has refused
        self.limits = _NO_LIMITS
        self.takes_new_limits = True  # the settings may raise them only before the run starts, and after a lift
        self.job: Job | None = None
        self.job_dollars = 0.0
        self.job_calls = 0
        self.elsewhere = Elsewhere()
        self.warned: dict[str, float] = {}
        self.exhausted: Exhausted | None = None
        self._lifted_at: dict[str, float] = {}  # by a gauge's name
        self._gauges: list[Gauge] | None = None

    @property
    def is_limited(self) -> bool:
        return self.job is not None or self.limits != _NO_LIMITS

    @property
    def is_blind(self) -> bool:
        """Whether a limit depends on usage of which the transcript has shown none."""
        has_no_usage = self.calls >= _CALLS_WITHOUT_USAGE and not self.charges.tokens
        return has_no_usage and any(gauge.needs_usage for gauge in self.gauges())

    def gauges(self) -> list[Gauge]:
        """A hook asks several times, so they are kept until anything changes."""
        if self._gauges is None:
            readings = self._readings() if self.is_limited else ()
            self._gauges = [
                self._gauge(measure, span, used, limit) for measure, span, used, limit in readings if limit is not None
            ]
        return self._gauges

    def see_time(self, time: float, *, was_waiting: bool) -> None:
        if time != self.clock.latest:
            self.clock.move_to(time, was_waiting=was_waiting)
            self._gauges = None

    def see_calls(self, count: int) -> None:
        if count and self.exhausted is None:
            self.calls += count
            self.job_calls += count
            self._gauges = None

    def apply(self, entry: BudgetEntry) -> None:
        match entry:
            case Metered(charges, bookmarks):
                self.bookmarks |= bookmarks
                for charge in charges:
                    dollars = self.charges.add(charge)
                    if self.job and charge.time >= self.job.started:
                        self.job_dollars += dollars
            case Limited():
                self.limits, self.takes_new_limits = entry, False
            case Guarded(job):
                self._change_job(job)
            case Elsewhere():
                self._see_elsewhere(entry)
            case Warned(whom, at):
                self.warned[whom] = at
            case Exhausted():
                self.exhausted = self.exhausted or entry
            case Lifted():
                self._lifted_at |= {gauge.name: gauge.used for gauge in self.gauges() if gauge.is_reached}
                self.exhausted, self.warned, self.takes_new_limits = None, {}, True
        self._gauges = None

    def _change_job(self, job: Job | None) -> None:
        """A job's limits end with it. If one of the run's own has been reached, the next hook finds that again."""
        self.job, self.job_dollars, self.job_calls = job, 0, 0
        self.exhausted, self.warned = None, {}
        self._lifted_at = {name: used for name, used in self._lifted_at.items() if not name.startswith("job")}

    def _see_elsewhere(self, elsewhere: Elsewhere) -> None:
        if elsewhere.day != self.elsewhere.day:
            self._lifted_at.pop("day dollars", None)
        self.elsewhere = elsewhere

    def _readings(self) -> Iterator[tuple[Measure, Span, float, float | None]]:
        job_limits = self.job.limits if self.job else Budget()
        limits = self.limits.own.without(job_limits).lowered_to(self.limits.repository)
        yield "dollars", "run", self.charges.dollars, limits.dollars
        yield "tokens", "run", self.charges.tokens, limits.tokens
        yield "calls", "run", self.calls, limits.calls
        yield "minutes", "run", self.clock.worked / MINUTE, limits.minutes
        now = self.clock.latest or 0
        if limits.daily_dollars is not None:
            today = self.charges.by_day.get(self.elsewhere.day or day_of(now), 0)
            yield "dollars", "day", today + self.elsewhere.daily_dollars, limits.daily_dollars
        if self.job:
            yield "dollars", "job", self.job_dollars + self.elsewhere.job_dollars, job_limits.dollars
            yield "calls", "job", self.job_calls + self.elsewhere.job_calls, job_limits.calls
            yield "minutes", "job", max(now - self.job.started, 0) / MINUTE, job_limits.minutes

    def _gauge(self, measure: Measure, span: Span, used: float, limit: float) -> Gauge:
        lifted_at = self._lifted_at.get(f"{span} {measure}", 0)
        is_estimate = measure == "dollars" and bool(self.charges.bases - {"known"})
        return gauge_of(measure, span, used, limit, lifted_at=lifted_at, estimated=is_estimate)
