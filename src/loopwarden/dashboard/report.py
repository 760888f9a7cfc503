"""`scan --html`: the History and Run views in one file."""

from pathlib import Path

from loopwarden.dashboard.history import history_of
from loopwarden.dashboard.joined_calls import joined_calls
from loopwarden.dashboard.page import document
from loopwarden.dashboard.pairs import paired
from loopwarden.dashboard.report_file import save
from loopwarden.dashboard.run_page import page_of
from loopwarden.engine.rules import Rules
from loopwarden.scan.one_file import steps_in
from loopwarden.scan.results import Findings, Run, Step

_AROUND = 2  # calls listed on each side of a call in a loop


def write_report(path: Path, findings: Findings, rules: Rules) -> None:
    pairs = list(paired(findings.runs, []).values())
    pages = {pair.key: page_of(pair, joined_calls(None, [], _steps_near_loops(pair.recorded, rules))) for pair in pairs}
    save(path, document({"history": history_of(pairs, findings.errors), "pages": pages}))


def _steps_near_loops(run: Run | None, rules: Rules) -> list[Step]:
    """A file that is passed on should hold no more of a run than the evidence needs."""
    if run is None or not run.cases:
        return []
    if not Path(run.path).is_file():  # a pipe cannot be read again, and a URL is not fetched again
        return []
    near = {number + step for case in run.cases for number in case.all_calls for step in range(-_AROUND, _AROUND + 1)}
    return steps_in(run.path, run.id, rules, near)
