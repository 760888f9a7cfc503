"""`loopwarden report`"""

import time

import click

from loopwarden.commands.choosing import NO_RUNS, chosen_runs
from loopwarden.commands.context import console
from loopwarden.views.live_report import print_cases


@click.command(short_help="Show live cases with their evidence.")
@click.argument("run", required=False)
@click.option("--agents", is_flag=True, help="Add the subagents' cases and hints.")
@click.option("--history", is_flag=True, help="Add up to 100 closed cases, and older hints.")
def report(run: str | None, agents: bool, history: bool) -> None:
    """Show the open cases and latest hints of RUN (the start of its id), or of this project's runs, or else of all."""
    if runs := chosen_runs(run):
        print_cases(console(), runs, time.time(), agents=agents, history=history)
    else:
        click.echo(NO_RUNS)
