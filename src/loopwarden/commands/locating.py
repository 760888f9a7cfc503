"""Find the run that a PATH or a RUN stands for: live, recorded, or both."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import click
from msgspec.structs import replace

from loopwarden.commands.context import current_settings
from loopwarden.commands.scanner import Scanner
from loopwarden.engine import restarts
from loopwarden.engine.cases import Case
from loopwarden.redact import printable
from loopwarden.scan.copies import counted_once
from loopwarden.scan.restarts import with_restarts
from loopwarden.scan.results import Findings, Run
from loopwarden.scan.selection import Selection
from loopwarden.transcripts.discovery import files_beneath, host_locations

if TYPE_CHECKING:
    from loopwarden.views.snapshot import LiveRun

_ID_IN_A_NAME = 8  # characters; some hosts put no more of it into a file's name
_LISTED_RUNS = 10


class Recorded(NamedTuple):
    run: Run
    position: int  # among the runs of its file


def recorded_at(path: str, run_id: str | None, case_id: int | None = None) -> Recorded:
    if not Path(path).is_file():
        raise click.BadParameter(printable(f"{path} is not a file. `loopwarden scan` names the file of each case."))
    findings = _scanned([path])[0]
    if case_id == restarts.CASE_ID:
        findings = _with_its_neighbours(findings, path)
    for problem in findings.errors:
        raise click.ClickException(printable(f"cannot read {problem.path}: {problem.message}"))
    runs = _with_id([findings], run_id or "")
    looping = [found for found in runs if found.run.cases]
    return _the_one(looping or runs[:1], f"in {path}", "Choose one with --run.")


def recorded_with_id(prefix: str, likely_path: str | None = None) -> list[Recorded]:
    """The runs whose id starts so, from the first of these that has any: that path, a file so named, every file."""
    if likely_path and Path(likely_path).is_file() and (found := _with_id(_scanned([likely_path]), prefix)):
        return found
    locations = host_locations(Path.home(), os.environ)
    so_named = [path for path in files_beneath(locations) if prefix[:_ID_IN_A_NAME] in Path(path).name]
    return _with_id(_scanned(so_named), prefix) or _with_id(_scanned(locations), prefix)


def only_recorded_with_id(prefix: str) -> Recorded:
    found = recorded_with_id(prefix)
    originals = {(run.path, run.id) for run in counted_once([each.run for each in found]) if not run.copy_of}
    found = [each for each in found if (each.run.path, each.run.id) in originals]
    return _the_one(found, f"with an id that starts with {prefix!r}", "Give its path.")


def live_with_id(prefix: str) -> "LiveRun | None":
    if os.name != "posix":
        return None
    from loopwarden.commands.choosing import run_named

    return run_named(prefix)


def chosen_cases(cases: list[Case], case_id: int | None) -> list[Case]:
    chosen = [case for case in cases if case_id in (None, case.id)]
    if case_id is not None and not chosen:
        known = f"It has {', '.join(str(case.id) for case in cases)}." if cases else "It has none."
        raise click.BadParameter(f"the run has no case {case_id}. {known}", param_hint="--case")
    return chosen


def _scanned(paths: list[str]) -> list[Findings]:
    rules = current_settings().rules_for_any_project
    return list(Scanner(rules, Selection(), None, None, cached=True, streaming=False).findings(paths))


def _with_its_neighbours(findings: Findings, path: str) -> Findings:
    """A case of restarts is found only beside the runs before it. Some hosts have a folder for each day."""
    own = {run.id for run in findings.runs}
    is_in_home = any(Path(path).resolve().is_relative_to(each) for each in host_locations(Path.home(), os.environ))
    around = _scanned(host_locations(Path.home(), os.environ) if is_in_home else [str(Path(path).parent)])
    others = [run for found in around for run in found.runs if run.id not in own]
    joined = with_restarts([*findings.runs, *others], current_settings().rules_for_any_project)
    return replace(findings, runs=joined[: len(findings.runs)])


def _with_id(files: list[Findings], prefix: str) -> list[Recorded]:
    numbered = [Recorded(run, index) for findings in files for index, run in enumerate(findings.runs)]
    return [found for found in numbered if (found.run.id or "").startswith(prefix)]


def _the_one(runs: list[Recorded], which: str, advice: str) -> Recorded:
    if not runs:
        raise click.ClickException(printable(f"there is no run {which}"))
    if len(runs) > 1:
        listed = [printable(f"  {found.run.id} in {found.run.path}") for found in runs[:_LISTED_RUNS]]
        raise click.UsageError("\n".join([printable(f"There are {len(runs)} runs {which}. {advice}"), *listed]))
    return runs[0]
