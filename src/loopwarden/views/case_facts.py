"""A case as labelled lines of plain text, for the terminal's card and for the pane."""

from loopwarden.engine.cases import Case, pattern_of
from loopwarden.engine.events import MAIN_AGENT
from loopwarden.engine.messages import edited_files
from loopwarden.views.quantities import counted
from loopwarden.views.short_ids import short_ids
from loopwarden.views.spending_text import spending

_LISTED_CALLS = 10
_LISTED_FILES = 4
_LISTED_PATTERNS = 3
_ID_LENGTH = 8


def agent_name(case: Case) -> str:
    """Empty for the main agent. A subagent goes by its type, and the end of its id tells two of a type apart."""
    if case.agent == MAIN_AGENT:
        return ""
    return f"{case.agent_type} ({case.agent[-_ID_LENGTH:]})" if case.agent_type else case.agent


def evidence_rows(case: Case) -> list[tuple[str, str]]:
    """Some texts are empty, and their rows are left out."""
    evidence, pattern = case.evidence, pattern_of(case)
    has_only_edits = all(attempt.startswith("an edit of") and "not apply" not in attempt for attempt in evidence.tried)
    return [
        ("Agent", agent_name(case)),
        ("Steps" if pattern.has_steps else "Call", _within(evidence.command, evidence.folder)),
        ("Folder", evidence.folder or ""),
        ("Said" if pattern.quotes_speech else "Result", evidence.excerpt),
        ("At", evidence.where),
        ("Cause", case.diagnosis.fact if case.diagnosis else ""),
        ("Edited", _files(edited_files(case))),
        ("Tried", "" if has_only_edits else "; ".join(evidence.tried)),
        _calls_row(case),
        *_folded_rows(case),
        ("Runs", ", ".join(short_ids(case.runs).values())),
    ]


def spent_row(case: Case) -> tuple[str, str]:
    return "Spent", spending(case.spent) if case.spent else ""


def _within(text: str, folder: str | None) -> str:
    if folder in (None, "", "/", "."):
        return text
    return text.replace(f" {folder}/", " ")


def _files(paths: list[str]) -> str:
    shown = ", ".join(paths[:_LISTED_FILES])
    if len(paths) <= _LISTED_FILES:
        return shown
    return f"{shown} and {counted(len(paths) - _LISTED_FILES, 'more file')}"


def _calls_row(case: Case) -> tuple[str, str]:
    """Words are no calls, so a case of words has only the calls that they followed."""
    if case.runs or not case.calls:
        return "Calls", ""
    if not case.evidence.command:
        return "When", f"after {'call' if len(case.calls) == 1 else 'calls'} {_numbers(case.calls)}"
    return "Calls", f"{_numbers(case.calls)} (noticed at {case.opened_at})"


def _folded_rows(case: Case) -> list[tuple[str, str]]:
    texts = [f"{folded.summary}: {_numbers(folded.calls)}" for folded in case.folded[:_LISTED_PATTERNS]]
    if len(case.folded) > _LISTED_PATTERNS:
        texts.append(f"and {counted(len(case.folded) - _LISTED_PATTERNS, 'more pattern')}")
    return [("Also", text) for text in texts]


def _numbers(calls: tuple[int, ...]) -> str:
    numbers = [str(number) for number in calls]
    if len(numbers) > _LISTED_CALLS:
        numbers[_LISTED_CALLS - 2 : -1] = [f"({len(numbers) - _LISTED_CALLS + 1} more)"]
    return ", ".join(numbers)
