"""`oscillation`: a change made, undone and made again."""

from collections import Counter
from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from loopwarden.bounded import BoundedDict
from loopwarden.engine import patterns, reasons
from loopwarden.engine.detectors.excuses import Recurrence, excuse_for
from loopwarden.engine.detectors.history import History
from loopwarden.engine.detectors.streak import Report, Streak
from loopwarden.engine.observations import Change, Observation, SeenCall, SeenPrompt
from loopwarden.engine.reasons import Reason
from loopwarden.engine.rules import Rules

_MAX_KEPT = 200
_GAP = 40  # steps
_SETTLED = 2  # other changes to the file, after which the agent has moved on
_THERE_AND_BACK = 2  # rounds
_SAME_SPOT = 0.8  # the share of the smaller edit's key that the other has too
_SMALLEST_TELLING_KEY = 5
_EXCUSES = (reasons.SAME_BATCH, reasons.ASKED_FOR, reasons.OTHER_REVISION)


class _Versions(NamedTuple):
    """Two versions of some text in a file, in no order."""

    path: str
    digests: frozenset[str]


@dataclass(slots=True)
class _Swing:
    """The edits between two versions."""

    streak: Streak
    latest: SeenCall
    step: int
    first_version: str  # what the first of them wrote
    was_undone: bool = False
    other_changes: int = 0  # to the file, since the latest round


class Oscillation:
    def __init__(self, rules: Rules, history: History) -> None:
        self._rules = rules
        self._history = history
        self._contents: BoundedDict[str, str] = BoundedDict(_MAX_KEPT)  # what each file was last written with
        self._swings: BoundedDict[_Versions, _Swing] = BoundedDict(_MAX_KEPT)

    def forget(self, ended: Container[Streak]) -> None:
        self._drop(lambda swing: swing.streak in ended)

    def see(self, seen: Observation) -> Iterator[Report]:
        if isinstance(seen, SeenPrompt):
            self._see_prompt(seen)
        if not isinstance(seen, SeenCall) or "allowed" in seen.traits:
            return
        for change in seen.changes:
            before = change.before or self._contents.pop(change.path, "")
            if change.before is None:
                self._contents[change.path] = change.after
            if before != change.after:
                versions = _Versions(change.path, frozenset((before, change.after)))
                yield from self._settle_others(versions)
                yield from self._see_change(seen, change, versions)

    def _see_prompt(self, prompt: SeenPrompt) -> None:
        """To go back is the person's choice, unless the agent has been swinging by itself."""
        if prompt.automatic or prompt.complaint:
            return
        if self._rules.heeds(reasons.PERSON_STEPPED_IN):
            self._drop(lambda swing: swing.streak.rounds <= _THERE_AND_BACK)

    def _drop(self, is_over: Callable[[_Swing], bool]) -> None:
        for versions, swing in list(self._swings.items()):
            if is_over(swing):
                del self._swings[versions]

    def _settle_others(self, changed: _Versions) -> Iterator[Report]:
        for versions, swing in self._swings.items():
            if versions.path == changed.path and versions != changed:
                swing.other_changes += 1
                if swing.other_changes == _SETTLED:
                    yield Report(swing.streak, "changed")

    def _see_change(self, call: SeenCall, change: Change, versions: _Versions) -> Iterator[Report]:
        history = self._history
        swing = self._swings.get(versions)
        if swing is None or history.steps_since(swing.step) > _GAP:
            swing = self._swings[versions] = _Swing(Streak(patterns.OSCILLATION), call, history.step, change.after)
        self._swings.move_to_end(versions)
        if swing.streak.rounds:
            if excuse := excuse_for(Recurrence(call, swing.latest, swing.step, history), _EXCUSES, self._rules):
                swing.streak.excuses[excuse] += 1
                return
            if change.after != swing.first_version:
                swing.was_undone = True
            if self._is_elsewhere(call, swing) and self._rules.heeds(reasons.ELSEWHERE_IN_THE_FILE):
                swing.streak = Streak(patterns.OSCILLATION)
        yield from self._go_round(swing, call, change.path)

    def _go_round(self, swing: _Swing, call: SeenCall, path: str) -> Iterator[Report]:
        swing.latest = call
        swing.step = self._history.step
        swing.other_changes = 0
        streak = swing.streak
        streak.add_round(call)
        streak.add_edits([path])
        if streak.rounds > 1:  # most changes are made once
            streak.doubts = Counter(_doubts_about(swing))
            yield from streak.report_if_loop(self._rules)

    def _is_elsewhere(self, call: SeenCall, swing: _Swing) -> bool:
        """One replacement is made again where a command has undone it, or else at another spot."""
        if swing.was_undone or call.call_key in swing.streak.call_keys:
            return False
        command_ran_between = self._history.ran_at > swing.step
        return not (command_ran_between and _is_same_spot(call, swing.latest))


def _doubts_about(swing: _Swing) -> Iterator[Reason]:
    if swing.was_undone:
        yield reasons.MAY_TEST_THE_FIX
    elif not swing.latest.edit_key:
        yield reasons.ELSEWHERE_IN_THE_FILE


def _is_same_spot(edit: SeenCall, previous: SeenCall) -> bool:
    shared = len(edit.edit_key & previous.edit_key)
    smaller = min(len(edit.edit_key), len(previous.edit_key))
    return shared >= _SAME_SPOT * max(smaller, _SMALLEST_TELLING_KEY)
