"""`loopwarden uninstall`"""

import os

import click

from loopwarden.commands.install import host_options, plan_for, show_done, show_intended
from loopwarden.installing import bb
from loopwarden.installing.plans import Installation
from loopwarden.places import places
from loopwarden.redact import printable


@click.command(short_help="Take loopwarden out of an agent.")
@host_options
def uninstall(host: str, scope: str, dry_run: bool) -> None:
    """Remove what `install` put into HOST, and nothing else. The journal stays."""
    if host == "bb":
        click.echo("\n".join(map(printable, bb.uninstall(os.environ, dry_run))))
        return
    plan = plan_for(host, scope)
    installation = Installation(plan, places(os.environ).state)
    changes = installation.changes_to_uninstall()
    if dry_run:
        show_intended(changes, plan)
    else:
        installation.uninstall(changes)
        show_done(changes)
    if not changes:
        click.echo(f"Not installed in {host} for the {scope}.")
