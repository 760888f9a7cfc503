"""`failed-edit`: edits that keep failing to apply at one place, whatever each error says."""

from collections.abc import Container, Iterator
from dataclasses import dataclass

from loopwarden.engine.detectors.streak import Circumstances, Report, Streak
from loopwarden.engine.observations import Observation, SeenCall
from loopwarden.engine.rules import Rules

_MAX_STREAKS = 16
_GAP = 12  # calls


@dataclass(eq=False, slots=True)
class _Place:
    streak: Streak
    latest: SeenCall
    step: int


class FailedEdits:
    def __init__(self, rules: Rules, circumstances: Circumstances) -> None:
        self._rules = rules
        self._now = circumstances
        self._places: list[_Place] = []

    def forget(self, ended: Container[Streak]) -> None:
        self._places = [place for place in self._places if place.streak not in ended]

    def see(self, seen: Observation) -> Iterator[Report]:
        if (
            not isinstance(seen, SeenCall)
            or seen.role != "edit"
            or seen.ending != "finished"
            or "allowed" in seen.traits
        ):
            return
        if any(change.before is None for change in seen.changes):  # the file was written afresh
            yield from (Report(place.streak, "recovered") for place in self._places if place.latest.path == seen.path)
            self._places = [place for place in self._places if place.latest.path != seen.path]
        place = next((place for place in reversed(self._places) if _same_place(seen, place.latest)), None)
        if seen.outcome != "failed":
            if place:
                self._places.remove(place)
                yield Report(place.streak, "recovered")
            return
        if place is None or self._now.steps - place.step > _GAP:
            place = _Place(Streak("failed-edit", "failed-edit"), seen, self._now.steps)
            self._places = [*self._places[1 - _MAX_STREAKS :], place]
        elif seen.batch is not None and seen.batch == place.latest.batch:
            return
        place.latest, place.step = seen, self._now.steps
        place.streak.add(seen)
        if self._rules.reached("failed-edit", place.streak.rounds):
            yield Report(place.streak)


def _same_place(edit: SeenCall, earlier: SeenCall) -> bool:
    if edit.path != earlier.path:
        return False
    return len(edit.edit_key & earlier.edit_key) * 2 >= min(len(edit.edit_key), len(earlier.edit_key))
