"""`loopwarden trust`"""

import os
import sys
from pathlib import Path

import click

from loopwarden.commands.context import current_settings, project_root
from loopwarden.gates.declaration import scope_in
from loopwarden.gates.trust import approve, revoke
from loopwarden.places import places
from loopwarden.settings import Check


@click.command(short_help="Approve this repository's check.")
@click.option("--yes", is_flag=True, help="Approve without asking.")
@click.option("--revoke", "withdraw", is_flag=True, help="Withdraw every approval for this repository.")
def trust(yes: bool, withdraw: bool) -> None:
    """Show the check that .loopwarden.toml declares, and approve it. Approval lapses when the declaration changes."""
    root, state = project_root(), places(os.environ).state
    if withdraw:
        revoke(root, state)
        click.echo("No check is approved here now.")
        return
    settings = current_settings()
    check, scope = settings.check, scope_in(settings)
    if check is None and scope is None:
        raise click.ClickException('nothing to approve: .loopwarden.toml has no [check] with a command = "…"')
    if check:
        _show_check(check, root)
    if scope is not None:
        click.echo(f"Edits are kept to: {_visible(', '.join(scope)) or 'nothing'}")
    if not yes:
        _confirm()
    approve(root, state, check, scope)
    click.echo("Approved.")


def _show_check(check: Check, root: Path) -> None:
    click.echo(f"When an agent has changed {_visible(str(root))} and ends its turn, this runs with your rights:\n")
    click.echo("".join(f"    {_visible(line)}\n" for line in check.line.split("\n")))
    click.echo(f"It may take {check.timeout:g} s, and refuse the end of a turn {check.attempts} times.")


def _confirm() -> None:
    if not sys.stdin.isatty():
        raise click.ClickException("not approved: there is no terminal to ask on. Add --yes.")
    click.confirm("Approve?", abort=True)


def _visible(text: str) -> str:
    """Nothing is masked or dropped here: the person must see all that will run."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
