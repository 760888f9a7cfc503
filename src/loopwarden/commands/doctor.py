"""`loopwarden doctor`"""

import os
import sys
from pathlib import Path

import click
from rich.text import Text

from loopwarden.commands.context import UNREADABLE, console
from loopwarden.installing.doctor import findings
from loopwarden.views.case_card import plain

_MARKS = {"ok": ("✓ ", "green"), "note": ("• ", "yellow"), "problem": ("✗ ", "red")}


@click.command(short_help="Check the whole path from agent to journal.")
def doctor() -> None:
    """Check the settings, the hooks and the journal, and list what went wrong in hooks in the last day.

    Exits 1 if something needs mending.
    """
    terminal = console()
    levels = set()
    for finding in findings(Path.cwd(), os.environ):
        terminal.print(Text.assemble(_MARKS[finding.level], plain(finding.text)), soft_wrap=True)
        if finding.fix:
            terminal.print(plain(f"  {finding.fix}", "cyan"), soft_wrap=True)
        levels.add(finding.level)
    if "problem" in levels:
        sys.exit(UNREADABLE)
