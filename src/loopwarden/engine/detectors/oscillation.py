"""`oscillation`: a change made, undone and made again."""

from collections.abc import Container, Iterator
from dataclasses import dataclass

from loopwarden.engine.detectors.streak import Circumstances, Report, Streak
from loopwarden.engine.observations import Change, Observation, SeenCall, SeenPrompt
from loopwarden.engine.rules import Rules

_MAX_KEPT = 200
_GAP = 40  # calls
_SETTLED = 2  # other changes to the file, after which the agent has moved on


@dataclass(slots=True)
class _Swing:
    streak: Streak
    step: int
    batch: str | None
    directions: set[str]
    place: frozenset[int] = frozenset()
    other_changes: int = 0


class Oscillation:
    def __init__(self, rules: Rules, circumstances: Circumstances) -> None:
        self._rules = rules
        self._now = circumstances
        self._contents: dict[str, str] = {}  # what each file was last written with
        self._swings: dict[tuple[str, frozenset[str]], _Swing] = {}

    def forget(self, ended: Container[Streak]) -> None:
        self._swings = {key: swing for key, swing in self._swings.items() if swing.streak not in ended}

    def see(self, seen: Observation) -> Iterator[Report]:
        if isinstance(seen, SeenPrompt) and not (seen.automatic or seen.complaint):
            # Going back is the person's choice, unless the agent has been swinging by itself.
            self._swings = {key: swing for key, swing in self._swings.items() if swing.streak.rounds > 2}
        if not isinstance(seen, SeenCall) or "allowed" in seen.traits:
            return
        for change in seen.changes:
            before = change.before or self._contents.pop(change.path, "")
            if change.before is None:
                self._contents[change.path] = change.after
            if before != change.after:
                yield from self._swing(seen, change, (change.path, frozenset((before, change.after))))
        for kept in (self._contents, self._swings):
            while len(kept) > _MAX_KEPT:
                kept.pop(next(iter(kept)))  # type: ignore[call-overload]

    def _swing(self, call: SeenCall, change: Change, key: tuple[str, frozenset[str]]) -> Iterator[Report]:
        for other_key, other in self._swings.items():
            if other_key[0] == change.path and other_key != key:
                other.other_changes += 1
                if other.other_changes == _SETTLED:
                    yield Report(other.streak, "changed")
        swing = self._swings.pop(key, None)
        if swing is None or self._now.steps - swing.step > _GAP:
            swing = _Swing(Streak("oscillation", "oscillation"), self._now.steps, None, set())
        self._swings[key] = swing
        if (call.batch is not None and call.batch == swing.batch) or (
            swing.streak.rounds and self._now.excuses(swing.step, 0)
        ):
            return
        shared = len(call.edit_key & swing.place)
        same_place = self._now.ran_at > swing.step and shared >= 0.8 * max(min(len(call.edit_key), len(swing.place)), 5)
        swing.step, swing.batch, swing.place, swing.other_changes = self._now.steps, call.batch, call.edit_key, 0
        swing.directions.add(change.after)
        if len(swing.directions) == 1 and not same_place and call.call_key not in swing.streak.repeated:
            swing.streak = Streak("oscillation", "oscillation")
        swing.streak.add(call)
        swing.streak.note_edits([change.path])
        undone = len(swing.directions) > 1
        # Three steps may be a test of the fix: take it out, see red, put it back.
        if (undone or call.edit_key) and self._rules.reached("oscillation", swing.streak.rounds, extra=undone):
            yield Report(swing.streak)
