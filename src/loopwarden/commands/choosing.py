"""Which live runs a verb is about."""

import os
import time
from pathlib import Path

import click

from loopwarden.hosts.surroundings import own_run
from loopwarden.live.rpc import live_runs
from loopwarden.live.selection import RECENT, in_project
from loopwarden.redact import printable
from loopwarden.views.snapshot import LiveRun

NO_RUNS = "No agent has been seen in the last day. `loopwarden install HOST` starts watching one."


def recent_runs() -> list[LiveRun]:
    return live_runs(time.time() - RECENT)


def chosen_runs(prefix: str | None) -> list[LiveRun]:
    """Return the run named, else the one that this command is part of, else this project's, else all."""
    if prefix:
        run = run_named(prefix)
        if run is None:
            raise click.BadParameter(printable(f"0 runs have an id that starts with {prefix!r}"))
        return [run]
    runs = recent_runs()
    own = [run for run in runs if run.id == own_run(os.environ)]
    return own or in_project(runs, Path.cwd())


def run_named(prefix: str) -> LiveRun | None:
    candidates = [run for run in live_runs(0) if run.id.startswith(prefix)]
    exact = [run for run in candidates if run.id == prefix]
    named = exact or candidates
    if len(named) > 1:
        raise click.BadParameter(printable(f"{len(named)} runs have an id that starts with {prefix!r}"))
    return next(iter(named), None)
