"""Which live runs are meant when none is named."""

import os
from pathlib import Path

from loopwarden.places import project_of
from loopwarden.units import DAY
from loopwarden.views.snapshot import LiveRun

RECENT = DAY  # how long after its last sign of life a run is still listed


def in_project(runs: list[LiveRun], folder: Path) -> list[LiveRun]:
    """Return the runs of the project that the folder is in, or all of them if it has none."""
    return of_project(runs, folder) or runs


def of_project(runs: list[LiveRun], folder: Path) -> list[LiveRun]:
    root = project_of(folder)
    return [run for run in runs if run.project and Path(os.path.realpath(run.project)).is_relative_to(root)]
