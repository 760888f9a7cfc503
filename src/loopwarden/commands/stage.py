"""`loopwarden stage`"""

import os
from typing import get_args

import click

from loopwarden.commands.context import project_root
from loopwarden.gates.stamps import Stage, put
from loopwarden.hosts.surroundings import own_run, own_thread


@click.command(short_help="Say which stage the work is in.")
@click.argument("name", type=click.Choice(get_args(Stage)))
def stage(name: str) -> None:
    """Stamp a stage into the workspace, tagged with the run that this command is part of."""
    put(project_root(), "stage", name, own_run(os.environ), own_thread(os.environ))
    click.echo(f"Stage: {name}")
