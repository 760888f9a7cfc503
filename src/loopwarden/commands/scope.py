"""`loopwarden scope`"""

import os
from pathlib import Path

import click

from loopwarden.commands.choosing import chosen_runs
from loopwarden.commands.context import project_root
from loopwarden.gates.declaration import declared
from loopwarden.gates.scope import Patterns, set_task_scope, task_scope
from loopwarden.globs import PatternError, globs_of
from loopwarden.hosts.surroundings import own_run
from loopwarden.places import places
from loopwarden.redact import printable
from loopwarden.settings import lenient_settings


@click.command(short_help="Show or set the paths that a task may edit.")
@click.argument("paths", nargs=-1)
@click.option("--run", help="Only for the run whose id starts so.")
@click.option("--clear", is_flag=True, help="End the task's scope, and go back to the settings.")
def scope(paths: tuple[str, ...], run: str | None, clear: bool) -> None:
    """Keep agents' edits in this worktree to PATHS, until --clear. With no PATHS, show the scope.

    Patterns start at the repository's root. Quote them, or the shell expands them first. A leading ! excludes.

    \b
    Example:
      loopwarden scope 'src/billing/**' tests/test_billing.py
    """
    if clear and paths:
        raise click.UsageError("--clear takes no PATHS.")
    try:
        globs_of(paths)
    except PatternError as error:
        raise click.BadParameter(printable(str(error))) from error
    root, state = project_root(), places(os.environ).state
    owner = chosen_runs(run)[0].id if run else own_run(os.environ)
    if clear:
        set_task_scope(state, root, owner, None)
    elif paths:
        set_task_scope(state, root, owner, tuple(_from_root(path, root) for path in paths))
    settings, _ = lenient_settings(root, os.environ)
    declaration = declared(root, settings, state)
    for mistake in declaration.mistakes:
        click.echo(printable(f"Warning: {mistake}"), err=True)
    click.echo(printable(_described(task_scope(state, root, owner), declaration.scope)))


def _described(for_task: Patterns | None, in_settings: Patterns | None) -> str:
    if for_task is not None:
        return f"This task may edit: {', '.join(for_task)}. `loopwarden scope --clear` ends that."
    if in_settings is not None:
        return f"The settings allow edits in: {', '.join(in_settings) or 'nothing'}"
    return "There is no scope: edits may go anywhere."


def _from_root(pattern: str, root: Path) -> str:
    path = Path(pattern.removeprefix("!"))
    if not path.is_relative_to(root):
        return pattern
    if pattern.startswith("!"):
        return f"!{path.relative_to(root)}"
    return str(path.relative_to(root))
