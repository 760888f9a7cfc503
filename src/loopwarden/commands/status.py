"""`loopwarden status`"""

import sys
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

--check says how RUN (the start of its id) or this project's latest run ended, and exits 0 if it is fine, 3 if it was
stopped for a loop or its budget, 4 if it ended red or unverified, and 5 if nothing was watched or the check is not
approved.
"""


@click.command(help=_HELP, short_help="Show the runs seen live in the last day.")
@click.option("--json", "as_json", is_flag=True, help="Print everything as JSON.")
@click.option("--line", is_flag=True, help="One line for a status bar; empty while all is well.")
@click.option("--check", is_flag=True, help="For scripts: how a run ended, in words and as the exit status.")
@click.option("--markdown", is_flag=True, help="With --check: print it for a job's summary.")
@click.argument("run", required=False)
def status(as_json: bool, line: bool, check: bool, markdown: bool, run: str | None) -> None:
    if (markdown or run) and not check:
        raise click.UsageError("RUN and --markdown need --check.")
    if check and (line or (as_json and markdown)):
        raise click.UsageError("With --check, give either --json or --markdown, and no --line.")
    if check:
        from loopwarden.commands.status_check import print_outcome

        sys.exit(print_outcome(run, as_json=as_json, as_markdown=markdown))
    elif line:
        print_line()
    elif as_json:
        click.echo(msgspec.json.encode(Status(runs=recent_runs())))
    elif runs := recent_runs():
        from loopwarden.views.live_report import print_status

        print_status(console(), runs, time.time())
    else:
        click.echo(NO_RUNS)
