"""`edit-retry` without an identical failure: the gist of a result stays the same through edit after edit.

That is a wrong answer at exit 0, or one main error under details that drift.
"""

import math
from collections import Counter, deque
from collections.abc import Container, Iterator
from dataclasses import dataclass

from loopwarden.bounded import remove_where
from loopwarden.engine import patterns, reasons
from loopwarden.engine.detectors.excuses import Recurrence, excuse_for, improves
from loopwarden.engine.detectors.history import History
from loopwarden.engine.detectors.streak import Report, Streak
from loopwarden.engine.observations import Observation, SeenCall
from loopwarden.engine.reasons import Reason
from loopwarden.engine.rules import Rules

_MAX_STREAKS = 32
_GAP = 30  # steps
_CLEARLY_NEARER = 0.9
_EXCUSES = (reasons.ASKED_FOR, reasons.OTHER_REVISION, reasons.PUT_RIGHT, reasons.OTHER_WORK_DONE)


@dataclass(eq=False, slots=True)
class _Answer:
    """What one check has been saying."""

    streak: Streak
    latest: SeenCall
    step: int
    nearest: float  # the least distance so far between what a test found and what it wanted
    was_reworked: bool = False  # some file was edited in more than one round
    stood_still: bool = False  # an edit left even the details as they were


class Answers:
    def __init__(self, rules: Rules, history: History) -> None:
        self._rules = rules
        self._history = history
        self._answers: deque[_Answer] = deque(maxlen=_MAX_STREAKS)

    def forget(self, ended: Container[Streak]) -> None:
        remove_where(self._answers, lambda answer: answer.streak in ended)

    def see(self, seen: Observation) -> Iterator[Report]:
        if self._history.is_new_turn and self._rules.heeds(reasons.PERSON_STEPPED_IN):
            remove_where(self._answers, lambda answer: not answer.was_reworked)
        if not isinstance(seen, SeenCall) or seen.ending != "finished":
            return
        unchanged = None
        for answer in [answer for answer in self._answers if _asks_the_same(seen, answer.latest)]:
            if self._has_changed(answer, seen):
                yield self._report_change(answer, seen)
            elif improves(seen, answer.latest) and self._rules.heeds(reasons.IMPROVING):
                self._answers.remove(answer)
                yield Report(answer.streak, "changed")
            else:
                unchanged = answer
        if not self._is_an_answer(seen):
            return
        if unchanged:
            yield from self._go_round(unchanged, seen)
        else:
            self._follow(seen)

    def _has_changed(self, answer: _Answer, call: SeenCall) -> bool:
        is_long_ago = self._history.steps_since(answer.step) > _GAP
        return is_long_ago or not _has_same_gist(call, answer.latest)

    def _report_change(self, answer: _Answer, call: SeenCall) -> Report:
        """An answer that has only changed is kept, since it may come back."""
        if not _is_solved(call, answer.latest):
            return Report(answer.streak, "changed")
        self._answers.remove(answer)
        return Report(answer.streak, "recovered")

    def _is_an_answer(self, call: SeenCall) -> bool:
        has_gist = call.answer_key or call.comparison
        if not has_gist or "allowed" in call.traits:
            return False
        sounds_wrong = bool(call.fingerprint) or "sounds_wrong" in call.traits
        is_remedy = call.role == "run" and bool(call.remedy)
        if is_remedy and not sounds_wrong:  # a restart says the same each time, and is no check
            return False
        is_under_way = "pending" in call.traits and not call.error_key
        return not (is_under_way and self._rules.heeds(reasons.STILL_UNDER_WAY))

    def _follow(self, call: SeenCall) -> None:
        streak = Streak(patterns.EDIT_RETRY if call.fingerprint else patterns.SAME_ANSWER)
        streak.add_round(call)
        self._answers.append(_Answer(streak, call, self._history.step, _distance_in(call)))

    def _go_round(self, answer: _Answer, call: SeenCall) -> Iterator[Report]:
        again = Recurrence(call, answer.latest, answer.step, self._history)
        edited = self._history.edited_since(answer.step)
        answer.latest = call
        answer.step = self._history.step
        is_approaching = _approaches(call, again.previous, answer.nearest)
        answer.nearest = min(answer.nearest, _distance_in(call))
        if not (edited or _reads_a_change_back(again)):
            return
        if _has_same_details(call, again.previous):
            answer.stood_still = True
        streak = answer.streak
        if is_approaching and self._rules.heeds(reasons.APPROACHING):
            streak.excuses[reasons.APPROACHING] += 1
            yield Report(streak, "changed")
            return
        if excuse := excuse_for(again, _EXCUSES, self._rules):
            streak.excuses[excuse] += 1
            return
        if not edited:
            streak.attempts += 1
        if not edited or any(path in streak.edited for path in edited):
            answer.was_reworked = True
        streak.add_edits(edited)
        streak.add_round(call)
        streak.doubts = Counter(_doubts_about(answer))
        yield from streak.report_loop_or_suspicion(self._rules)


def _reads_a_change_back(again: Recurrence) -> bool:
    """A command that says nothing may have done nothing, and only the next look shows it."""
    history = again.history
    follows_the_change = again.previous_step < history.quiet_change_at < history.step
    return follows_the_change and not again.call.fingerprint


def _doubts_about(answer: _Answer) -> Iterator[Reason]:
    if not answer.was_reworked:
        yield reasons.NEW_FILE_EACH_TIME
    if answer.latest.fingerprint:
        yield reasons.ONLY_MAIN_ERROR
        if not answer.stood_still:
            yield reasons.DETAILS_DRIFT
    elif "sounds_wrong" not in answer.latest.traits:
        yield reasons.MAY_BE_RIGHT


def _has_same_gist(call: SeenCall, previous: SeenCall) -> bool:
    now, before = call.comparison, previous.comparison
    if now is None or before is None:
        return call.answer_key == previous.answer_key
    if now.subject != before.subject:
        return False
    # Where both sides are new, the test has got on to its next assertion.
    has_a_side_in_common = now.found == before.found or now.wanted == before.wanted
    both_are_bounds = now.is_bound and before.is_bound
    return has_a_side_in_common or both_are_bounds


def _has_same_details(call: SeenCall, previous: SeenCall) -> bool:
    """A wider tolerance changes the report, and not what was found."""
    now, before = call.comparison, previous.comparison
    finds_the_same = now is not None and before is not None and now.found == before.found
    return finds_the_same or call.fingerprint == previous.fingerprint


def _distance_in(call: SeenCall) -> float:
    return call.comparison.distance if call.comparison else math.inf


def _approaches(call: SeenCall, previous: SeenCall, nearest: float) -> bool:
    """To move what is wanted towards what was found is no progress."""
    now, before = call.comparison, previous.comparison
    if now is None or before is None:
        return False
    has_wandered = before.distance > nearest  # values that wander set a small record now and then
    to_beat = nearest * _CLEARLY_NEARER if has_wandered else nearest
    return now.wanted == before.wanted and now.distance < to_beat


def _asks_the_same(call: SeenCall, previous: SeenCall) -> bool:
    if call.role == "edit":  # some editing tools run the check themselves
        return previous.role == "edit" and (call.action_key == previous.action_key or _has_same_gist(call, previous))
    if call.fingerprint and _has_same_gist(call, previous):  # a failing check is often narrowed between rounds
        return call.role == previous.role
    return call.call_key == previous.call_key


def _is_solved(call: SeenCall, previous: SeenCall) -> bool:
    if "sounds_right" in call.traits:
        return True
    shows_an_error = call.fingerprint or call.error_key
    return bool(previous.fingerprint) and not shows_an_error
