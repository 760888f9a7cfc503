"""`same-error` by one line: a symptom through change after change, or an obstacle under command after command.

The calls may all differ and all exit 0, and many looks may lie between them.
"""

import math
from collections import Counter, deque
from collections.abc import Container, Iterator
from dataclasses import dataclass

from loopwarden.bounded import remove_where
from loopwarden.engine import patterns, reasons
from loopwarden.engine.detectors.excuses import Recurrence, excuse_for, improves, patience_spent
from loopwarden.engine.detectors.history import NEVER, History
from loopwarden.engine.detectors.streak import Report, Streak
from loopwarden.engine.observations import Observation, SeenCall, Symptom
from loopwarden.engine.reasons import Reason
from loopwarden.engine.rules import Rules

_MAX_STREAKS = 32
_GAP = 30  # steps between two sightings
_OTHER_COMMAND_GAP = 8  # the same, where nothing was changed in between

_EXCUSES = (
    reasons.SAME_BATCH,
    reasons.OTHER_REVISION,
    reasons.PUT_RIGHT,
    reasons.OTHER_WORK_DONE,
)
_EXCUSES_WITHOUT_A_CHANGE = (*_EXCUSES, reasons.SENT_TOGETHER, reasons.WAITING, reasons.ASKED_FOR)


@dataclass(eq=False, slots=True)
class _Sightings:
    """One symptom that is being followed."""

    streak: Streak
    symptom: Symptom
    target: int | None
    latest: SeenCall
    step: int
    least_amount: float
    stood_still: bool = False  # some change left even the details of a failure as they were

    def include(self, symptom: Symptom) -> bool:
        is_other_target = len({self.target, symptom.target} - {None}) > 1
        return symptom.key == self.symptom.key and not is_other_target

    def note(self, symptom: Symptom, call: SeenCall, step: int) -> None:
        self.symptom = symptom
        self.target = self.target or symptom.target
        self.least_amount = min(self.least_amount, _amount_of(symptom))
        self.latest = call
        self.step = step


class Symptoms:
    def __init__(self, rules: Rules, history: History) -> None:
        self._rules = rules
        self._history = history
        self._followed: deque[_Sightings] = deque(maxlen=_MAX_STREAKS)
        self._tried_at = NEVER  # the latest attempt at a fix, before the call that is being seen

    def forget(self, ended: Container[Streak]) -> None:
        remove_where(self._followed, lambda sightings: sightings.streak in ended)

    def see(self, seen: Observation) -> Iterator[Report]:
        if not isinstance(seen, SeenCall) or "allowed" in seen.traits:
            return
        if self._followed:
            yield from self._let_go(seen)
        for symptom in seen.symptoms:
            known = next((sightings for sightings in reversed(self._followed) if sightings.include(symptom)), None)
            if known:
                yield from self._see_again(known, symptom, seen)
            else:
                self._follow(symptom, seen)
        if seen.tries_a_fix:
            self._tried_at = self._history.step

    def _let_go(self, call: SeenCall) -> Iterator[Report]:
        for sightings in remove_where(self._followed, self._is_long_ago):
            yield Report(sightings.streak, "unknown")
        for sightings in remove_where(self._followed, lambda sightings: _shows_it_gone(call, sightings)):
            yield Report(sightings.streak, "changed" if call.symptoms or call.fingerprint else "recovered")

    def _is_long_ago(self, sightings: _Sightings) -> bool:
        return self._history.steps_since(sightings.step) > _GAP

    def _follow(self, symptom: Symptom, call: SeenCall) -> None:
        streak = Streak(patterns.SYMPTOM)
        streak.add_round(call)
        self._followed.append(
            _Sightings(streak, symptom, symptom.target, call, self._history.step, _amount_of(symptom))
        )

    def _see_again(self, sightings: _Sightings, symptom: Symptom, call: SeenCall) -> Iterator[Report]:
        is_old_entry = symptom.entry is not None and symptom.entry == sightings.symptom.entry
        if is_old_entry:
            return
        streak, history = sightings.streak, self._history
        again = Recurrence(call, sightings.latest, sightings.step, history, patience_spent(streak.excuses))
        follows_a_change = self._tried_at > sightings.step or _makes_a_change_itself(call, streak)
        is_falling = _amount_of(symptom) < sightings.least_amount
        sightings.note(symptom, call, history.step)
        if not (follows_a_change or _is_another_way_round(symptom, again, streak)):
            return
        if excuse := self._excuse_for(again, follows_a_change=follows_a_change, is_falling=is_falling):
            streak.excuses[excuse] += 1
            return
        if call.fingerprint == again.previous.fingerprint:
            sightings.stood_still = True
        streak.add_edits(history.edited_since(again.previous_step))
        streak.add_round(call)
        streak.own_excerpt = symptom.line
        streak.symptom = symptom
        streak.doubts = Counter(_doubts_about(sightings))
        yield from streak.report_loop_or_suspicion(self._rules)

    def _excuse_for(self, again: Recurrence, *, follows_a_change: bool, is_falling: bool) -> Reason | None:
        if is_falling and self._rules.heeds(reasons.APPROACHING):
            return reasons.APPROACHING
        if _other_symptoms_changed(again) and self._rules.heeds(reasons.IN_THE_BACKGROUND):
            return reasons.IN_THE_BACKGROUND
        return excuse_for(again, _EXCUSES if follows_a_change else _EXCUSES_WITHOUT_A_CHANGE, self._rules)


def _amount_of(symptom: Symptom) -> float:
    return math.inf if symptom.amount is None else symptom.amount


def _doubts_about(sightings: _Sightings) -> Iterator[Reason]:
    yield reasons.ONLY_A_SYMPTOM
    is_one_check = len(sightings.streak.call_keys) == 1
    if is_one_check and not sightings.stood_still:
        yield reasons.DETAILS_DRIFT


def _makes_a_change_itself(call: SeenCall, streak: Streak) -> bool:
    """As `restart && curl` does. A build that fails, and is merely run again, changes nothing."""
    fails_again = bool(call.fingerprint) and call.call_key in streak.call_keys
    return call.tries_a_fix and not fails_again


def _is_another_way_round(symptom: Symptom, again: Recurrence, streak: Streak) -> bool:
    call = again.call
    is_new_command = call.role == "run" and call.call_key not in streak.call_keys
    is_soon = again.history.steps_since(again.previous_step) <= _OTHER_COMMAND_GAP
    return symptom.stops_every_command and is_new_command and is_soon


def _other_symptoms_changed(again: Recurrence) -> bool:
    """One look shows other trouble each time, and that is what the agent is working on."""
    if again.call.call_key != again.previous.call_key:
        return False
    if improves(again.call, again.previous):
        return True
    before = {symptom.key for symptom in again.previous.symptoms}
    return not before <= {symptom.key for symptom in again.call.symptoms}


def _shows_it_gone(call: SeenCall, sightings: _Sightings) -> bool:
    """A check that showed the symptom no longer does. A log may just not have its next entry yet."""
    is_same_check = call.call_key in sightings.streak.call_keys and call.ending == "finished"
    if not is_same_check or any(map(sightings.include, call.symptoms)):
        return False
    if sightings.streak.is_reported:
        return True
    is_log = call.role in ("read", "search")
    return not (is_log or call.symptoms or call.fingerprint)
