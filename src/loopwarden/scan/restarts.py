"""Join the runs that an outer loop has started one after another."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec import UNSET
from msgspec.structs import asdict, replace

from loopwarden.engine.restarts import Restarts, case_of, is_restart_of, with_round
from loopwarden.engine.rules import Rules
from loopwarden.scan.results import Run, ScannedCase


def with_restarts(runs: list[Run], rules: Rules) -> list[Run]:
    """The same runs, where the last of each such row has its case. Their endings have then served, and are dropped."""
    cases = dict(restart_cases(runs, rules))
    with_cases = (
        replace(run, cases=[cases[index], *run.cases]) if index in cases else run for index, run in enumerate(runs)
    )
    return [replace(run, ending=UNSET) for run in with_cases]


def restart_cases(runs: list[Run], rules: Rules) -> Iterator[tuple[int, ScannedCase]]:
    """Each case, with the index of its last run. A copy of a run's file is no further run."""
    by_folder: defaultdict[str, dict[str, int]] = defaultdict(dict)
    for index, run in enumerate(runs):
        if run.project and run.started:
            by_folder[run.project].setdefault(run.id or run.path, index)
    for indices in by_folder.values():
        yield from _in_one_folder(sorted(indices.values(), key=lambda index: runs[index].started or 0), runs, rules)


def _in_one_folder(indices: list[int], runs: list[Run], rules: Rules) -> Iterator[tuple[int, ScannedCase]]:
    row: Restarts | None = None
    last = 0
    for index in indices:
        run = runs[index]
        pause = (run.started or 0) - (runs[last].ended or 0)
        longer = with_round(row, run.ending, pause) if run.ending else None
        if row and row.is_loop(rules) and (longer is None or longer.rounds == 1):
            got_out = run.ending and is_restart_of(row.latest, run.ending, pause)
            case = _case(row, runs[last], rules)
            yield last, replace(case, status="changed" if got_out else "unknown")
        row, last = longer, index
    if row and row.is_loop(rules):
        yield last, _case(row, runs[last], rules)


def _case(row: Restarts, last: Run, rules: Rules) -> ScannedCase:
    return ScannedCase(**asdict(case_of(row, rules, last.project, is_own_round=True)))
