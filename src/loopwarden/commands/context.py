"""What every verb takes from its surroundings: the settings and a console."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

import click

from loopwarden.places import project_of
from loopwarden.redact import printable
from loopwarden.settings import Settings, SettingsError, load_settings

if TYPE_CHECKING:
    from rich.console import Console

UNREADABLE = 1
WRONG_USAGE = 2
LOOP_FOUND = 3

_MAX_WIDTH = 120  # columns


class BadSettings(click.ClickException):
    exit_code = WRONG_USAGE


def current_settings(**flags: object) -> Settings:
    try:
        return load_settings(Path.cwd(), os.environ, **flags)
    except SettingsError as error:
        raise BadSettings(printable(str(error))) from error


def project_root() -> Path:
    return project_of(Path.cwd())


def console(*, stderr: bool = False) -> "Console":
    from rich.console import Console

    # rich keeps bold and dim under NO_COLOR, and we want plain text.
    colours = None if os.environ.get("NO_COLOR") else "auto"
    made = Console(stderr=stderr, highlight=False, markup=False, emoji=False, color_system=colours)  # type: ignore[arg-type]
    knows_width = made.is_terminal or "COLUMNS" in os.environ
    made.width = min(made.width, _MAX_WIDTH) if knows_width else _MAX_WIDTH
    return made
