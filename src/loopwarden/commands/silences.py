"""`loopwarden silences`"""

import os
from datetime import datetime
from pathlib import Path

import click

from loopwarden.commands.context import current_settings
from loopwarden.places import places, project_file
from loopwarden.redact import printable
from loopwarden.settings import file_layer
from loopwarden.settings.silences import Silence, remove_silence, silences_in


@click.command(short_help="List the silenced failures, or undo one.")
@click.option("--undo", "id", metavar="ID", help="Let this failure open cases again.")
def silences(id: str | None) -> None:
    """List what `dismiss --silence` has silenced, in all projects, and the commands that `allow` exempts."""
    current_settings()  # a mistake in one of the files is told as everywhere else
    state = places(os.environ).state
    known = silences_in(state)
    if id is None:
        _print_all(known)
        return
    undone = next((silence for silence in known if silence.id == id), None)
    if undone is None:
        raise click.BadParameter(printable(f"no silence has the id {id!r}. `loopwarden silences` lists them."))
    remove_silence(state, id)
    click.echo(printable(f"No longer silenced in {undone.project}: {undone.failure}"))


def _print_all(known: tuple[Silence, ...]) -> None:
    for silence in known:
        click.echo(printable(f"{silence.id}  {silence.failure}"))
        since = datetime.fromtimestamp(silence.time).strftime("%Y-%m-%d")
        click.echo(printable(f"{'':{len(silence.id)}}  in {silence.project}, since {since}, met by: {silence.command}"))
    click.echo("`loopwarden silences --undo ID` undoes one." if known else "No failure is silenced.")
    for path in (places(os.environ).settings_file, project_file(Path.cwd())):
        if patterns := file_layer(path).values.get("allow"):
            click.echo(printable(f"Whatever they meet, `allow` in {path} exempts: {', '.join(map(repr, patterns))}"))
