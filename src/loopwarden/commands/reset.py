"""`loopwarden reset`"""

import click

from loopwarden.commands.choosing import chosen_runs
from loopwarden.live.journal.entries import Reset
from loopwarden.live.rpc import add_to
from loopwarden.views.quantities import counted


@click.command(short_help="Clear live cases and counts.")
@click.argument("run", required=False)
def reset(run: str | None) -> None:
    """Clear the cases, counts and signals of RUN (the start of its id), or of this project's runs, or else of all."""
    runs = chosen_runs(run)
    for each in runs:
        add_to(each.id, [Reset()])
    click.echo(f"Cleared {counted(len(runs), 'run')}.")
