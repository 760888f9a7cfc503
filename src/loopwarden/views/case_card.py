"""One case, drawn for a terminal. Agents' text is only ever added as plain text, never as markup."""

from typing import NamedTuple

from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from loopwarden.engine.cases import Case
from loopwarden.redact import printable
from loopwarden.views.case_facts import evidence_rows
from loopwarden.views.case_handle import arguments_for
from loopwarden.views.reason_text import why

_STATUS_COLOURS = {"open": "red", "recovered": "green"}
_BORDER_AROUND_TITLE = 6  # columns
_ROW_STYLES = {"Call": "bold", "Steps": "bold", "Result": "red", "Said": "red", "Cause": "yellow"}


def plain(text: str, style: str = "") -> Text:
    return Text(printable(text), style, overflow="fold")


def handle(run: str, case: Case, run_id: str | None = None) -> Text:
    return plain(arguments_for(run, case, run_id))


def case_card(case: Case, above: list[tuple[str, Text]], below: list[tuple[str, Text]]) -> RenderableType:
    rows = [
        *above,
        *((label, plain(text, _ROW_STYLES.get(label, ""))) for label, text in evidence_rows(case)),
        *below,
        ("Why", plain(why(case))),
        ("Next", plain(case.next_check, "cyan")),
    ]
    return _Card(case, labelled(rows))


class _Card(NamedTuple):
    case: Case
    table: Table

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        """A border cuts off what is too long for it, so in a narrow terminal the summary moves inside."""
        colour = _STATUS_COLOURS.get(self.case.status, "yellow")
        summary = Text(self.case.summary, "bold")
        state = Text.assemble((f"{self.case.kind} · ", "dim"), (self.case.status, colour))
        title = Text.assemble(summary, (" · ", "dim"), state)
        if title.cell_len + _BORDER_AROUND_TITLE <= options.max_width:
            yield Panel(self.table, title=title, title_align="left", border_style=colour)
        else:
            yield Panel(Group(summary, self.table), title=state, title_align="left", border_style=colour)


def labelled(rows: list[tuple[str, Text]]) -> Table:
    table = Table.grid(padding=(0, 2))
    table.add_column(style="dim", no_wrap=True)
    table.add_column(overflow="fold")
    for label, value in rows:
        if value:
            table.add_row(label, value)
    return table
