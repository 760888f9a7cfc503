"""`loopwarden status`"""

import time

import click
import msgspec

from loopwarden.commands.choosing import NO_RUNS, recent_runs
from loopwarden.commands.context import console
from loopwarden.commands.status_line import print_line
from loopwarden.hosts import all_hosts
from loopwarden.views.snapshot import Status

_WITH_STATUS_LINE = " or ".join(f"{host.title}'s" for host in all_hosts() if host.has_status_line)
_HELP = f"""Show the runs seen live in the last day, stuck ones first.

As {_WITH_STATUS_LINE} statusLine command, --line reads the session from standard input. Otherwise it is about this
project's latest run.
"""


@click.command(help=_HELP, short_help="Show the runs seen live in the last day.")
@click.option("--json", "as_json", is_flag=True, help="Print everything as JSON.")
@click.option("--line", is_flag=True, help="One line for a status bar; empty while all is well.")
def status(as_json: bool, line: bool) -> None:
    if line:
        print_line()
    elif as_json:
        click.echo(msgspec.json.encode(Status(runs=recent_runs())))
    elif runs := recent_runs():
        from loopwarden.views.live_report import print_status

        print_status(console(), runs, time.time())
    else:
        click.echo(NO_RUNS)
