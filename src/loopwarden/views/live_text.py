"""A live run in plain words, for the status line and for Claude Code's mod."""

from msgspec import Struct

from loopwarden.engine.cases import Case, pattern_of
from loopwarden.engine.events import MAIN_AGENT, OWN_WORDS
from loopwarden.engine.hints import Hint
from loopwarden.engine.messages import headline
from loopwarden.engine.signals import SIGNAL_ADVICE
from loopwarden.redact import excerpt
from loopwarden.views.gate_text import gate_lines
from loopwarden.views.quantities import counted
from loopwarden.views.reason_text import why
from loopwarden.views.snapshot import LiveRun

_BAND_LENGTH = 100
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
    if run is None or not run.main_cases:
        return ""
    cases = run.main_cases
    longest = max(cases, key=lambda case: case.evidence.rounds)
    noun = "failures" if pattern_of(longest).counts_failures else "repeats"
    return f"loop: {len(cases)} active · max {longest.evidence.rounds} {noun}"


def mod_view(run: LiveRun | None, action: list[str]) -> ModView:
    view = ModView(status_line(run), pane=report_lines(run))
    if run:
        view.toasts = [Note(case.id, case.summary) for case in run.open_cases]
        view.band = next((Note(case.id, excerpt(headline(case), _BAND_LENGTH)) for case in run.main_cases[::-1]), None)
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
    sections = [_case_lines(case) for case in chosen_cases(run, agents=agents, history=history)] or [no_loops]
    if gates := gate_lines(run.gates):
        sections.append(gates)
    if run.signals:
        sections.append([*signal_lines(run), f"  {SIGNAL_ADVICE}"])
    return [line for section in sections for line in ("", *section)][1:]


def hint_lines(run: LiveRun, *, agents: bool, history: bool) -> list[str]:
    """Only for a report that the person asks for: nothing that stays on the screen shows a hint."""
    hints = [hint for hint in run.hints if agents or hint.agent == MAIN_AGENT]
    if not history:
        hints = hints[-_LATEST_HINTS:]
    return [_hint_line(hint) for hint in hints]


def signal_lines(run: LiveRun) -> list[str]:
    return [f"Signal: {signal.evidence.tool} failed {signal.evidence.failures} times lately" for signal in run.signals]


def _report_text(run: LiveRun | None, *, agents: bool, history: bool) -> str:
    lines = report_lines(run, agents=agents, history=history)
    if run and (hints := hint_lines(run, agents=agents, history=history)):
        lines += ["", *hints]
    return "\n".join(lines)


def _hint_line(hint: Hint) -> str:
    whom = "the agent" if hint.agent == MAIN_AGENT else f"subagent {hint.agent}"
    return f"Hint to {whom} after call {hint.at}: {hint.message.removeprefix(OWN_WORDS).strip()}"


def _case_lines(case: Case) -> list[str]:
    evidence = case.evidence
    facts = {
        "Agent": "" if case.agent == MAIN_AGENT else case.agent,
        "Call": evidence.command,
        "Folder": evidence.folder,
        "Result": evidence.excerpt,
        "Edited": ", ".join(path.removeprefix(f"{evidence.folder}/") for path in evidence.edited[:5]),
        "Calls": ", ".join(map(str, case.calls[-10:])),
        "Why": why(case),
        "Next": case.next_check,
    }
    return [
        f"{case.summary} ({case.kind}, {case.status})",
        *(f"  {name}: {text}" for name, text in facts.items() if text),
    ]


def _tracked_lines(run: LiveRun | None) -> list[str]:
    tracked = run.tracked if run else []
    lines = [f"{counted(failure.failures, 'time')}: {failure.excerpt} ({failure.command})" for failure in tracked]
    return lines or ["No failures are being tracked."]
