"""`loopwarden status --check`"""

import os
import time
from pathlib import Path

import click
import msgspec

from loopwarden.commands.choosing import run_named
from loopwarden.live.outcome import nothing_watched, outcome_of
from loopwarden.live.rpc import WardenError, live_runs
from loopwarden.live.selection import of_project
from loopwarden.views.outcome import Outcome
from loopwarden.views.outcome_text import markdown, plain_text


def print_outcome(prefix: str | None, *, as_json: bool, as_markdown: bool) -> int:
    """Returns our exit status."""
    try:
        outcome = _of_named_run(prefix) if prefix else _of_latest_run()
    except WardenError as error:
        outcome = nothing_watched(f"There is no record to go by: {error}")
    if as_json:
        click.echo(msgspec.json.encode(outcome))
    else:
        click.echo((markdown if as_markdown else plain_text)(outcome, time.time()))
    return outcome.exit_status


def _of_named_run(prefix: str) -> Outcome:
    if run := run_named(prefix):
        return outcome_of([run], os.environ)
    return nothing_watched(f"No run has an id that starts with {prefix!r}.")


def _of_latest_run() -> Outcome:
    """Another project's run never stands in. A guarded job is judged as a whole, as its guard judged it."""
    runs = live_runs(0)
    latest = next(iter(of_project(runs, Path.cwd())), None)
    if latest is None:
        return nothing_watched("No run of this project is on record. `loopwarden run --guard` watches a job.")
    return outcome_of([run for run in runs if run.job == latest.job] if latest.job else [latest], os.environ)
