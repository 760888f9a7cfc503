"""A live run in plain words, for the status line and for Claude Code's mod."""

from msgspec import Struct

from loopwarden.engine.cases import Case, pattern_of
from loopwarden.engine.events import MAIN_AGENT, OWN_WORDS
from loopwarden.engine.hints import Hint
from loopwarden.engine.messages import headline
from loopwarden.engine.signals import SIGNAL_ADVICE
from loopwarden.views.budget_text import budget_lines, budget_status
from loopwarden.views.case_facts import evidence_rows, spent_row
from loopwarden.views.case_handle import arguments_for
from loopwarden.views.gate_text import gate_lines
from loopwarden.views.quantities import counted
from loopwarden.views.reason_text import why
from loopwarden.views.snapshot import CheckView, LiveRun

_NOTE_LENGTH = 140
_LATEST_HINTS = 3


class Note(Struct):
    case: int
    text: str


class ModView(Struct):
    status: str = ""
    band: Note | None = None
    toasts: list[Note] = []  # the mod shows each once
    pane: list[str] = []
    text: str = ""  # the answer to a command


def status_line(run: LiveRun | None) -> str:
    if run is None:
        return ""
    return " · ".join(filter(None, (loop_status(run.main_cases), _check_status(run.gates.checks), budget_status(run))))


def loop_status(cases: list[Case]) -> str:
    if not cases:
        return ""
    longest = max(cases, key=lambda case: case.evidence.rounds)
    noun = "failures" if pattern_of(longest).counts_failures else "repeats"
    if longest.runs:
        noun = "runs"
    return f"loop: {len(cases)} active · max {longest.evidence.rounds} {noun}"


def _check_status(checks: list[CheckView]) -> str:
    red = next((check for check in checks if check.is_red), None)
    if red is None:
        return ""
    state = "red" if red.state == "red" else "timed out"
    return f"check: {state}, attempt {red.attempts} of {red.max_attempts}" if red.held else f"check: {state}"


def _note(case: Case) -> Note:
    """The error is never cut for the sake of the command."""
    whose = f"{case.agent_type or 'A subagent'}: " if case.agent != MAIN_AGENT else ""
    text = f"{whose}{headline(case)}"
    if len(text) > _NOTE_LENGTH and case.evidence.excerpt:
        text = f"{whose}{case.summary}: {case.evidence.excerpt}"
    return Note(case.id, text)


def mod_view(run: LiveRun | None, action: list[str]) -> ModView:
    view = ModView(status_line(run), pane=report_lines(run))
    if run:
        view.toasts = list(map(_note, run.open_cases))
        view.band = next(map(_note, reversed(run.main_cases)), None)
    match action:
        case ["report", *flags] if set(flags) <= {"--agents", "--history"}:
            view.text = _report_text(run, agents="--agents" in flags, history="--history" in flags)
        case ["report", *_]:
            view.text = "Usage: /loop-report [--agents] [--history]"
        case ["spiral"]:
            view.text = "\n".join([*_tracked_lines(run), f"The band is {'up' if view.band else 'down'}."])
        case ["reset"]:
            view.text = "Cleared all cases and counts."
    return view


def chosen_cases(run: LiveRun, *, agents: bool, history: bool) -> list[Case]:
    cases = run.cases if history else run.open_cases
    if not agents:
        cases = [case for case in cases if case.agent == MAIN_AGENT]
    return sorted(cases, key=lambda case: (case.status != "open", -case.id))


def report_lines(run: LiveRun | None, *, agents: bool = False, history: bool = False) -> list[str]:
    no_loops = ["No loops." if history else "No open loops."]
    if run is None:
        return no_loops
    sections = [_case_lines(run, case) for case in chosen_cases(run, agents=agents, history=history)] or [no_loops]
    if gates := [*gate_lines(run.gates), *budget_lines(run)]:
        sections.append(gates)
    if run.signals:
        sections.append([*signal_lines(run), f"  {SIGNAL_ADVICE}"])
    return [line for section in sections for line in ("", *section)][1:]


def hint_lines(run: LiveRun, *, agents: bool, history: bool) -> list[str]:
    """Only for a report that the person asks for: nothing that stays on the screen shows a hint."""
    hints = [hint for hint in run.hints if agents or hint.agent == MAIN_AGENT]
    if not history:
        hints = hints[-_LATEST_HINTS:]
    return [_hint_line(hint, run) for hint in hints]


def signal_lines(run: LiveRun) -> list[str]:
    return [f"Signal: {signal.evidence.tool} failed {signal.evidence.failures} times lately" for signal in run.signals]


def _report_text(run: LiveRun | None, *, agents: bool, history: bool) -> str:
    lines = report_lines(run, agents=agents, history=history)
    if run and (hints := hint_lines(run, agents=agents, history=history)):
        lines += ["", *hints]
    return "\n".join(lines)


def _hint_line(hint: Hint, run: LiveRun) -> str:
    whom = "the agent" if hint.agent == MAIN_AGENT else f"subagent {run.agent_types.get(hint.agent, hint.agent)}"
    return f"Hint to {whom} after call {hint.at}: {hint.message.removeprefix(OWN_WORDS).strip()}"


def _case_lines(run: LiveRun, case: Case) -> list[str]:
    rows = [*evidence_rows(case), spent_row(case), ("Why", why(case)), ("Next", case.next_check)]
    rows.append(("Rounds", f"loopwarden show {arguments_for(run.id, case)}"))
    return [f"{case.summary} ({case.kind}, {case.status})", *(f"  {name}: {text}" for name, text in rows if text)]


def _tracked_lines(run: LiveRun | None) -> list[str]:
    tracked = run.tracked if run else []
    lines = [f"{counted(failure.failures, 'time')}: {failure.excerpt} ({failure.command})" for failure in tracked]
    return lines or ["No failures are being tracked."]
