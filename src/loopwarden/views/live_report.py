"""`status` and `report`, drawn for a terminal."""

from rich.console import Console
from rich.text import Text

from loopwarden.engine.cases import Case
from loopwarden.engine.messages import headline
from loopwarden.engine.signals import SIGNAL_ADVICE
from loopwarden.views.budget_text import budget_lines
from loopwarden.views.case_card import case_card, handle, plain
from loopwarden.views.case_facts import agent_name, spent_row
from loopwarden.views.gate_text import gate_lines
from loopwarden.views.live_text import chosen_cases, hint_lines, signal_lines
from loopwarden.views.quantities import counted, duration
from loopwarden.views.short_ids import short_ids
from loopwarden.views.snapshot import LiveRun
from loopwarden.views.spending_text import spending

_PAST = {"notify": "told the person", "nudge": "nudged", "block": "refused a call", "stop": "stopped the turn"}


def print_status(console: Console, runs: list[LiveRun], now: float) -> None:
    ids = short_ids(run.id for run in runs)
    for run in sorted(runs, key=lambda run: not run.needs_attention):
        console.print(_heading(run, ids[run.id], now))
        for case in run.open_cases:
            whose = f", subagent {agent_name(case)}" if agent_name(case) else ""
            console.print(Text.assemble(plain(f"  {headline(case)}", "red"), plain(f" (case {case.id}{whose})", "dim")))
            if case.spent:
                console.print(plain(f"    Spent in it: {spending(case.spent)}", "dim"))
        _print_rest(console, run)


def print_cases(console: Console, runs: list[LiveRun], now: float, *, agents: bool, history: bool) -> None:
    ids = short_ids(run.id for run in runs)
    for run in runs:
        console.print(_heading(run, ids[run.id], now))
        cases = chosen_cases(run, agents=agents, history=history)
        for case in cases:
            below = [(label, plain(text)) for label, text in (spent_row(case), ("Done", _deliveries(run, case)))]
            console.print(case_card(case, [("Run", handle(run.id, case))], below))
        if not cases:
            console.print(Text("  No loops." if history else "  No open loops.", "green"))
        _print_rest(console, run)
        if run.signals:
            console.print(Text(f"  {SIGNAL_ADVICE}", "cyan"))
        for line in hint_lines(run, agents=agents, history=history):
            console.print(plain(f"  {line}", "dim"))


def _heading(run: LiveRun, short_id: str, now: float) -> Text:
    age = f"{'ended' if run.ended else 'active'} {duration(max(now - run.updated, 1))} ago"
    facts = f"  {run.format} · {short_id} · {counted(run.calls, 'call')} · {run.mode} · {age}"
    return Text.assemble(("● ", _colour(run)), plain(run.project or "", "bold"), plain(facts, "dim"))


def _colour(run: LiveRun) -> str:
    if run.needs_attention:
        return "red"
    if run.is_in_doubt:
        return "yellow"
    return "dim" if run.ended else "green"


def _print_rest(console: Console, run: LiveRun) -> None:
    if run.stop and run.stop.cause == "budget":
        console.print(Text("  Stopped at its budget. `loopwarden dismiss` allows as much again.", "bold red"))
    elif run.stop:
        console.print(Text("  Stopped by loopwarden. A new prompt or `loopwarden dismiss` lets it go on.", "bold red"))
    for line in gate_lines(run.gates):
        console.print(plain(f"  {line}", "red" if line.startswith(("Check: red", "Check: timed")) else ""))
    for line in budget_lines(run):
        console.print(plain(f"  {line}"))
    for line in signal_lines(run):
        console.print(plain(f"  {line}", "yellow"))


def _deliveries(run: LiveRun, case: Case) -> str:
    return ", ".join(f"{_PAST[told.action]} at {told.at}" for told in run.told if told.case == case.id)
