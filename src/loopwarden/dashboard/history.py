"""What History is given: a row for each run, to be filtered and added up in the page."""

from pathlib import Path

from msgspec import Struct

from loopwarden.dashboard.pairs import TRANSCRIPT_ONLY, Pair, shown
from loopwarden.engine.cases import Case
from loopwarden.engine.spent import total_of
from loopwarden.scan.recurring import recurring_with_occurrences
from loopwarden.scan.results import Problem, ScannedCase, Spent
from loopwarden.views.gate_text import gate_words


class LoopRow(Struct, omit_defaults=True):
    id: int
    ref: str  # unlike the id, it is one of a kind in its run
    kind: str
    status: str
    summary: str
    command: str
    excerpt: str
    spent: Spent
    would_block: bool  # without a default, which would leave the key out
    words: list[str] = []  # by which else a search finds it
    is_live: bool = False  # only the journal knows of nudges
    is_recorded: bool = False  # only a scan knows what each mode would have done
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
    short_id: str = ""
    id: str = ""
    words: list[str] = []  # by which else a search finds it
    undated: bool = False  # `time` is then when its file was written
    transcript_only_calls: int = 0  # beyond `calls`
    inherited_calls: int = 0
    dollars: float | None = None  # for all of it that is not inherited
    is_counted_in_parent: bool = False  # a subagent, whose calls and dollars are in its parent's row as well


class FailedRun(Struct):
    key: str
    times: int
    spent: Spent
    time: float | None  # of the latest


class RecurringRow(Struct):
    excerpt: str
    command: str
    agents_md: str | None
    runs: list[FailedRun]


class History(Struct):
    runs: list[RunRow]
    recurring: list[RecurringRow]
    problems: list[Problem]
    unread: int
    indexing: bool = False
    trouble: str = ""  # why the transcripts could not be scanned at all


def history_of(pairs: list[Pair], problems: list[Problem]) -> History:
    named = [Problem(shown(problem.path), shown(problem.message)) for problem in problems]
    return History(list(map(row_of, pairs)), _recurring(pairs), named, len(named))


def row_of(pair: Pair) -> RunRow:
    run, live, recorded = pair.run, pair.live, pair.recorded
    times = [live.updated if live else None, recorded.ended if recorded else None]
    time = max(filter(None, times), default=None)
    scanned_calls = (recorded.calls if recorded else 0) + sum(own.calls - own.inherited_calls for own in pair.subagents)
    return RunRow(
        key=pair.key,
        host=run.format,
        project=shown(pair.project),
        time=time or _written(pair.transcript),
        calls=run.calls,
        loops=_loops(pair),
        name=pair.name,
        short_id=pair.short_id,
        id=shown(run.id),
        words=gate_words(live.gates) if live else [],
        undated=time is None,
        transcript_only_calls=max(scanned_calls - run.calls, 0),
        inherited_calls=recorded.inherited_calls if recorded else 0,
        dollars=_dollars(pair),
        is_counted_in_parent=pair.is_counted_in_parent,
    )


def _dollars(pair: Pair) -> float | None:
    """Either record can be behind the other."""
    scanned = total_of([run.spent for run in (pair.recorded, *pair.subagents) if run and run.spent])
    heard = pair.live.spent if pair.live else None
    return max((spent.dollars for spent in (scanned, heard) if spent and spent.dollars is not None), default=None)


def bill_of(case: Case, twin: ScannedCase | None) -> Spent:
    """A scan's bill, unless the loop has gone on since the scan and the journal has a bill of its own."""
    own = case.spent or Spent(len(case.all_calls), None, None, None)
    if twin is None:
        return own
    is_behind = case.spent is not None and twin.bill.calls < own.calls and not twin.inherited
    return own if is_behind else twin.bill


def _loops(pair: Pair) -> list[LoopRow]:
    rows = [_loop(case, f"{TRANSCRIPT_ONLY}{case.id}", case) for case in pair.transcript_only_cases]
    for case in pair.run.cases:
        if case.id in pair.cases_in_parent:
            continue
        rows.append(row := _loop(case, str(case.id), pair.twins.get(case.id)))
        if pair.live:
            row.is_live = True
            row.nudged = any(told.action == "nudge" and told.case == case.id for told in pair.live.told)
    return rows


def _loop(case: Case, ref: str, twin: ScannedCase | None) -> LoopRow:
    evidence = case.evidence
    cause = case.diagnosis.fact if case.diagnosis else ""
    words = [evidence.where, cause, case.agent_type, *evidence.edited, *(folded.summary for folded in case.folded)]
    row = LoopRow(
        id=case.id,
        ref=ref,
        kind=case.kind,
        status=case.status,
        summary=case.summary,
        command=evidence.command,
        excerpt=evidence.excerpt,
        spent=bill_of(case, twin),
        would_block=twin is not None and twin.would_block_at is not None,
        words=list(filter(None, words)),
    )
    if twin:
        row.is_recorded, row.time, row.inherited = True, twin.ended, twin.inherited
        row.would_stop = twin.would_stop_at is not None
        if twin.would_stop_at is not None and twin.calls:
            row.calls_after_stop = max(twin.all_calls[-1] - twin.would_stop_at, 0)
    return row


def _recurring(pairs: list[Pair]) -> list[RecurringRow]:
    keys = {(pair.recorded.path, pair.recorded.id): pair.key for pair in pairs if pair.recorded}
    rows = []
    for recurring, occurrences in recurring_with_occurrences(pair.recorded for pair in pairs if pair.recorded):
        runs = [FailedRun(keys[run.path, run.id], each.times, each.spent, each.ended) for run, each in occurrences]
        rows.append(RecurringRow(recurring.excerpt, recurring.command, recurring.agents_md, runs))
    return rows


def _written(path: str | None) -> float | None:
    """As for `--since`, an undated run goes by its file."""
    try:
        return Path(path).stat().st_mtime if path else None
    except (OSError, ValueError):
        return None
