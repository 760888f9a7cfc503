"""What the page is given. Recorded and live runs come to the same shapes."""

from operator import attrgetter
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from loopwarden.digests import digest
from loopwarden.engine.cases import Case
from loopwarden.engine.hints import Hint
from loopwarden.engine.signals import Signal
from loopwarden.redact import mask, printable
from loopwarden.scan.projects import names_of, projects_of
from loopwarden.scan.results import Run, ScannedCase, Spent, Step
from loopwarden.scan.totals import without_copies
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
    would_block: bool  # without a default, which would leave the key out
    failure: str = ""  # equal for the same failure, whatever its excerpt's times and ids
    nudged: bool = False
    would_stop: bool = False
    calls_after_stop: int = 0
    time: float | None = None  # of its latest round, where that is known
    inherited: bool = False  # a fork's: it is counted in the parent, and `spent` is only for further rounds


class RunRow(Struct, omit_defaults=True):
    key: str
    host: str
    project: str
    time: float | None
    calls: int
    loops: list[LoopRow] = []
    name: str = ""  # of its project
    undated: bool = False  # `time` is then when its file was written
    inherited_calls: int = 0
    dollars: float | None = None  # for all of it that is not inherited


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
    project: str | None = None
    name: str = ""

    @property
    def run(self) -> Run | LiveRun:
        """The transcript knows the cost, but the journal is ahead of it and knows what was dismissed."""
        known = [run for run in (self.live, self.recorded) if run]
        return max(known, key=attrgetter("calls"))  # the first of two that are equal

    def row(self, key: str) -> RunRow:
        run, recorded = self.run, self.recorded
        time = self.live.updated if self.live else run.ended
        spent = recorded.spent if recorded else run.spent
        return RunRow(
            key=key,
            host=run.format,
            project=_shown(self.project),
            time=time or (_written(recorded) if recorded else None),
            calls=run.calls,
            loops=list(map(self._loop, run.cases)),
            name=_shown(self.name),
            undated=time is None,
            inherited_calls=run.inherited_calls if isinstance(run, Run) else 0,
            dollars=spent.dollars if spent else None,
        )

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
        evidence = case.evidence
        row = LoopRow(
            case.id,
            case.kind,
            case.status,
            case.summary,
            evidence.command,
            evidence.excerpt,
            case.spent or Spent(len(case.all_calls), None, None, None),
            would_block=False,
            failure=next(iter(evidence.keys), ""),
        )
        if twin := self._recorded_twin(case):
            _add_cost(row, twin)
        if self.live:
            ids = {other.id for other in self.live.cases if other.opened_at == case.opened_at}
            row.nudged = any(told.action == "nudge" and told.case in ids for told in self.live.told)
        return row

    def _recorded_twin(self, case: Case) -> ScannedCase | None:
        if isinstance(case, ScannedCase):
            return case
        recorded = self.recorded.cases if self.recorded else []
        alike = [other for other in recorded if other.opened_at == case.opened_at]
        return max(alike, key=lambda other: other.kind == case.kind, default=None)


def paired(recorded: list[Run], live: list[LiveRun]) -> dict[str, Pair]:
    """By a key that stays the same from one day to the next, for bookmarks."""
    pairs = {key_of(run): Pair(live=run) for run in live}
    for run in without_copies(recorded):
        known = pairs.get(key := key_of(run))
        while known and known.recorded:  # files are not merged for sharing an id
            known = pairs.get(key := digest(key, run.path))
        pairs[key] = Pair(run, known.live if known else None)
    return _with_projects(pairs)


def _with_projects(pairs: dict[str, Pair]) -> dict[str, Pair]:
    of_live = projects_of(pair.live.project for pair in pairs.values() if pair.live)
    projects = {
        key: (pair.recorded.project if pair.recorded else None) or (of_live[pair.live.project] if pair.live else None)
        for key, pair in pairs.items()
    }
    names = names_of(set(projects.values()))
    return {key: replace(pair, project=projects[key], name=names[projects[key]]) for key, pair in pairs.items()}


def key_of(run: Run | LiveRun) -> str:
    if isinstance(run, Run) and not run.id:
        return digest(run.path)
    return digest(run.id or "")


def _add_cost(row: LoopRow, case: ScannedCase) -> None:
    row.spent, row.time, row.inherited = case.bill, case.ended, case.inherited
    row.would_block, row.would_stop = case.would_block_at is not None, case.would_stop_at is not None
    if case.would_stop_at is not None and case.calls:
        row.calls_after_stop = max(case.all_calls[-1] - case.would_stop_at, 0)


def _written(run: Run) -> float | None:
    """As for `--since`, an undated run goes by its file."""
    try:
        return Path(run.path).stat().st_mtime
    except (OSError, ValueError):
        return None


def _shown(text: str | None) -> str:
    return printable(mask(text or ""))
