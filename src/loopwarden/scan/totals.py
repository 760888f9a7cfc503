"""Add runs up, in all and by project."""

from collections import defaultdict

from msgspec.structs import asdict

from loopwarden.engine.spent import total_of
from loopwarden.scan.projects import names_of
from loopwarden.scan.results import ProjectTotals, Run, Totals


def without_copies(runs: list[Run]) -> list[Run]:
    return [run for run in runs if not run.copy_of]


def totals_of(runs: list[Run]) -> Totals:
    runs = without_copies(runs)
    loops = [case for run in runs for case in run.own_cases]
    return Totals(
        runs=len(runs),
        calls=sum(run.calls - run.inherited_calls for run in runs),
        loops=len(loops),
        spent=total_of([case.bill for run in runs for case in run.cases]),
        spent_in_all=total_of([run.spent for run in runs if run.spent]),
        loops_without_price=sum(case.bill.dollars is None for case in loops),
        undated_runs=sum(run.ended is None for run in runs),
    )


def totals_by_project(runs: list[Run]) -> list[ProjectTotals]:
    """Those that have lost the most to loops first."""
    by_project: defaultdict[str | None, list[Run]] = defaultdict(list)
    for run in without_copies(runs):
        by_project[run.project].append(run)
    names = names_of(by_project)
    totals = [
        ProjectTotals(**asdict(totals_of(its_runs)), project=project, name=names[project])
        for project, its_runs in by_project.items()
    ]
    return sorted(totals, key=lambda each: (-(each.spent.dollars or 0), -each.spent.calls, -each.loops, -each.calls))
