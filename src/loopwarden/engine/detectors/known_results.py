"""How often an agent has had each result, and each line of a file. `repeats.py` looks for loops in these counts."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from loopwarden.bounded import BoundedDict
from loopwarden.engine import reasons
from loopwarden.engine.detectors.excuses import Recurrence, excuse_for, patience_spent
from loopwarden.engine.detectors.history import NEVER, History
from loopwarden.engine.detectors.known_lines import KnownLines
from loopwarden.engine.observations import SeenCall
from loopwarden.engine.reasons import Reason
from loopwarden.engine.rules import Rules

_MAX_CALLS = 200
_EXCUSES = (reasons.SAME_BATCH, reasons.WAITING, reasons.ASKED_FOR, reasons.OTHER_REVISION)


class Sighting(NamedTuple):
    """A call, and how well the agent knew its result."""

    call: SeenCall
    times: int  # how often the agent has now had this result
    first: SeenCall  # the first such call; the call itself where only its lines are known
    excuses: Counter[Reason] | None = None  # for the times that do not count

    @property
    def is_news(self) -> bool:
        return self.times == 1

    @property
    def repeats_a_call(self) -> bool:
        return self.call is not self.first


@dataclass(slots=True)
class _Known:
    """The calls with one key, since their result last changed."""

    first: SeenCall
    latest: SeenCall
    step: int
    times: int = 1
    excuses: Counter[Reason] | None = None  # few calls ever come again


class KnownResults:
    def __init__(self, rules: Rules, history: History) -> None:
        self._rules = rules
        self._history = history
        self._calls: BoundedDict[str, _Known] = BoundedDict(_MAX_CALLS)
        self._lines = KnownLines()
        # When a known call last gave another result, or a tool of unknown effect was used in a new way.
        self._moved_at = NEVER

    def see(self, call: SeenCall) -> Sighting | None:
        """None for a repeat that has an excuse."""
        key = repeat_key(call)
        known = self._calls.pop(key, None)
        if known and _has_same_result(call, known.first):
            self._calls[key] = known
            return self._see_repeat(known, call)
        self._calls[key] = _Known(call, call, self._history.step)
        return self._see_new_result(call, has_changed=known is not None)

    def clear(self) -> None:
        self._calls.clear()
        self._lines.clear()

    def clear_all_but(self, call: SeenCall) -> None:
        key = repeat_key(call)
        kept = self._calls[key]
        self.clear()
        self._calls[key] = kept

    def _see_repeat(self, known: _Known, call: SeenCall) -> Sighting | None:
        if known.excuses is None:
            known.excuses = Counter()
        again = Recurrence(call, known.latest, known.step, self._history, patience_spent(known.excuses))
        known.latest = call
        known.step = self._history.step
        if excuse := self._excuse_for(again):
            known.excuses[excuse] += 1
            return None
        known.times += 1
        times = max(known.times, self._lines.see(call))
        return Sighting(call, times, known.first, known.excuses)

    def _excuse_for(self, again: Recurrence) -> Reason | None:
        serves_another_step = again.call.role == "other" and self._moved_at > again.previous_step
        if serves_another_step and self._rules.heeds(reasons.SERVES_ANOTHER_STEP):
            return reasons.SERVES_ANOTHER_STEP
        return excuse_for(again, _EXCUSES, self._rules)

    def _see_new_result(self, call: SeenCall, *, has_changed: bool) -> Sighting | None:
        """The call is new or its result has changed, but it may still show nothing but known lines."""
        history = self._history
        may_have_moved = has_changed or call.role == "other"
        if may_have_moved and call.outcome != "failed":
            self._moved_at = history.step
        news = Sighting(call, 1, call)
        times = self._lines.see(call)
        if times == 1:
            return news
        if call.role == "search" and self._rules.heeds(reasons.NEW_SEARCH):
            return None
        if has_changed:
            return news
        has_just_slept = history.steps_since(history.slept_at) <= 1
        if has_just_slept and self._rules.heeds(reasons.WAITING):
            return news
        return Sighting(call, times, call)


def repeat_key(call: SeenCall) -> str:
    """All no-ops are one call, and so are searches that find nothing under whichever options."""
    if call.role == "nothing":
        return "nothing"
    if "silent" in call.traits and call.search_key:
        return call.search_key
    return call.call_key + "".join(change.after for change in call.changes)


def _has_same_result(call: SeenCall, first: SeenCall) -> bool:
    if "opaque" in call.traits:
        return False
    # An editor shows the file, which grows with each copy of an insertion.
    makes_same_change = call.role == "edit" and bool(call.changes and first.changes)
    if makes_same_change and call.outcome == first.outcome:
        return True
    return call.role == "nothing" or call.result_key == first.result_key
