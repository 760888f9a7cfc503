"""Suspicions only: failure upon failure, or one remedy again and again. The results differ, so neither opens a case."""

from collections import deque
from collections.abc import Container, Iterator
from typing import NamedTuple

from loopwarden.bounded import BoundedDict
from loopwarden.engine import patterns
from loopwarden.engine.detectors.history import History
from loopwarden.engine.detectors.streak import Report, Streak
from loopwarden.engine.observations import Observation, SeenCall, SeenPrompt
from loopwarden.engine.rules import Rules

_MAX_REMEDIES = 16
_REMEDY_GAP = 20  # steps
_SAME_BREATH = 2  # steps within which a second restart is part of the first


class _Remedy(NamedTuple):
    streak: Streak
    step: int


class Setbacks:
    def __init__(self, rules: Rules, history: History) -> None:
        self._rules = rules
        self._history = history
        self._acts: deque[SeenCall] = deque(maxlen=rules.threshold + 2)
        self._remedies: BoundedDict[str, _Remedy] = BoundedDict(_MAX_REMEDIES)

    def forget(self, ended: Container[Streak]) -> None:
        """Its streaks join no case."""

    def see(self, seen: Observation) -> Iterator[Report]:
        if isinstance(seen, SeenPrompt) and seen.new_task:
            self._acts.clear()
            self._remedies.clear()
        if not isinstance(seen, SeenCall) or "allowed" in seen.traits:
            return
        if self._is_an_act(seen):
            yield from self._see_act(seen)
        if seen.remedy:
            yield from self._see_remedy(seen, seen.remedy)

    def _is_an_act(self, call: SeenCall) -> bool:
        """A look that finds nothing and an edit that applies say nothing of how the work goes."""
        if call.ending in ("cancelled", "running") or self._history.reruns_asked:
            return False
        is_failed_edit = call.role == "edit" and bool(call.fingerprint)
        if not (is_failed_edit or call.role in ("run", "other")):
            return False
        return call.batch is None or all(act.batch != call.batch for act in self._acts)

    def _see_act(self, call: SeenCall) -> Iterator[Report]:
        if any(_improves_on(call, act) for act in self._acts):
            self._acts.clear()
        self._acts.append(call)
        if not call.fingerprint:
            return
        failures = [act for act in self._acts if act.fingerprint and "pending" not in act.traits]
        if call in failures and len(failures) > self._rules.threshold_for(patterns.SETBACKS.kind):
            streak = Streak(patterns.SETBACKS)
            for failure in failures:
                streak.add_round(failure)
            yield from streak.report_suspicion(self._rules)

    def _see_remedy(self, call: SeenCall, name: str) -> Iterator[Report]:
        history, known = self._history, self._remedies.get(name)
        if known is None or history.steps_since(known.step) > _REMEDY_GAP:
            streak = Streak(patterns.REMEDY)
            streak.add_round(call)
        else:
            streak = known.streak
            if history.steps_since(known.step) > _SAME_BREATH:
                streak.add_round(call)
        self._remedies[name] = _Remedy(streak, history.step)
        if self._rules.reached(streak.kind, streak.rounds):
            yield from streak.report_suspicion(self._rules)


def _improves_on(call: SeenCall, earlier: SeenCall) -> bool:
    if call.call_key != earlier.call_key or not earlier.fingerprint:
        return False
    if not call.fingerprint:
        return True
    if call.comparison and earlier.comparison and call.comparison.distance < earlier.comparison.distance:
        return True
    return call.tally < earlier.tally or call.passes > earlier.passes
