"""Turn the findings of single files into those of a scan."""

from msgspec import UNSET
from msgspec.structs import replace

from loopwarden.engine.rules import Rules
from loopwarden.scan.copies import counted_once
from loopwarden.scan.projects import projects_of
from loopwarden.scan.recurring import recurring_in
from loopwarden.scan.restarts import with_restarts
from loopwarden.scan.results import Findings, Run
from loopwarden.scan.selection import Selection
from loopwarden.scan.totals import totals_by_project, totals_of, without_copies


def summary_of(files: list[Findings], selection: Selection, rules: Rules) -> Findings:
    """Copies are marked before runs are selected, since a fork in the period can have its parent before it."""
    read = counted_once(with_projects([run for found in files for run in found.runs]))
    runs = list(map(as_printed, with_restarts(selection.of(read), rules)))
    totals = totals_of(runs)
    undated = Selection(project=selection.project).of([run for run in without_copies(read) if run.ended is None])
    return Findings(
        runs=runs,
        errors=[problem for found in files for problem in found.errors],
        skipped=sum(found.skipped for found in files),
        recurring=recurring_in(without_copies(runs)),
        totals=totals,
        undated_left_out=len(undated) - totals.undated_runs,
        projects=totals_by_project(runs),
    )


def with_projects(runs: list[Run]) -> list[Run]:
    """This is not cached with a file's findings, since worktrees come and go."""
    projects = projects_of(run.folder for run in runs)
    return [replace(run, project=projects[run.folder]) for run in runs]


def as_printed(run: Run) -> Run:
    return replace(run, written=UNSET, ending=UNSET, trace=UNSET)
