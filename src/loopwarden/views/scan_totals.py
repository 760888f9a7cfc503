"""The head of a scan's report: how many loops, what they cost, and where."""

from collections import Counter
from datetime import datetime

from rich.console import Console
from rich.table import Table
from rich.text import Text

from loopwarden.scan.results import Findings, ProjectTotals, Run, Totals
from loopwarden.scan.selection import Selection
from loopwarden.scan.totals import without_copies
from loopwarden.views.case_card import plain
from loopwarden.views.quantities import counted, money, percent
from loopwarden.views.spending_text import cost, spending


def print_totals(console: Console, findings: Findings, selection: Selection, top: int) -> None:
    totals = findings.totals
    assert totals
    console.print(_headline(without_copies(findings.runs), totals))
    if totals.loops > 1:
        console.print(Text(f"Spent in them: {spending(totals.spent)}"))
    if totals.loops:
        console.print(Text(_shares(totals)))
    for remark in (_period(selection), undated_remark(findings, selection), _repeats(findings.runs)):
        if remark:
            console.print(Text(remark, "dim"))
    if totals.loops and len(findings.projects) > 1:
        _print_projects(console, [project for project in findings.projects if project.loops], top)


def moment(time: float) -> str:
    return datetime.fromtimestamp(time).strftime("%Y-%m-%d %H:%M")


def _headline(runs: list[Run], totals: Totals) -> Text:
    scanned = f"{counted(totals.runs, 'run')} ({counted(totals.calls, 'call')})"
    if not totals.loops:
        return Text.assemble(("No loops", "bold green"), f" in {scanned}.")
    share = f"{len([run for run in runs if run.own_cases])} of " if totals.runs > 1 else ""
    headline = Text.assemble((counted(totals.loops, "loop"), "bold red"), f" in {share}{scanned}")
    if totals.loops > 1:
        kinds = Counter(case.kind for run in runs for case in run.own_cases)
        headline.append(": " + ", ".join(f"{number} {kind}" for kind, number in kinds.most_common()))
    return headline


def _shares(totals: Totals) -> str:
    in_loops, in_all = totals.spent, totals.spent_in_all
    shares = [f"{percent(in_loops.calls, totals.calls)} of all calls"] if totals.calls else []
    if in_loops.dollars is not None and in_all.dollars:
        shares.append(f"{percent(in_loops.dollars, in_all.dollars)} of all spending, which is {cost(in_all)}")
    sentences = [f"Loops took {' and '.join(shares)}."] if shares else []
    if unpriced := totals.loops_without_price:
        sentences.append(f"{counted(unpriced, 'loop')} {'has' if unpriced == 1 else 'have'} no price.")
    return " ".join(sentences)


def _period(selection: Selection) -> str:
    bounds = {"since": selection.since, "until": selection.until}
    period = " ".join(f"{word} {moment(time)}" for word, time in bounds.items() if time is not None)
    return period and f"Only loops {period}. The runs that were active then count whole."


def undated_remark(findings: Findings, selection: Selection) -> str:
    inside = findings.totals.undated_runs if findings.totals else 0
    outside = findings.undated_left_out
    if not (selection.has_period and inside + outside):
        return ""
    left_out = f": {outside:,} left out" if outside else ""
    return f"{counted(inside + outside, 'undated run')}, placed by when the file was last written{left_out}."


def _repeats(runs: list[Run]) -> str:
    copies, forks = sum(bool(run.copy_of) for run in runs), sum(bool(run.inherited) for run in runs)
    repeats = [f"{copies:,} {'copy' if copies == 1 else 'copies'}"] if copies else []
    if forks:
        repeats.append(f"what {counted(forks, 'fork')} inherited")
    return f"Not counted again: {', and '.join(repeats)}." if repeats else ""


def _print_projects(console: Console, projects: list[ProjectTotals], top: int) -> None:
    table = Table(box=None, header_style="dim", pad_edge=False)
    table.add_column("Project", overflow="fold")
    for title in ("Loops", "Calls", "Of all", "Cost", "Of all", "No price"):
        table.add_column(title, justify="right", no_wrap=True)
    shown = projects[: top or None]
    for project in shown:
        table.add_row(plain(project.name), *_cells(project))
    console.print()
    console.print(table)
    if len(projects) > len(shown):
        console.print(Text(f"{counted(len(projects) - len(shown), 'more project')}: --top 0 shows all.", "dim"))


def _cells(totals: Totals) -> list[str]:
    dollars, all_dollars = totals.spent.dollars, totals.spent_in_all.dollars
    return [
        f"{totals.loops:,}",
        f"{totals.spent.calls:,}",
        percent(totals.spent.calls, totals.calls) if totals.calls else "",
        "" if dollars is None else money(dollars),
        percent(dollars, all_dollars) if dollars is not None and all_dollars else "",
        f"{totals.loops_without_price or ''}",
    ]
