"""`loopwarden uninstall`"""

import os
import sys
from collections.abc import Iterable
from contextlib import suppress

import click
from click.core import ParameterSource

from loopwarden.commands.context import UNREADABLE, project_root
from loopwarden.commands.install import HOST_CHOICE, plan_for, scope_options, show_done, show_intended
from loopwarden.host_settings.reading import InstallError
from loopwarden.hosts import host_named
from loopwarden.installing import bb, removal, stored_files
from loopwarden.installing.plans import Installation
from loopwarden.installing.removal import Step
from loopwarden.installing.team import TeamHooks
from loopwarden.places import places
from loopwarden.redact import printable

_THE_COMMAND = "the `loopwarden` command: remove it with the tool that installed it, such as uv or pipx"


@click.command(short_help="Take loopwarden out of an agent, or remove everything.")
@click.argument("host", type=HOST_CHOICE, required=False)
@scope_options
@click.option("--all", "everything", is_flag=True, help="All your hooks, your settings and all that is stored.")
@click.option("--team", is_flag=True, help="What `init` wrote in this repository; with HOST, only its hooks.")
@click.option("--yes", is_flag=True, help="Remove without asking.")
def uninstall(host: str | None, scope: str, dry_run: bool, everything: bool, team: bool, yes: bool) -> None:
    """Remove what `install` put into HOST, and nothing else, and say what is left.

    Without HOST, --all and --team list what they would remove, and ask first.
    """
    _check_usage(host, everything, team)
    if host is None:
        _remove_many(everything, team, dry_run, yes)
        return
    if host == "bb":
        click.echo("\n".join(map(printable, bb.uninstall(os.environ, dry_run))))
    elif team:
        _remove_team_hooks(host, dry_run)
    else:
        _remove_own_hooks(host, scope, dry_run)
    if not dry_run:
        with suppress(OSError):  # the work is done, even if this folder has been deleted
            _show_remains(personal=True, team=True)


def _check_usage(host: str | None, everything: bool, team: bool) -> None:
    names_scope = click.get_current_context().get_parameter_source("scope") is not ParameterSource.DEFAULT
    if not (host or everything or team):
        raise click.UsageError(f"Name a host ({', '.join(HOST_CHOICE.choices)}), or give --all or --team.")
    if host and everything:
        raise click.UsageError("--all is for every host, so name none.")
    if names_scope and (everything or team):
        raise click.UsageError("--scope goes with neither --all nor --team.")
    if host == "bb" and team:
        raise click.UsageError("bb has no hooks that a team commits.")


def _remove_own_hooks(host: str, scope: str, dry_run: bool) -> None:
    plan = plan_for(host, scope)
    installation = Installation(plan, places(os.environ).state)
    changes = installation.changes_to_uninstall()
    if dry_run:
        show_intended(changes, plan.settings_file)
    else:
        installation.uninstall(changes)
        show_done(changes)
    if not changes:
        click.echo(f"Not installed in {host} for the {scope}.")


def _remove_team_hooks(host: str, dry_run: bool) -> None:
    hooks = TeamHooks(host_named(host), project_root())
    changes = hooks.changes_to_remove()
    if dry_run:
        show_intended(changes, hooks.plan.settings_file)
    else:
        hooks.remove(changes)
        show_done(changes)
    if not changes:
        click.echo(f"This repository has no team's hooks for {host}.")


def _remove_many(everything: bool, team: bool, dry_run: bool, yes: bool) -> None:
    steps: list[Step] = []
    if team:
        steps += removal.team_steps(project_root(), os.environ)
    if everything:
        steps += removal.personal_steps(project_root(), os.environ)
    if not steps:
        click.echo("There is nothing to remove.")
    elif dry_run or not yes:
        _show_list("Would remove:", (step.what for step in steps))
        if not dry_run:
            _confirm()
    succeeded = [] if dry_run else [_carry_out(step) for step in steps]
    if everything and not dry_run:
        stored_files.remove_empty_folders(os.environ)
    _show_remains(personal=not everything, team=not team)
    for_the_person = [*removal.remains_for_the_person(project_root(), os.environ), _THE_COMMAND]
    _show_list("Left for you to remove:", for_the_person)
    if not all(succeeded):
        sys.exit(UNREADABLE)


def _confirm() -> None:
    if sys.stdin is None or not sys.stdin.isatty():
        raise click.ClickException("nothing was removed: there is no terminal to ask on. Add --yes.")
    click.confirm("Remove all this?", abort=True)


def _carry_out(step: Step) -> bool:
    """One that fails does not keep the rest from going."""
    try:
        step.remove()
    except (InstallError, OSError) as error:
        click.echo(printable(f"Could not remove {step.what}: {error}"), err=True)
        return False
    click.echo(printable(f"Removed {step.what}"))
    return True


def _show_remains(*, personal: bool, team: bool) -> None:
    root = project_root()
    if personal:
        _show_list("Left, until `loopwarden uninstall --all`:", removal.personal_remains(root, os.environ))
    if team:
        heading = "Left for your team, and at work for you too, until `loopwarden uninstall --team`:"
        _show_list(heading, removal.team_remains(root, os.environ))


def _show_list(heading: str, items: Iterable[str]) -> None:
    if lines := [f"  {printable(item)}" for item in items]:
        click.echo("\n".join([heading, *lines]))
