"""The report of a scan: totals, then the worst loops first."""

import math
from collections import Counter

from rich.console import Console
from rich.text import Text

from loopwarden.engine.signals import SIGNAL_ADVICE
from loopwarden.scan.results import Findings, Run, ScannedCase
from loopwarden.scan.selection import Selection
from loopwarden.scan.totals import without_copies
from loopwarden.views.case_card import case_card, handle, plain
from loopwarden.views.quantities import counted
from loopwarden.views.recurring_report import print_recurring
from loopwarden.views.scan_totals import moment, print_totals
from loopwarden.views.spending_text import spending

_HOW_TO_SHOW = "`loopwarden show`, with what a card has after Run, gives its rounds."
_LISTED_SIGNALS = 3
_CARD_MARGIN = 12  # borders, padding and labels
_NARROWEST_STRIP = 10

# From the most telling to the least: where a cell stands for several calls, the first that applies is drawn.
_MARKS = {"loop": ("█", "red"), "f": ("×", "yellow"), "e": ("+", "blue"), ".": ("·", "dim")}


def print_report(
    console: Console, findings: Findings, selection: Selection, top: int, how_to_show: str = _HOW_TO_SHOW
) -> None:
    runs = without_copies(findings.runs)
    loops = [(run, case) for run in runs for case in run.own_cases]
    loops.sort(key=lambda loop: (loop[1].evidence.rounds, loop[1].bill.calls), reverse=True)
    print_totals(console, findings, selection, top)
    shown = loops[: top or None]
    runs_in_file = Counter(run.path for run in findings.runs)
    for run, case in shown:
        run_id = run.id if runs_in_file[run.path] > 1 else None
        above = [("Run", handle(run.path, case, run_id)), ("", _origin(run, case))]
        below = [("", _strip(run, case, console.width - _CARD_MARGIN)), ("Spent", Text(spending(case.bill)))]
        console.print()
        console.print(case_card(case, above, below))
    if shown:
        console.print(_legend())
        console.print(Text(f"  {how_to_show}", "dim"))
    if len(loops) > len(shown):
        console.print(f"\n{counted(len(loops) - len(shown), 'more loop')} not shown: --top 0 shows all.")
    print_recurring(console, findings.recurring, top)
    _print_signals(console, runs)
    _print_hints(console, runs)
    for run in findings.runs:
        if run.damaged_lines:
            _print_damage(console, run)
    if findings.skipped:
        console.print(Text(f"Passed over {counted(findings.skipped, 'file')} in no transcript format.", "dim"))
    if loops:
        console.print(Text("\nRepetition is evidence, not proof: read the calls before you act on them.", "italic"))


def _print_damage(console: Console, run: Run) -> None:
    lines = counted(run.damaged_lines, "damaged line")
    console.print(plain(f"Skipped {lines} in {run.path}, wholly or in part", "yellow"))
    for cause in run.damage:
        console.print(plain(f"  {cause}", "yellow"))


def _origin(run: Run, case: ScannedCase) -> Text:
    ended = case.ended or run.ended
    when = moment(ended) if ended else None
    return plain(" · ".join(filter(None, (run.format, when, counted(run.calls, "call")))), "dim")


def _strip(run: Run, case: ScannedCase, width: int) -> Text:
    marks = list(run.outcomes)
    for number in case.all_calls:
        marks[number - 1] = "loop"
    per_cell = max(math.ceil(len(marks) / max(width, _NARROWEST_STRIP)), 1)
    strip = Text(no_wrap=True)
    for start in range(0, len(marks), per_cell):
        strip.append(*next(drawn for mark, drawn in _MARKS.items() if mark in marks[start : start + per_cell]))
    return strip


def _legend() -> Text:
    legend = Text()
    for drawn, meaning in zip(_MARKS.values(), ("in the loop", "other failure", "edit", "other call"), strict=True):
        legend.append("  ").append(*drawn).append(f" {meaning}", "dim")
    return legend


def _print_hints(console: Console, runs: list[Run]) -> None:
    in_each_run = (sum(hint.at > run.inherited_calls for hint in run.hints) for run in runs)
    hinted = [number for number in in_each_run if number]
    if not hinted:
        return
    hints = counted(sum(hinted), "hint")
    console.print(Text(f"\nToo weak for a loop: {hints} due in {counted(len(hinted), 'run')}, listed by --json", "dim"))


def _print_signals(console: Console, runs: list[Run]) -> None:
    known = {(run.path, run.id, signal.evidence.tool) for run in runs for signal in run.signals}
    signals = [
        (signal.evidence, run)
        for run in runs
        for signal in run.signals
        if not (run.inherited and (run.inherited.path, run.inherited.id, signal.evidence.tool) in known)
    ]
    if not signals:
        return
    signals.sort(key=lambda pair: pair[0].failures, reverse=True)
    console.print(Text.assemble(("\nRepeated tool failures", "bold"), " (a signal, not a loop)"))
    for evidence, run in signals[:_LISTED_SIGNALS]:
        console.print(
            Text.assemble(plain(f"  {evidence.tool} failed {evidence.failures} times"), plain(f" in {run.path}", "dim"))
        )
    if len(signals) > _LISTED_SIGNALS:
        console.print(f"  and {len(signals) - _LISTED_SIGNALS} more, listed by --json")
    console.print(Text(f"  {SIGNAL_ADVICE}", "cyan"))
