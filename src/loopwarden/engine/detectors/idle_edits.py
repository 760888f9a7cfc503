"""`failed-edit` without an error: a script is to change a file, and the file looks the same after each try."""

import posixpath
from collections import Counter, deque
from collections.abc import Container, Iterator
from dataclasses import dataclass, field

from loopwarden.engine import patterns, reasons
from loopwarden.engine.detectors.history import History
from loopwarden.engine.detectors.streak import Report, Status, Streak
from loopwarden.engine.observations import Observation, SeenCall
from loopwarden.engine.outline import is_sweep, overlap
from loopwarden.engine.rules import Rules

_MAX_SCRIPTS = 12
_GAP = 6  # steps
_SAME_AIM = 0.5  # the overlap of two scripts


@dataclass(slots=True)
class _Attempts:
    """Like scripts that were run on one file."""

    latest: SeenCall
    step: int
    streak: Streak = field(default_factory=lambda: Streak(patterns.IDLE_EDIT))
    scripts: deque[SeenCall] = field(default_factory=lambda: deque(maxlen=_MAX_SCRIPTS))  # of its rounds
    is_checked: bool = False  # the agent has looked at the file since the latest
    view: str | None = None  # the key of what it saw


class IdleEdits:
    def __init__(self, rules: Rules, history: History) -> None:
        self._rules = rules
        self._history = history
        self._attempts: _Attempts | None = None

    def forget(self, ended: Container[Streak]) -> None:
        if self._attempts and self._attempts.streak in ended:
            self._attempts = None

    def see(self, seen: Observation) -> Iterator[Report]:
        if self._history.is_new_turn:
            yield from self._close("unknown")
        if not isinstance(seen, SeenCall):
            return
        if seen.edited:
            yield from self._see_edit(seen)
        elif self._attempts and _checks(seen, self._attempts):
            yield from self._see_check(self._attempts, seen)

    def _see_edit(self, call: SeenCall) -> Iterator[Report]:
        attempts, step = self._attempts, self._history.step
        if attempts and self._is_another_try(call, attempts):
            attempts.latest = call
            attempts.step = step
            attempts.is_checked = False
            return
        yield from self._close("changed")
        if call.outline.wording and "allowed" not in call.traits:
            self._attempts = _Attempts(call, step)

    def _is_another_try(self, call: SeenCall, attempts: _Attempts) -> bool:
        if call.edited != attempts.latest.edited or self._history.steps_since(attempts.step) > _GAP:
            return False
        return overlap(call.outline.wording, attempts.latest.outline.wording) >= _SAME_AIM

    def _see_check(self, attempts: _Attempts, look: SeenCall) -> Iterator[Report]:
        if look.result_key != attempts.view:
            yield Report(attempts.streak, "recovered")
            attempts.streak = Streak(patterns.IDLE_EDIT)
            attempts.scripts.clear()
        attempts.view = look.result_key
        attempts.is_checked = True
        streak = attempts.streak
        streak.add_round(attempts.latest)
        attempts.scripts.append(attempts.latest)
        streak.doubts = Counter([reasons.ONLY_IN_OUTLINE])
        if is_sweep([script.outline for script in attempts.scripts]):
            streak.doubts[reasons.DIFFERENT_THINGS] = 1
        yield from streak.report_if_loop(self._rules)
        if self._rules.reached(streak.kind, streak.rounds):
            yield from streak.report_suspicion(self._rules)

    def _close(self, status: Status) -> Iterator[Report]:
        if self._attempts:
            yield Report(self._attempts.streak, status)
        self._attempts = None


def _checks(look: SeenCall, attempts: _Attempts) -> bool:
    """Is this the first look after the latest try that would show its effect?"""
    if attempts.is_checked or look.role not in ("read", "search"):
        return False
    if "silent" in look.traits:  # an empty diff says that nothing has changed, but an empty search may be the aim
        return look.role == "read"
    is_same_file = posixpath.basename(look.path or "") == posixpath.basename(attempts.latest.edited[0])
    return is_same_file and bool(look.lines)
