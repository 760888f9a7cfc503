"""The attempts cannot reach the failure: they are elsewhere, or the same again, or there are none."""

import posixpath

from loopwarden.engine.diagnoses import catalogue
from loopwarden.engine.diagnoses.rows import named
from loopwarden.engine.diagnoses.stretch import Stretch
from loopwarden.engine.observations import Diagnosis

_NAMED_FILES = 3
_FEWEST_SENDINGS = 2
_UNKNOWN_FILES = (".", "(unnamed file)")


def edits_outside_traceback(stretch: Stretch) -> Diagnosis | None:
    """An assertion's stack has only the test in it, and so has that of a script which fails by itself."""
    clues = stretch.latest.clues
    if len(clues.stack) <= 1 or not stretch.edited or any(path in _UNKNOWN_FILES for path in stretch.edited):
        return None
    on_the_stack = {posixpath.basename(file) for file in clues.stack}
    edited = list(dict.fromkeys(map(posixpath.basename, stretch.edited)))
    if not on_the_stack.isdisjoint(edited):
        return None
    function = f"{named(clues.function)} of " if clues.function else ""
    files = ", ".join(map(named, edited[:_NAMED_FILES])) + (" and others" if len(edited) > _NAMED_FILES else "")
    fact = (
        f"The error is raised in {function}{named(posixpath.basename(clues.stack[-1]))}."
        f" The edits are in {files}, which its traceback does not pass through."
    )
    return catalogue.EDITS_OUTSIDE_TRACEBACK.says(fact)


def same_edit_again(stretch: Stretch) -> Diagnosis | None:
    latest = stretch.latest
    if latest.role != "edit" or "opaque" in latest.traits or not stretch.pattern.counts_failures:
        return None
    sendings = [call for call in stretch.rounds if call.call_key == latest.call_key]
    if len(sendings) < _FEWEST_SENDINGS:
        return None
    return catalogue.SAME_EDIT_AGAIN.says("This very edit had been sent before, character for character.")


def nothing_changed(stretch: Stretch) -> Diagnosis | None:
    """A command that waits, or asks another machine, can get another answer with nothing changed here."""
    latest = stretch.latest
    is_one_command = all(call.call_key == latest.call_key for call in stretch.rounds)
    fails_in_the_code = bool(latest.fingerprint) and bool(latest.tally or latest.clues.stack)
    may_change_by_itself = any(call.edited or call.traits & {"sleeps", "pending"} for call in stretch.rounds)
    if not (stretch.is_whole and is_one_command and fails_in_the_code) or may_change_by_itself or stretch.between:
        return None
    return catalogue.NOTHING_CHANGED.says("No edit and no other command came between the latest runs.")
