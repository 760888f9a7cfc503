"""What the page is given. Recorded and live runs come to the same shapes."""

from operator import attrgetter

from msgspec import Struct

from loopwarden.digests import digest
from loopwarden.engine.cases import Case
from loopwarden.engine.hints import Hint
from loopwarden.engine.signals import Signal
from loopwarden.redact import mask, printable
from loopwarden.scan.results import Run, ScannedCase, Spent, Step
from loopwarden.views.reason_text import why
from loopwarden.views.snapshot import LiveRun


class LoopRow(Struct, omit_defaults=True):
    id: int
    kind: str
    status: str
    summary: str
    command: str
    excerpt: str
    spent: Spent
    failure: str = ""  # equal for the same failure, whatever its excerpt's times and ids
    nudged: bool = False
    would_block: bool = False
    would_stop: bool = False
    calls_after_stop: int = 0


class RunRow(Struct, omit_defaults=True):
    key: str
    host: str
    project: str
    time: float | None
    calls: int
    loops: list[LoopRow] = []


class RunPage(Struct):
    row: RunRow
    id: str
    path: str
    cases: list[Case]
    signals: list[Signal]
    hints: list[Hint]
    outcomes: str
    steps: list[Step]
    live: LiveRun | None
    why: dict[int, str]  # by a case's id


class Pair(Struct, frozen=True):
    """One run, from its transcript, the journal or both."""

    recorded: Run | None = None
    live: LiveRun | None = None

    @property
    def run(self) -> Run | LiveRun:
        """The transcript knows the cost, but the journal is ahead of it and knows what was dismissed."""
        known = [run for run in (self.live, self.recorded) if run]
        return max(known, key=attrgetter("calls"))  # the first of two that are equal

    def row(self, key: str) -> RunRow:
        run = self.run
        time = self.live.updated if self.live else run.ended
        return RunRow(key, run.format, _shown(run.project), time, run.calls, list(map(self._loop, run.cases)))

    def page(self, key: str, steps: list[Step]) -> RunPage:
        run, path = self.run, _shown(self.recorded.path if self.recorded else None)
        return RunPage(
            row=self.row(key),
            id=_shown(run.id),
            path=path,
            cases=list(run.cases),
            signals=run.signals,
            hints=run.hints,
            outcomes=run.outcomes,
            steps=steps,
            live=self.live,
            why={case.id: why(case) for case in run.cases},
        )

    def _loop(self, case: Case) -> LoopRow:
        calls = case.all_calls
        span = calls[-1] - calls[0] + 1 if calls else 0
        evidence = case.evidence
        row = LoopRow(
            case.id,
            case.kind,
            case.status,
            case.summary,
            evidence.command,
            evidence.excerpt,
            case.spent or Spent(span, None, None, None),
            failure=next(iter(evidence.keys), ""),
        )
        recorded = self.recorded.cases if self.recorded else []
        if twin := next((other for other in recorded if other.opened_at == case.opened_at), None):
            _add_cost(row, twin)
        if self.live:
            ids = {other.id for other in self.live.cases if other.opened_at == case.opened_at}
            row.nudged = any(told.action == "nudge" and told.case in ids for told in self.live.told)
        return row


def paired(recorded: list[Run], live: list[LiveRun]) -> dict[str, Pair]:
    """By a key that stays the same from one day to the next, for bookmarks."""
    pairs = {key_of(run): Pair(live=run) for run in live}
    for run in recorded:
        known = pairs.get(key := key_of(run))
        while known and known.recorded:  # files are not merged for sharing an id
            known = pairs.get(key := digest(key, run.path))
        pairs[key] = Pair(run, known.live if known else None)
    return pairs


def key_of(run: Run | LiveRun) -> str:
    if isinstance(run, Run) and not run.id:
        return digest(run.path)
    return digest(run.id or "")


def _add_cost(row: LoopRow, case: ScannedCase) -> None:
    row.spent = case.spent
    row.would_block, row.would_stop = case.would_block_at is not None, case.would_stop_at is not None
    if case.would_stop_at is not None and case.calls:
        row.calls_after_stop = max(case.all_calls[-1] - case.would_stop_at, 0)


def _shown(text: str | None) -> str:
    return printable(mask(text or ""))
