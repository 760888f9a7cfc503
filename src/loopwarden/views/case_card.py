"""One case, drawn for a terminal. Agents' text is only ever added as plain text, never as markup."""

from rich.console import RenderableType
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from loopwarden.engine.cases import Case, pattern_of
from loopwarden.engine.events import MAIN_AGENT
from loopwarden.redact import printable
from loopwarden.views.quantities import counted
from loopwarden.views.reason_text import why

_LISTED_CALLS = 10
_LISTED_FILES = 4

_STATUS_COLOURS = {"open": "red", "recovered": "green"}


def plain(text: str, style: str = "") -> Text:
    return Text(printable(text), style, overflow="fold")


def case_card(case: Case, above: list[tuple[str, Text]], below: list[tuple[str, Text]]) -> RenderableType:
    evidence = case.evidence
    folder = evidence.folder
    pattern = pattern_of(case)
    rows = [
        *above,
        ("Agent", plain("" if case.agent == MAIN_AGENT else case.agent)),
        ("Steps" if pattern.has_steps else "Call", plain(_within(evidence.command, folder), "bold")),
        ("Folder", plain(folder or "")),
        ("Said" if pattern.quotes_speech else "Result", plain(evidence.excerpt, "red")),
        ("Edited", plain(_files(evidence.edited, folder))),
        ("Calls", plain(_calls(case))),
        *below,
        ("Why", plain(why(case))),
        ("Next", plain(case.next_check, "cyan")),
    ]
    table = Table.grid(padding=(0, 2))
    table.add_column(style="dim", no_wrap=True)
    table.add_column(overflow="fold")
    for label, value in rows:
        if value:
            table.add_row(label, value)
    colour = _STATUS_COLOURS.get(case.status, "yellow")
    title = Text.assemble((case.summary, "bold"), (f" · {case.kind} · ", "dim"), (case.status, colour))
    return Panel(table, title=title, title_align="left", border_style=colour)


def _within(text: str, folder: str | None) -> str:
    if folder in (None, "", "/", "."):
        return text
    return text.replace(f" {folder}/", " ")


def _files(paths: tuple[str, ...], folder: str | None) -> str:
    shown = ", ".join(path.removeprefix(f"{folder}/") for path in paths[:_LISTED_FILES])
    if len(paths) <= _LISTED_FILES:
        return shown
    return f"{shown} and {counted(len(paths) - _LISTED_FILES, 'more file')}"


def _calls(case: Case) -> str:
    numbers = [str(number) for number in case.calls]
    if len(numbers) > _LISTED_CALLS:
        numbers[_LISTED_CALLS - 2 : -1] = ["…"]
    return f"{', '.join(numbers)} (noticed at {case.opened_at})" if numbers else ""
