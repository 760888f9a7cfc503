"""`loopwarden show`"""

import os
from typing import TYPE_CHECKING

import click
from rich.console import Console

from loopwarden.commands.context import console
from loopwarden.commands.locating import (
    Recorded,
    chosen_cases,
    live_with_id,
    only_recorded_with_id,
    recorded_at,
    recorded_with_id,
)
from loopwarden.decoding.source import UnreadableError
from loopwarden.engine.cases import Case
from loopwarden.live.twins import twins_of
from loopwarden.places import DEMO
from loopwarden.redact import printable
from loopwarden.scan.results import Run
from loopwarden.scan.rounds import stories_of
from loopwarden.views.case_card import case_card, handle
from loopwarden.views.rounds_table import RoundsTable

if TYPE_CHECKING:
    from loopwarden.views.snapshot import LiveRun


@click.command(short_help="Show a case's rounds, from the transcript.")
@click.argument("target", required=False, metavar="PATH|RUN")
@click.option("--case", "case_id", type=int, help="Only the case with this id, as its card gives it.")
@click.option("--run", "run_id", metavar="ID", help="Which run, where the file holds several.")
@click.option("--all", "whole", is_flag=True, help="Show every round and line, and up to 60 steps before a round.")
@click.option("--demo", is_flag=True, help="Show the case of the bundled example.")
def show(target: str | None, case_id: int | None, run_id: str | None, whole: bool, demo: bool) -> None:
    """Show each round of a case: what the agent said, its edits as diffs, and what changed in the output.

    PATH is a transcript. RUN is the start of a run's id, live or recorded.

    \b
    Examples:
      loopwarden show --demo
      loopwarden show runs/a.jsonl --case 2
      loopwarden show 3f2a1b9c
    """
    if demo == bool(target):
        raise click.UsageError("Give either a PATH or a RUN, as a card has it, or --demo.")
    terminal = console()
    if target is None:
        _print_recorded(terminal, recorded_at(str(DEMO), None), DEMO.name, case_id, whole)
    elif os.path.lexists(target) or os.sep in target:
        _print_recorded(terminal, recorded_at(target, run_id, case_id), target, case_id, whole)
    elif live := live_with_id(target):
        _print_live(terminal, live, case_id, whole)
    else:
        recorded = only_recorded_with_id(target)
        _print_recorded(terminal, recorded, recorded.run.path, case_id, whole)


def _print_recorded(terminal: Console, recorded: Recorded, name: str, case_id: int | None, whole: bool) -> None:
    cases = chosen_cases(list(recorded.run.cases), case_id)
    _print_cases(terminal, name, [(case, case) for case in cases], recorded, whole)


def _print_live(terminal: Console, live: "LiveRun", case_id: int | None, whole: bool) -> None:
    cases = chosen_cases(live.cases, case_id)
    recorded = next(iter(recorded_with_id(live.id, live.transcript)), None) if cases else None
    twins = _recorded_twins(live, recorded.run) if recorded else {}
    pairs = [(case, twins.get(case.id)) for case in cases]
    _print_cases(terminal, live.id, pairs, recorded, whole)
    if cases and recorded is None:
        raise click.ClickException("the run's transcript was not found, and only that holds the rounds")
    if recorded and not all(twin for _, twin in pairs):
        raise click.ClickException(printable(f"{recorded.run.path} does not hold the rounds of each case, or not yet"))


def _recorded_twins(live: "LiveRun", recorded: Run) -> dict[int, Case]:
    """The rounds of a case of restarts are other runs, and this run holds only the latest."""
    return {**twins_of(live, recorded), **{case.id: case for case in live.cases if case.runs}}


def _print_cases(
    terminal: Console, name: str, pairs: list[tuple[Case, Case | None]], recorded: Recorded | None, whole: bool
) -> None:
    """Each pair is a case as its card shows it, and as the transcript has it."""
    if not pairs:
        click.echo("No loops in this run.")
        return
    twins = [twin for _, twin in pairs if twin]
    try:
        stories = iter(stories_of(recorded.run.path, recorded.position, twins) if recorded else [])
    except UnreadableError as error:
        raise click.ClickException(printable(f"cannot read the transcript again: {error}")) from error
    for case, twin in pairs:
        terminal.print(case_card(case, [("Run", handle(name, case))], []))
        if twin:
            RoundsTable(terminal, whole=whole).print(next(stories))
