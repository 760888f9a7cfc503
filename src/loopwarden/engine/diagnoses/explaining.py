"""Explain a loop that has just gone round: its diagnosis, what has been tried, and the next step."""

import posixpath
import re
from collections import Counter
from itertools import pairwise

from loopwarden.engine import patterns
from loopwarden.engine.diagnoses import absences, aim, fate_of_edits, installations, waiting
from loopwarden.engine.diagnoses.catalogue import Reach, finding_of
from loopwarden.engine.diagnoses.stretch import Explanation, Stretch
from loopwarden.engine.observations import Diagnosis, SeenCall
from loopwarden.redact import excerpt
from loopwarden.regexes import regex

_MAX_TRIED = 4
_COMMAND_LENGTH = 80
_ROUNDS_AT_AN_OBSTACLE = 2

_FOLLOW_THE_VALUE = "Follow the wrong value back to where it first goes wrong, before the next edit."
_COPY_THE_TEXT = "Read the file as it is now, and copy a shorter piece of it exactly, tabs included."
_NOTHING_FOUND = (
    "Take it that it is not there, or check that you are looking in the right folder and at the right version."
)
_CLIENTS = regex(r"\b(?:git|gh|ssh|scp|rsync|curl|wget|pip3?|uv|npm|pnpm|yarn|cargo|apt(?:-get)?|docker|aws|gcloud)\b")


def explain(stretch: Stretch) -> Explanation:
    diagnosis = next(filter(None, (diagnose(stretch) for diagnose in _DIAGNOSES)), None)
    return Explanation(diagnosis, _tried(stretch), _next_step(stretch, diagnosis))


def _shown_by_latest_round(stretch: Stretch) -> Diagnosis | None:
    diagnosis = stretch.latest.clues.diagnosis
    finding = finding_of(diagnosis)
    if finding is None:
        return None
    if finding.reach is not Reach.OUTSIDE:
        return diagnosis
    times = sum(finding_of(call.clues.diagnosis) is finding for call in stretch.rounds)
    return diagnosis if times >= _ROUNDS_AT_AN_OBSTACLE and not _may_be_the_subject(stretch) else None


def _may_be_the_subject(stretch: Stretch) -> bool:
    """An agent that edits a program between its runs may be working on just this error."""
    latest = stretch.latest
    never_ran = latest.clues.diagnosis is not None and latest.clues.diagnosis.name == "refused"
    return bool(stretch.edited) and not (never_ran or _CLIENTS.search(latest.label))


# From the most telling to the least.
_DIAGNOSES = (
    waiting.earlier_question,
    _shown_by_latest_round,
    installations.two_installations,
    installations.installed_copy,
    absences.guessed_addresses,
    fate_of_edits.undone_by_a_tool,
    fate_of_edits.changed_nothing,
    fate_of_edits.never_applied,
    fate_of_edits.broke_the_syntax,
    fate_of_edits.wrote_the_failing_line,
    fate_of_edits.added_only_prints,
    aim.edits_outside_traceback,
    aim.same_edit_again,
    aim.nothing_changed,
)


def _next_step(stretch: Stretch, diagnosis: Diagnosis | None) -> str:
    if finding := finding_of(diagnosis):
        if finding.reach is Reach.OUTSIDE:
            return f"No other wording will help. This needs {finding.step}."
        return finding.step
    doubts_that_edits_run = stretch.pattern in (patterns.SAME_ANSWER, patterns.SYMPTOM)
    if doubts_that_edits_run and _edits_show_in_output(stretch):
        return _FOLLOW_THE_VALUE
    if stretch.pattern == patterns.SYMPTOM and not any(call.tries_a_fix for call in stretch.between):
        return patterns.SAME_ERROR.next_check
    if stretch.pattern == patterns.FAILED_EDIT and stretch.latest.clues.misses_its_text:
        return _COPY_THE_TEXT
    is_empty_search = all(call.role == "search" and "silent" in call.traits for call in stretch.rounds)
    return _NOTHING_FOUND if is_empty_search else ""


def _edits_show_in_output(stretch: Stretch) -> bool:
    if any(call.clues.shows_debug_prints for call in stretch.rounds):
        return True
    same_checks = [pair for pair in pairwise(stretch.rounds) if pair[0].call_key == pair[1].call_key]
    return bool(stretch.edited) and any(earlier.result_key != later.result_key for earlier, later in same_checks)


def _tried(stretch: Stretch) -> tuple[str, ...]:
    """The latest attempts, each once and with its outcome where that is not simply the same result."""
    rewordings = [call for call in stretch.rounds if call.role != "edit" and call.call_key != stretch.latest.call_key]
    fixes = [call for call in stretch.between if call.tries_a_fix or call.edited]
    if not stretch.pattern.counts_failures:
        fixes = []
    attempts = Counter(
        attempt_in(call, is_round=call in rewordings)
        for call in sorted([*rewordings, *fixes], key=lambda call: call.number)
    )
    return tuple(text if times == 1 else f"{text} ({times} times)" for text, times in attempts.items())[-_MAX_TRIED:]


def attempt_in(call: SeenCall, *, is_round: bool = False) -> str:
    if call.role == "edit" and call.path not in (None, "."):
        name = posixpath.basename(call.path or "")
        if call.fingerprint:
            return f"an edit of {name} that did not apply"
        return f"prints added to {name}" if call.clues.only_adds_prints else f"an edit of {name}"
    command = excerpt(re.sub(r"^cd \S+ && ", "", call.shown.command or call.label), _COMMAND_LENGTH)
    return f"{command}, which failed" if call.fingerprint and not is_round else command
