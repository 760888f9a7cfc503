"""The same failure again: `retry`, `edit-retry` and `same-error`."""

from collections.abc import Container, Iterator
from dataclasses import dataclass, field

from loopwarden.engine.detectors.streak import MAX_LISTED, PATIENCE, Circumstances, Pattern, Report, Streak
from loopwarden.engine.observations import Observation, SeenCall
from loopwarden.engine.rules import Kind, Rules

_MAX_STREAKS = 32
_SAME_CALL_GAP = 40  # calls; after more than this, the agent has been doing something else
_SOLVED_WORK_GAP = 12  # the same, where it has got something else working meanwhile
_OTHER_COMMAND_GAP = 10  # between different commands that hit one wall
_OTHER_CALL_GAP = 3  # the same for other tools, whose slips are soon put right
_OTHER_TARGET_GAP = 2  # between calls whose errors agree only once the paths are taken out

_ONLY_ALIKE = "only alike"


@dataclass(eq=False, slots=True)
class _Wall:
    streak: Streak
    latest: SeenCall
    step: int
    failures: dict[str, str | None] = field(default_factory=dict)  # by call
    excused: int = 0
    # Each doubt asks for one more round: another failure that showed in between, or rounds that are only alike.
    doubts: set[str | None] = field(default_factory=set)
    reported: bool = False


class Failures:
    def __init__(self, rules: Rules, circumstances: Circumstances) -> None:
        self._rules = rules
        self._now = circumstances
        self._walls: list[_Wall] = []
        self._solved_at = -1

    @property
    def streaks(self) -> list[Streak]:
        return [wall.streak for wall in self._walls]

    def forget(self, ended: Container[Streak]) -> None:
        self._walls = [wall for wall in self._walls if wall.streak not in ended]

    def see(self, seen: Observation) -> Iterator[Report]:
        if not isinstance(seen, SeenCall) or "allowed" in seen.traits:
            return
        if "commits" in seen.traits:
            self._solved_at = self._now.steps
        wall = self._wall_hit_by(seen) if seen.fingerprint else self._wall_mentioned_by(seen)
        for other in [other for other in self._walls if other is not wall]:
            yield from self._move_past(other, seen)
        if not seen.fingerprint and wall is None:
            return
        if wall is None:
            wall = _Wall(Streak("retry", "retry"), seen, self._now.steps)
            self._walls = [*self._walls[1 - _MAX_STREAKS :], wall]
            wall.streak.add(seen)
        elif self._counts(wall, seen):
            yield from self._go_round(wall, seen)
        wall.latest, wall.step = seen, self._now.steps
        if len(wall.failures) < MAX_LISTED:
            wall.failures[seen.call_key] = seen.fingerprint or wall.failures.get(seen.call_key)

    def _wall_hit_by(self, call: SeenCall) -> _Wall | None:
        for wall in reversed(self._walls):
            gap = self._now.steps - wall.step
            if call.call_key in wall.failures:
                limit = _SOLVED_WORK_GAP if self._solved_at > wall.step else _SAME_CALL_GAP
                same = (
                    wall.failures[call.call_key] == call.fingerprint or call.ending == wall.latest.ending == "refused"
                )
                if same and (gap <= limit or wall.reported):
                    return wall
            elif wall.reported and wall.step <= self._now.asked_at and gap > _OTHER_CALL_GAP:
                continue  # the person has set a new task since, so this is a new stretch
            elif call.label == wall.latest.label and call.folder != wall.latest.folder:
                continue  # one command taken round several packages
            elif (
                gap <= (_OTHER_COMMAND_GAP if "shell" in call.traits and call.role != "edit" else _OTHER_CALL_GAP)
                and _same_error(call, wall.latest)
            ) or (gap <= _OTHER_TARGET_GAP and _alike(call, wall.latest)):
                return wall
        return None

    def _wall_mentioned_by(self, call: SeenCall) -> _Wall | None:
        """A script that catches the error and prints it exits 0, and is still up against it."""
        recent = (wall for wall in self._walls if self._now.steps - wall.step <= _OTHER_COMMAND_GAP)
        return next((wall for wall in recent if call.error_key and call.error_key == wall.latest.error_key), None)

    def _move_past(self, wall: _Wall, call: SeenCall) -> Iterator[Report]:
        """What a result that is not this failure means for the streak."""
        same_call = call.call_key in wall.failures
        if call.outcome != "failed" and call.ending == "finished" and (same_call or _gets_through(call, wall)):
            self._walls.remove(wall)
            self._solved_at = self._now.steps if call.role == "run" else self._solved_at
            yield Report(wall.streak, "recovered")
        elif same_call and call.outcome == "failed" and call.ending != "refused":
            if len(wall.doubts) < MAX_LISTED:
                wall.doubts.add(call.fingerprint)
            yield Report(wall.streak, "changed")
        elif same_call:
            yield Report(wall.streak, "unknown")

    def _counts(self, wall: _Wall, call: SeenCall) -> bool:
        if call.batch is not None and call.batch == wall.latest.batch:
            return False
        if call.call_key == wall.latest.call_key and call.passes > wall.latest.passes > 0:
            return False  # new tests pass beside an old failure
        if _sent_together(call, wall.latest):
            return False
        wants_other_lines = (
            call.call_key == wall.latest.call_key and call.label != wall.latest.label and not call.edited
        )
        if wants_other_lines and self._now.steps == wall.step + 1 and not wall.excused:
            wall.excused += 1
            return False
        waiting = self._now.is_waiting(call, wall.step) and wall.excused < PATIENCE
        if waiting or self._now.excuses(wall.step, wall.excused):
            wall.excused += 1
            return False
        return True

    def _go_round(self, wall: _Wall, call: SeenCall) -> Iterator[Report]:
        streak = wall.streak
        got_on_meanwhile = "shell" not in call.traits and self._now.ran_at > wall.step
        if call.call_key not in wall.failures and (got_on_meanwhile or not _same_error(call, wall.latest)):
            wall.doubts.add(_ONLY_ALIKE)
        streak.note_edits(self._now.edited_since(wall.step))
        streak.add(call)
        streak.kind, streak.pattern = _name(streak, call)
        if self._rules.reached(streak.kind, streak.rounds, extra=0 if wall.reported else len(wall.doubts)):
            wall.reported = True
            yield Report(streak)


def _sent_together(call: SeenCall, earlier: SeenCall) -> bool:
    """Where a format marks no batches: different questions, answered faster than a model can reply."""
    if call.role != "other" or call.call_key == earlier.call_key or call.batch or not (call.time and earlier.time):
        return False
    return call.time - earlier.time <= 1


def _same_error(call: SeenCall, earlier: SeenCall) -> bool:
    """Do two different calls hit one wall? A bare exit status or a timeout counts only between rewordings."""
    if "silent" in call.traits or call.ending == "timeout":
        return call.fingerprint == earlier.fingerprint and call.action_key == earlier.action_key and call.role == "run"
    if call.path != earlier.path and "shell" not in call.traits:
        return False
    if call.tally or earlier.tally:
        return call.fingerprint == earlier.fingerprint
    return (
        call.error_key in earlier.error_keys
        or earlier.error_key in call.error_keys
        or call.fingerprint == earlier.fingerprint
    )


def _alike(call: SeenCall, earlier: SeenCall) -> bool:
    if call.ending == earlier.ending == "refused":
        return True
    telling = "silent" not in call.traits and not call.tally
    return telling and call.bare_error_key == earlier.bare_error_key and call.tool == earlier.tool


def _gets_through(call: SeenCall, wall: _Wall) -> bool:
    """Does a call that was not among the failing ones show that the wall is gone?"""
    if call.role != wall.latest.role or call.action_key != wall.latest.action_key:
        return False
    if call.role == "edit":
        return call.path == wall.latest.path or _ONLY_ALIKE in wall.doubts
    return len(wall.failures) > 1 or call.role != "run"


def _name(streak: Streak, call: SeenCall) -> tuple[Kind, Pattern]:
    kind: Kind = "retry" if len(streak.repeated) == 1 else "same-error"
    if call.ending in ("timeout", "refused"):
        return kind, "timeout" if call.ending == "timeout" else "refusal"
    if call.role == "edit" and (kind == "retry" or call.edit_key):
        return "failed-edit", "failed-edit"
    if streak.attempts >= 2 and kind == "retry":
        return "edit-retry", "edit-retry"
    return kind, "retry" if kind == "retry" else "same-error"
