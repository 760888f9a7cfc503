"""The `loopwarden` command itself."""

import io
import os
import sys
from importlib import import_module

import click

from loopwarden.redact import excerpt

_VERBS = (
    *("scan", "show", "explain"),
    *("install", "init", "uninstall", "doctor"),
    *("status", "report", "dismiss", "silences", "reset"),
    *("trust", "scope", "stage", "handoff"),
    *("run", "watch", "dashboard"),
    *("hook", "shutdown", "completion"),
)
# The rest need Unix sockets, process groups or terminals.
_EVERYWHERE = ("scan", "show", "explain", "hook", "completion")
_TAKES_ANYTHING = {"ignore_unknown_options": True, "allow_extra_args": True}
_MAX_CAUSE = 500  # characters


def _needs_unix() -> None:
    raise click.ClickException(
        "this needs Linux, macOS or WSL. `scan`, `show`, `explain` and the Python API work here."
    )


class _Verbs(click.Group):
    """Imports a verb only when it is used."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_VERBS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _VERBS:
            return None
        if os.name != "posix" and cmd_name not in _EVERYWHERE:
            return click.Command(cmd_name, callback=_needs_unix, hidden=True, context_settings=_TAKES_ANYTHING)
        command: click.Command = getattr(import_module(f"loopwarden.commands.{cmd_name}"), cmd_name)
        return command


@click.group(cls=_Verbs, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="loopwarden")
def loopwarden() -> None:
    """Notice when an AI coding agent is stuck in a loop, and show the evidence.

    Start with `loopwarden scan --demo`, then `loopwarden scan` for your own runs. `loopwarden install HOST` watches
    an agent live.

    Exit status: 0 fine, 1 an input could not be read, 2 wrong usage, 3 a loop (scan --fail-on-loop, run --kill).
    `status --check` and `run --guard` add 4 for a red or unverified end, and 5 for one that was not watched.
    """


def run() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        loopwarden(prog_name="loopwarden")
    except Exception as error:
        if os.environ.get("LOOPWARDEN_DEBUG"):
            raise
        sys.exit(f"Error: {excerpt(_cause_of(error), _MAX_CAUSE)}")


def _cause_of(error: Exception) -> str:
    is_our_own = type(error).__module__.startswith("loopwarden")
    if is_our_own or isinstance(error, OSError):
        return str(error)
    return f"{error!r}. Set LOOPWARDEN_DEBUG=1 for the traceback."
