"""One case, drawn for a terminal. Agents' text is only ever added as plain text, never as markup."""

from rich.console import RenderableType
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from loopwarden.engine.cases import Case
from loopwarden.redact import printable
from loopwarden.views.case_facts import evidence_rows
from loopwarden.views.case_handle import arguments_for
from loopwarden.views.reason_text import why

_STATUS_COLOURS = {"open": "red", "recovered": "green"}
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
    table = labelled(rows)
    colour = _STATUS_COLOURS.get(case.status, "yellow")
    title = Text.assemble((case.summary, "bold"), (f" · {case.kind} · ", "dim"), (case.status, colour))
    return Panel(table, title=title, title_align="left", border_style=colour)


def labelled(rows: list[tuple[str, Text]]) -> Table:
    table = Table.grid(padding=(0, 2))
    table.add_column(style="dim", no_wrap=True)
    table.add_column(overflow="fold")
    for label, value in rows:
        if value:
            table.add_row(label, value)
    return table
