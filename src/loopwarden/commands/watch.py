"""`loopwarden watch`"""

import json
import os
import signal
import time
from contextlib import suppress
from pathlib import Path

import click
import msgspec

from loopwarden.commands.context import console, current_settings
from loopwarden.engine.cases import Case
from loopwarden.engine.rules import THRESHOLDS
from loopwarden.following.follower import FollowedRun, Follower
from loopwarden.hosts import readable_hosts, titles_of
from loopwarden.redact import printable
from loopwarden.transcripts.discovery import host_locations
from loopwarden.views.case_card import case_card, handle, plain

_MIN_PAUSE, _MAX_PAUSE = 0.3, 3  # seconds
_MAX_SHARE = 0.1  # of the time, spent looking

_HELP = f"""Raise cases as they open, with nothing installed in the agent. Old history raises no alarm.

With no PATH, follows {titles_of(readable_hosts(), "and")}. Ctrl-C ends it.
"""


@click.command(help=_HELP, short_help="Follow transcripts as they grow.")
@click.argument("paths", nargs=-1, type=click.Path(readable=False), metavar="[PATH]...")
@click.option("--threshold", type=click.IntRange(THRESHOLDS[0], THRESHOLDS[-1]), help="Rounds that make a loop.")
@click.option("--json", "as_json", is_flag=True, help="Print each case as a line of JSON.")
def watch(paths: tuple[str, ...], threshold: int | None, as_json: bool) -> None:
    signal.signal(signal.SIGINT, signal.default_int_handler)  # also in a script's background, which ignores it
    rules = current_settings(threshold=threshold).rules_for_any_project
    follower = Follower(lambda: list(paths) or host_locations(Path.home(), os.environ), rules, time.time())
    for path in paths:
        if not Path(path).exists():
            click.echo(printable(f"{path} does not exist yet."), err=True)
    click.echo(printable(f"Watching {', '.join(paths) or 'the transcripts of all agents'}. Ctrl-C ends it."), err=True)
    print_case = _print_json if as_json else _print_card
    with suppress(KeyboardInterrupt):
        while True:
            began = time.monotonic()
            for run, case in follower.poll():
                print_case(run, case)
            pause = (time.monotonic() - began) / _MAX_SHARE
            time.sleep(min(max(pause, _MIN_PAUSE), _MAX_PAUSE))


def _print_json(run: FollowedRun, case: Case) -> None:
    about = {"path": str(run.path), "id": run.state.id, "format": run.state.host}
    click.echo(json.dumps(about | {"case": msgspec.to_builtins(case)}))


def _print_card(run: FollowedRun, case: Case) -> None:
    terminal = console()
    terminal.bell()
    origin = f"{run.state.host} · {time.strftime('%H:%M:%S')} · {run.path}"
    terminal.print(case_card(case, [("Run", handle(run.state.id, case)), ("", plain(origin, "dim"))], []))
