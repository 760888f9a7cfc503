"""`loopwarden handoff`"""

import os

import click

from loopwarden.commands.context import project_root
from loopwarden.gates.stamps import put
from loopwarden.hosts.surroundings import own_run, own_thread


@click.command(short_help="For an agent: say that the person is needed.")
@click.argument("reason", nargs=-1, required=True)
def handoff(reason: tuple[str, ...]) -> None:
    """Let this turn end although the check is red. The person gets REASON and the failure."""
    if not "".join(reason).strip():
        raise click.UsageError("REASON is empty: say what you need from the person.")
    put(project_root(), "handoff", " ".join(reason), own_run(os.environ), own_thread(os.environ))
    click.echo("Noted. End the turn, and tell the person what you need.")
