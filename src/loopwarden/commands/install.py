"""`loopwarden install`, and what it shares with `uninstall`."""

import difflib
import os
from collections.abc import Callable

import click

from loopwarden.commands.context import project_root
from loopwarden.files import decoded
from loopwarden.hosts import HOSTS, host_named
from loopwarden.hosts.install_plan import InstallPlan
from loopwarden.installing import bb
from loopwarden.installing.plans import Change, Installation
from loopwarden.places import places
from loopwarden.redact import mask, printable


def host_options(command: Callable[..., None]) -> Callable[..., None]:
    scope = click.Choice(["user", "project"])
    command = click.option("--dry-run", is_flag=True, help="Show the changes, and make none.")(command)
    command = click.option("--scope", type=scope, default="user", help="All projects (default) or this one.")(command)
    return click.argument("host", type=click.Choice([*HOSTS, "bb"]))(command)


def plan_for(host: str, scope: str) -> InstallPlan:
    project = project_root() if scope == "project" else None
    return host_named(host).wiring(project, os.environ)


def show(changes: list[Change], wiring: InstallPlan, dry_run: bool) -> None:
    for change in changes:
        verb = "create" if change.before is None else "remove" if change.after is None else "change"
        click.echo(printable(f"Would {verb} {change.path}" if dry_run else f"{verb.capitalize()}d {change.path}"))
        if dry_run and change.path == wiring.settings_file:
            before, after = (decoded(data or b"").text.splitlines() for data in (change.before, change.after))
            for line in list(difflib.unified_diff(before, after, n=0, lineterm=""))[2:]:
                click.echo(f"  {printable(mask(line))}")


@click.command(short_help="Watch an agent live.")
@host_options
def install(host: str, scope: str, dry_run: bool) -> None:
    """Register loopwarden's hooks in HOST. Your other settings stay as they are, and it is safe to repeat."""
    if host == "bb":
        click.echo("\n".join(map(printable, bb.install(os.environ, dry_run))))
        return
    wiring = plan_for(host, scope)
    installation = Installation(wiring, places(os.environ).state)
    changes = installation.plan_install()
    if changes and not dry_run:
        installation.install(changes)
    show(changes, wiring, dry_run)
    if not (changes and dry_run):
        click.echo(f"{'Installed' if changes else 'Already installed'}. {wiring.advice}")
