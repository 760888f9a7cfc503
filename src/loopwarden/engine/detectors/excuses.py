"""When a call that comes round again is no new round. Each detector names the excuses that it accepts."""

import posixpath
from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple

from loopwarden.engine import reasons
from loopwarden.engine.detectors.history import History
from loopwarden.engine.observations import SeenCall
from loopwarden.engine.reasons import Reason
from loopwarden.engine.rules import Rules
from loopwarden.regexes import regex

PATIENCE = 12  # times round that waiting can excuse
_LATER = 3  # steps, after which a slip that is made again is no retry
_FASTEST_REPLY = 1.0  # seconds
_FINDING = regex(r"(?P<file>[\w@./\\-]+\.[A-Za-z]{1,6}): (?:error\b|[A-Z]{1,4}\d{3,4}\b)")

# With these the agent had seen the result, and went round all the same.
_COST_PATIENCE = (reasons.WAITING, reasons.ASKED_FOR, reasons.OTHER_REVISION, reasons.OTHER_LINES)


class Recurrence(NamedTuple):
    """A call that comes round again, beside the time before."""

    call: SeenCall
    previous: SeenCall
    previous_step: int
    history: History
    patience_spent: int = 0


def excuse_for(again: Recurrence, accepted: Iterable[Reason], rules: Rules) -> Reason | None:
    """The first of the accepted excuses that holds."""
    for excuse in accepted:
        if rules.heeds(excuse) and _HOLDS[excuse](again):
            return excuse
    return None


def patience_spent(excuses: Counter[Reason]) -> int:
    return sum(excuses[excuse] for excuse in _COST_PATIENCE)


def improves(call: SeenCall, previous: SeenCall) -> bool:
    """Do fewer things fail, or more pass?"""
    if _more_tests_pass(call, previous):
        return True
    if call.tally and previous.tally:
        return call.tally < previous.tally
    return len(call.error_keys) < len(previous.error_keys)


def _more_tests_pass(call: SeenCall, previous: SeenCall) -> bool:
    return call.call_key == previous.call_key and call.passes > previous.passes > 0


def _is_in_same_batch(again: Recurrence) -> bool:
    return again.call.batch is not None and again.call.batch == again.previous.batch


def _was_sent_together(again: Recurrence) -> bool:
    call, previous = again.call, again.previous
    is_another_question = call.role == "other" and call.call_key != previous.call_key
    if call.batch or not is_another_question:
        return False
    if call.time and previous.time:
        return call.time - previous.time <= _FASTEST_REPLY
    return False


def _was_asked_for(again: Recurrence) -> bool:
    history = again.history
    if not history.reruns_asked:
        return False
    is_first_since_the_prompt = again.previous_step <= history.person_spoke_at
    return is_first_since_the_prompt or again.patience_spent < history.reruns_asked


def _is_about_other_revision(again: Recurrence) -> bool:
    return again.history.revision_moved_at > again.previous_step


def _is_waiting(again: Recurrence) -> bool:
    if again.patience_spent >= PATIENCE or _has_stopped_waiting(again):
        return False
    call, history = again.call, again.history
    has_slept = history.slept_at > again.previous_step
    says_pending = "pending" in call.traits
    is_bare_failure = call.outcome == "failed" and not history.job_may_be_running
    if is_bare_failure:
        return has_slept and says_pending
    return has_slept or says_pending


def _has_stopped_waiting(again: Recurrence) -> bool:
    call, history = again.call, again.history
    if "job_over" in call.traits:
        return True
    looks_for_a_restarted_job = call.role == "search" and history.job_started_at > again.previous_step
    return looks_for_a_restarted_job or bool(history.edited_since(again.previous_step))


def _wants_other_lines(again: Recurrence) -> bool:
    """This excuses one time round, and only as the streak's first excuse."""
    call, previous = again.call, again.previous
    if again.patience_spent or call.edited:
        return False
    is_trimmed_differently = call.call_key == previous.call_key and call.label != previous.label
    return is_trimmed_differently and again.history.steps_since(again.previous_step) == 1


def _was_put_right(again: Recurrence) -> bool:
    history = again.history
    return history.slips.was_put_right(again.previous_step) and history.steps_since(again.previous_step) > _LATER


def _follows_other_work(again: Recurrence) -> bool:
    """A check that was red all along is run again, after work on other files."""
    call, history = again.call, again.history
    edited = history.edited_since(again.previous_step)
    if not edited or any(posixpath.basename(path) in call.excerpt for path in edited):
        return False
    if again.previous_step in history.accepted_steps:  # a task was finished while it was red
        return True
    is_same_check = bool(call.fingerprint) and call.call_key == again.previous.call_key
    has_no_new_file = history.edited_until(again.previous_step).issuperset(edited)
    if has_no_new_file or not is_same_check:
        return False
    return history.work_done_at > again.previous_step or _is_finding_left_alone(again)


def _is_finding_left_alone(again: Recurrence) -> bool:
    """An agent that wants to fix a compiler's or a linter's finding looks at the file that it is in."""
    finding = _FINDING.match(again.call.excerpt)
    return finding is not None and not again.history.has_touched(finding["file"])


_HOLDS: dict[Reason, Callable[[Recurrence], bool]] = {
    reasons.SAME_BATCH: _is_in_same_batch,
    reasons.SENT_TOGETHER: _was_sent_together,
    reasons.ASKED_FOR: _was_asked_for,
    reasons.OTHER_REVISION: _is_about_other_revision,
    reasons.WAITING: _is_waiting,
    reasons.MORE_TESTS_PASS: lambda again: _more_tests_pass(again.call, again.previous),
    reasons.OTHER_LINES: _wants_other_lines,
    reasons.PUT_RIGHT: _was_put_right,
    reasons.OTHER_WORK_DONE: _follows_other_work,
}
