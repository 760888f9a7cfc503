"""The failures that recur across a project's runs, for a terminal."""

from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from loopwarden.scan.results import Recurring
from loopwarden.views.case_card import labelled, plain
from loopwarden.views.quantities import counted
from loopwarden.views.spending_text import spending

_INDENT = 4


def print_recurring(console: Console, recurring: list[Recurring], top: int) -> None:
    """Those with a remedy are always shown, since they are the ones to act on."""
    if not recurring:
        return
    shown = [failure for index, failure in enumerate(recurring) if index < top or not top or failure.agents_md]
    console.print(
        Text.assemble(("\nWhat to change", "bold"), ": failures that come back from run to run, loops or not")
    )
    for failure in shown:
        how_often = f"{counted(failure.times, 'time')} in {counted(failure.runs, 'run')}"
        console.print(Text.assemble("\n  ", (how_often, "bold"), " of ", plain(failure.project)))
        console.print(Padding(labelled(_rows(failure)), (0, 0, 0, _INDENT), expand=False))
    if len(recurring) > len(shown):
        console.print(f"\n  {len(recurring) - len(shown)} more not shown: --top 0 shows all.")


def _rows(failure: Recurring) -> list[tuple[str, Text]]:
    unpriced = failure.runs_without_price if failure.spent.dollars is not None else 0
    remark = f" (no price for {counted(unpriced, 'run')})" if unpriced else ""
    rows = [
        ("Result", plain(failure.excerpt, "red")),
        ("Call", plain(failure.command)),
        ("Spent", Text(spending(failure.spent) + remark)),
    ]
    if failure.agents_md:
        rows.append(("Remedy", Text(f"This worked in {counted(failure.remedied_in, 'run')}. A line for AGENTS.md:")))
        rows.append(("", plain(f"- {failure.agents_md}", "cyan")))
    return rows
