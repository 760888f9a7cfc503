"""Join the runs that an outer loop has started one after another."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import asdict, replace

from loopwarden.engine.restarts import Restarts, case_of, is_restart_of, with_round
from loopwarden.engine.rules import Rules
from loopwarden.engine.spent import Spent, rest_of, total_of
from loopwarden.scan.results import Run, ScannedCase


def with_restarts(runs: list[Run], rules: Rules) -> list[Run]:
    """The same runs, where the last of each such row has its case."""
    cases = dict(restart_cases(runs, rules))
    return [replace(run, cases=[cases[index], *run.cases]) if index in cases else run for index, run in enumerate(runs)]


def restart_cases(runs: list[Run], rules: Rules) -> Iterator[tuple[int, ScannedCase]]:
    """Each case, with the index of its last run. A copy of a run's file is no further run."""
    by_folder: defaultdict[str, dict[str, int]] = defaultdict(dict)
    for index, run in enumerate(runs):
        if run.folder and run.started and not run.copy_of:
            by_folder[run.folder].setdefault(run.id or run.path, index)
    for indices in by_folder.values():
        yield from _in_one_folder(sorted(indices.values(), key=lambda index: runs[index].started or 0), runs, rules)


def _in_one_folder(indices: list[int], runs: list[Run], rules: Rules) -> Iterator[tuple[int, ScannedCase]]:
    row: Restarts | None = None
    in_order = [runs[index] for index in indices]
    for position, run in enumerate(in_order):
        pause = (run.started or 0) - ((in_order[position - 1].ended or 0) if position else 0)
        longer = with_round(row, run.ending, pause) if run.ending else None
        if row and row.is_loop(rules) and (longer is None or longer.rounds == 1):
            got_out = run.ending and is_restart_of(row.latest, run.ending, pause)
            case = _case(row, in_order[position - row.rounds : position], rules)
            yield indices[position - 1], replace(case, status="changed" if got_out else "unknown")
        row = longer
    if row and row.is_loop(rules):
        yield indices[-1], _case(row, in_order[-row.rounds :], rules)


def _case(row: Restarts, rounds: list[Run], rules: Rules) -> ScannedCase:
    *earlier, last = rounds
    case = replace(case_of(row, rules, last.folder, is_own_round=True), spent=_outside_its_loops(last))
    return ScannedCase(
        **asdict(case),
        started=rounds[0].started,
        ended=last.ended,
        spent_in_earlier_runs=total_of(list(map(_outside_its_loops, earlier))),
    )


def _outside_its_loops(run: Run) -> Spent:
    """All of the run is a round, but its own loops have been billed."""
    return rest_of(run.spent or Spent(run.calls, None, None, None), total_of([case.spent for case in run.cases]))
