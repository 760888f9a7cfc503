"""`failed-edit`: edits that keep failing to apply at one spot, whatever each error says."""

from collections import deque
from collections.abc import Container, Iterator
from dataclasses import dataclass

from loopwarden.bounded import remove_where
from loopwarden.engine import patterns, reasons
from loopwarden.engine.detectors.excuses import Recurrence, excuse_for
from loopwarden.engine.detectors.history import History
from loopwarden.engine.detectors.streak import Report, Streak
from loopwarden.engine.observations import Observation, SeenCall
from loopwarden.engine.rules import Rules

_MAX_STREAKS = 16
_GAP = 12  # steps
_SAME_SPOT = 0.5  # the share of the smaller edit's key that the other has too
_EXCUSES = (reasons.SAME_BATCH,)


@dataclass(eq=False, slots=True)
class _Spot:
    """A part of a file at which edits have failed."""

    streak: Streak
    latest: SeenCall
    step: int


class FailedEdits:
    def __init__(self, rules: Rules, history: History) -> None:
        self._rules = rules
        self._history = history
        self._spots: deque[_Spot] = deque(maxlen=_MAX_STREAKS)

    def forget(self, ended: Container[Streak]) -> None:
        remove_where(self._spots, lambda spot: spot.streak in ended)

    def see(self, seen: Observation) -> Iterator[Report]:
        if not isinstance(seen, SeenCall) or not _is_attempt_to_edit(seen):
            return
        writes_file_afresh = any(change.before is None for change in seen.changes)
        if writes_file_afresh:
            for rewritten in remove_where(self._spots, lambda spot: spot.latest.path == seen.path):
                yield Report(rewritten.streak, "recovered")
        spot = self._spot_of(seen)
        if seen.outcome == "failed":
            yield from self._see_failure(spot, seen)
        elif spot:
            self._spots.remove(spot)
            yield Report(spot.streak, "recovered")

    def _spot_of(self, edit: SeenCall) -> _Spot | None:
        return next((spot for spot in reversed(self._spots) if _is_same_spot(edit, spot.latest)), None)

    def _see_failure(self, spot: _Spot | None, edit: SeenCall) -> Iterator[Report]:
        history = self._history
        if spot is None or history.steps_since(spot.step) > _GAP:
            spot = _Spot(Streak(patterns.FAILED_EDIT), edit, history.step)
            self._spots.append(spot)
        elif excuse := excuse_for(Recurrence(edit, spot.latest, spot.step, history), _EXCUSES, self._rules):
            spot.streak.excuses[excuse] += 1
            return
        spot.latest = edit
        spot.step = history.step
        spot.streak.add_round(edit)
        yield from spot.streak.report_if_loop(self._rules)


def _is_attempt_to_edit(call: SeenCall) -> bool:
    is_finished_edit = call.role == "edit" and call.ending == "finished"
    return is_finished_edit and "allowed" not in call.traits


def _is_same_spot(edit: SeenCall, previous: SeenCall) -> bool:
    if edit.path != previous.path:
        return False
    shared = len(edit.edit_key & previous.edit_key)
    smaller = min(len(edit.edit_key), len(previous.edit_key))
    return shared >= _SAME_SPOT * smaller
