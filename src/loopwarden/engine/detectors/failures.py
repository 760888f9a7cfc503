"""The same failure again: `retry`, `timeout`, `refusal`, `edit-retry` and `same-error`."""

from collections import deque
from collections.abc import Container, Iterator
from dataclasses import dataclass, field

from loopwarden.bounded import remove_where
from loopwarden.engine import patterns, reasons
from loopwarden.engine.detectors.excuses import Recurrence, excuse_for, patience_spent
from loopwarden.engine.detectors.history import NEVER, History
from loopwarden.engine.detectors.streak import MAX_LISTED, Report, Streak
from loopwarden.engine.observations import Observation, SeenCall
from loopwarden.engine.patterns import Pattern
from loopwarden.engine.reasons import Reason
from loopwarden.engine.rules import Rules

_MAX_STREAKS = 32
_FIXES_FOR_EDIT_RETRY = 2

# The most steps that may lie between two rounds.
_SAME_CALL_GAP = 40  # after more than this, the agent has been doing something else
_SOLVED_WORK_GAP = 12  # the same, where it has got something else working meanwhile
_REWORDING_GAP = 20  # between rewordings of one command that fail in just the same way
_OTHER_COMMAND_GAP = 10  # between different commands that hit one error
_OTHER_CALL_GAP = 3  # the same for other tools, whose slips are soon put right
_OTHER_TARGET_GAP = 2  # between calls whose errors agree only once the paths are taken out

_FAR_APART = 10  # steps
_FAR_IN_A_NEW_TASK = 4
_FREE_PROBES = 6  # looks for other things that are not there, after which the agent seems lost

_EXCUSES = (
    reasons.SAME_BATCH,
    reasons.MORE_TESTS_PASS,
    reasons.SENT_TOGETHER,
    reasons.OTHER_LINES,
    reasons.WAITING,
    reasons.ASKED_FOR,
    reasons.OTHER_REVISION,
    reasons.PUT_RIGHT,
    reasons.OTHER_WORK_DONE,
)


@dataclass(eq=False, slots=True)
class _Failure:
    """One failure that is being followed, and the calls that have met it."""

    streak: Streak
    latest: SeenCall
    step: int
    fingerprints: dict[str, str | None] = field(default_factory=dict)  # by the key of each call
    others_between: set[str | None] = field(default_factory=set)  # other fingerprints that those calls gave

    def was_met_by(self, call: SeenCall) -> bool:
        return call.call_key in self.fingerprints

    def note_call(self, call: SeenCall, step: int) -> None:
        self.latest = call
        self.step = step
        if len(self.fingerprints) < MAX_LISTED:
            self.fingerprints[call.call_key] = call.fingerprint or self.fingerprints.get(call.call_key)

    def note_other_failure(self, call: SeenCall) -> None:
        if len(self.others_between) < MAX_LISTED:
            self.others_between.add(call.fingerprint)


class Failures:
    def __init__(self, rules: Rules, history: History) -> None:
        self._rules = rules
        self._history = history
        self._failures: deque[_Failure] = deque(maxlen=_MAX_STREAKS)
        self._solved_at = NEVER

    @property
    def streaks(self) -> list[Streak]:
        return [failure.streak for failure in self._failures]

    def forget(self, ended: Container[Streak]) -> None:
        remove_where(self._failures, lambda failure: failure.streak in ended)

    def see(self, seen: Observation) -> Iterator[Report]:
        if not isinstance(seen, SeenCall) or "allowed" in seen.traits:
            return
        if "commits" in seen.traits:
            self._solved_at = self._history.step
        met_again = self._failure_met_by(seen)
        for failure in list(self._failures):
            may_bear_on_it = seen.role == failure.latest.role or seen.call_key in failure.fingerprints
            if may_bear_on_it and failure is not met_again:
                yield from self._see_other_result(failure, seen)
        if met_again:
            yield from self._go_round(met_again, seen)
            met_again.note_call(seen, self._history.step)
        elif seen.fingerprint:
            self._follow(seen)

    def _follow(self, call: SeenCall) -> None:
        failure = _Failure(Streak(patterns.RETRY), call, self._history.step)
        failure.streak.add_round(call)
        failure.note_call(call, self._history.step)
        self._failures.append(failure)

    def _failure_met_by(self, call: SeenCall) -> _Failure | None:
        if not call.fingerprint:
            return self._failure_printed_by(call)
        for failure in reversed(self._failures):
            if failure.was_met_by(call):
                if self._fails_the_same_way(call, failure):
                    return failure
            elif self._hits_the_same_error(call, failure):
                return failure
        return None

    def _failure_printed_by(self, call: SeenCall) -> _Failure | None:
        """A script that catches the error and prints it exits 0, and is still up against it."""
        for failure in self._failures:
            is_recent = self._history.steps_since(failure.step) <= _OTHER_COMMAND_GAP
            if is_recent and call.error_key and call.error_key == failure.latest.error_key:
                return failure
        return None

    def _fails_the_same_way(self, call: SeenCall, failure: _Failure) -> bool:
        """Does a call that has met the failure before meet it again?"""
        has_same_fingerprint = failure.fingerprints[call.call_key] == call.fingerprint
        is_same_failure = has_same_fingerprint or _both_refused(call, failure.latest)
        if not is_same_failure:
            return False
        if failure.streak.is_reported:
            return True
        gap = self._history.steps_since(failure.step)
        if self._solved_at > failure.step and self._rules.heeds(reasons.SOLVED_WORK_BETWEEN):
            return gap <= _SOLVED_WORK_GAP
        return gap <= _SAME_CALL_GAP

    def _hits_the_same_error(self, call: SeenCall, failure: _Failure) -> bool:
        """Does a call that has not met the failure before meet it now?"""
        previous = failure.latest
        gap = self._history.steps_since(failure.step)
        if gap > _longest_gap_between(call, previous):
            return False
        if self._follows_the_persons_answer(failure) and self._rules.heeds(reasons.PERSON_STEPPED_IN):
            return False
        is_in_other_package = call.label == previous.label and call.folder != previous.folder
        if is_in_other_package and self._rules.heeds(reasons.OTHER_PACKAGE):
            return False
        if _is_same_error(call, previous):
            return True
        return gap <= _OTHER_TARGET_GAP and _are_alike(call, previous)

    def _follows_the_persons_answer(self, failure: _Failure) -> bool:
        """Has the person spoken since the case's last round, and the agent gone on to other things?"""
        if not failure.streak.is_reported:
            return False
        has_spoken = failure.step <= self._history.person_spoke_at
        return has_spoken and self._history.steps_since(failure.step) > _OTHER_CALL_GAP

    def _see_other_result(self, failure: _Failure, call: SeenCall) -> Iterator[Report]:
        """What a result that is not this failure means for its streak."""
        if _shows_recovery(call, failure):
            self._failures.remove(failure)
            if call.role == "run":
                self._solved_at = self._history.step
            yield Report(failure.streak, "recovered")
        elif not failure.was_met_by(call):
            return
        elif call.outcome == "failed" and call.ending != "refused":
            failure.note_other_failure(call)
            yield Report(failure.streak, "changed")
        else:
            yield Report(failure.streak, "unknown")

    def _go_round(self, failure: _Failure, call: SeenCall) -> Iterator[Report]:
        streak = failure.streak
        again = Recurrence(call, failure.latest, failure.step, self._history, patience_spent(streak.excuses))
        if excuse := self._excuse_for(again, failure):
            streak.excuses[excuse] += 1
            return
        streak.doubts[reasons.OTHER_FAILURE_BETWEEN] = len(failure.others_between)
        if self._is_only_alike(call, failure):
            streak.doubts[reasons.ONLY_ALIKE] = 1
        edited = self._history.edited_since(failure.step)
        if not edited and self._is_far_from(failure):
            streak.doubts[reasons.FAR_APART] = 1
        streak.add_edits(edited)
        streak.add_round(call)
        streak.pattern = _pattern_of(streak, call)
        yield from streak.report_loop_or_suspicion(self._rules)

    def _excuse_for(self, again: Recurrence, failure: _Failure) -> Reason | None:
        if excuse := excuse_for(again, _EXCUSES, self._rules):
            return excuse
        if _is_probe(again.call, failure) and self._rules.heeds(reasons.PROBING):
            return reasons.PROBING
        return None

    def _is_far_from(self, failure: _Failure) -> bool:
        has_new_task = self._history.new_task_at >= failure.step
        return self._history.steps_since(failure.step) > (_FAR_IN_A_NEW_TASK if has_new_task else _FAR_APART)

    def _is_only_alike(self, call: SeenCall, failure: _Failure) -> bool:
        if failure.was_met_by(call):
            return False
        got_on_meanwhile = "shell" not in call.traits and self._history.ran_at > failure.step
        return got_on_meanwhile or not _is_same_error(call, failure.latest)


def _longest_gap_between(call: SeenCall, previous: SeenCall) -> int:
    is_rewording = call.role == "run" and call.action_key == previous.action_key
    says_the_same = call.fingerprint == previous.fingerprint and "silent" not in call.traits
    if is_rewording and says_the_same:
        return _REWORDING_GAP
    is_command = "shell" in call.traits and call.role != "edit"
    return _OTHER_COMMAND_GAP if is_command else _OTHER_CALL_GAP


def _is_probe(call: SeenCall, failure: _Failure) -> bool:
    """One thing that is missing excuses one more look for it. Other things excuse several."""
    both_only_look = {call.role, failure.latest.role} <= {"read", "search"}
    is_new_look = both_only_look and not failure.was_met_by(call)
    if not is_new_look or call.ending != "finished":
        return False
    free_probes = 1 if _is_same_error(call, failure.latest) else _FREE_PROBES
    return failure.streak.excuses[reasons.PROBING] < free_probes


def _both_refused(call: SeenCall, previous: SeenCall) -> bool:
    return call.ending == previous.ending == "refused"


def _is_same_error(call: SeenCall, previous: SeenCall) -> bool:
    """Do two different calls hit one error? A bare exit status or a timeout counts only between rewordings."""
    has_same_fingerprint = call.fingerprint == previous.fingerprint
    if "silent" in call.traits or call.ending == "timeout":
        is_rewording = call.role == "run" and call.action_key == previous.action_key
        return is_rewording and has_same_fingerprint
    is_about_other_file = "shell" not in call.traits and call.path != previous.path
    if is_about_other_file:
        return False
    if has_same_fingerprint:
        return True
    if call.tally or previous.tally:
        return False  # one error that two reports share does not make them one failure
    return call.error_key in previous.error_keys or previous.error_key in call.error_keys


def _are_alike(call: SeenCall, previous: SeenCall) -> bool:
    """Do the errors agree once their paths are taken out?"""
    if _both_refused(call, previous):
        return True
    if "silent" in call.traits or call.tally:
        return False
    return call.tool == previous.tool and call.bare_error_key == previous.bare_error_key


def _shows_recovery(call: SeenCall, failure: _Failure) -> bool:
    if call.outcome == "failed" or call.ending != "finished":
        return False
    if failure.was_met_by(call):
        return True
    previous = failure.latest
    is_rewording = call.role == previous.role and call.action_key == previous.action_key
    if not is_rewording:
        return False
    if call.role == "edit":
        return call.path == previous.path or reasons.ONLY_ALIKE in failure.streak.doubts
    if call.role == "run":
        # Where one command alone has failed, another that works may just test something else.
        return len(failure.fingerprints) > 1
    return True


def _pattern_of(streak: Streak, call: SeenCall) -> Pattern:
    if call.ending == "timeout":
        return patterns.TIMEOUT
    if call.ending == "refused":
        return patterns.REFUSAL
    if len(streak.call_keys) > 1:
        is_edit_of_known_text = call.role == "edit" and bool(call.edit_key)
        return patterns.FAILED_EDIT if is_edit_of_known_text else patterns.SAME_ERROR
    if call.role == "edit":
        return patterns.FAILED_EDIT
    if streak.attempts >= _FIXES_FOR_EDIT_RETRY:
        return patterns.EDIT_RETRY
    return patterns.RETRY
