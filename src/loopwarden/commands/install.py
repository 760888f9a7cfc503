"""`loopwarden install`, and what it shares with `uninstall`."""

import difflib
import os
from collections.abc import Callable
from pathlib import Path

import click

from loopwarden.commands.context import project_root
from loopwarden.files import decoded
from loopwarden.hosts import HOSTS, host_named
from loopwarden.hosts.install_plan import InstallPlan
from loopwarden.installing import bb
from loopwarden.installing.plans import Change, Installation
from loopwarden.installing.team import TeamHooks
from loopwarden.places import places
from loopwarden.redact import mask, printable

_DIFF_HEADER_LINES = 2

HOST_CHOICE = click.Choice([*HOSTS, "bb"])


def scope_options(command: Callable[..., None]) -> Callable[..., None]:
    scope = click.Choice(["user", "project"])
    command = click.option("--dry-run", is_flag=True, help="Show the changes, and make none.")(command)
    return click.option("--scope", type=scope, default="user", help="All projects (default) or this one.")(command)


def plan_for(host: str, scope: str) -> InstallPlan:
    project = project_root() if scope == "project" else None
    return host_named(host).setup.plan(project, os.environ)


def show_done(changes: list[Change]) -> None:
    for change in changes:
        click.echo(printable(f"{_verb_for(change).capitalize()}d {change.path}"))


def show_intended(changes: list[Change], settings_file: Path | None = None) -> None:
    for change in changes:
        click.echo(printable(f"Would {_verb_for(change)} {change.path}"))
        if change.path == settings_file:
            diff = difflib.unified_diff(_lines_of(change.before), _lines_of(change.after), n=0, lineterm="")
            for line in list(diff)[_DIFF_HEADER_LINES:]:
                click.echo(f"  {printable(mask(line))}")


def _verb_for(change: Change) -> str:
    if change.before is None:
        return "create"
    if change.after is None:
        return "remove"
    return "change"


def _lines_of(content: bytes | None) -> list[str]:
    return decoded(content or b"").text.splitlines()


@click.command(short_help="Watch an agent live.")
@click.argument("host", type=HOST_CHOICE)
@scope_options
def install(host: str, scope: str, dry_run: bool) -> None:
    """Register loopwarden's hooks in HOST. Your other settings stay as they are, and it is safe to repeat."""
    if host == "bb":
        click.echo("\n".join(map(printable, bb.install(os.environ, dry_run))))
        return
    plan = plan_for(host, scope)
    installation = Installation(plan, places(os.environ).state)
    changes = installation.changes_to_install()
    if not changes:
        click.echo(f"Already installed. {plan.advice}")
    elif dry_run:
        show_intended(changes, plan.settings_file)
    else:
        installation.install(changes)
        show_done(changes)
        click.echo(f"Installed. {plan.advice}")
    if scope == "project":
        click.echo(_about_teammates(host))


def _about_teammates(host: str) -> str:
    said = "These hooks name this machine's paths, so they protect no teammate. Do not commit them."
    if TeamHooks(host_named(host), project_root()).is_present():
        return f"{said} The repository has its team's hooks already, which `loopwarden init` keeps up to date."
    return f"{said} `loopwarden init` writes hooks that can be committed."
