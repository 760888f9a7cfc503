"""A run's failures by their cause, loops or not, each with the remedies that were seen to work."""

from dataclasses import dataclass, field

from loopwarden.bounded import BoundedDict
from loopwarden.engine import silencing
from loopwarden.engine.evidence import result_of
from loopwarden.engine.observations import Observation, SeenCall
from loopwarden.engine.remedies import Remedy, remedy_for
from loopwarden.engine.rules import Rules

_MAX_CAUSES = 200
_MAX_CALLS = 200  # of one cause
_MAX_OPEN = 8
_ACTS_TO_REMEDY = 3  # after more, what passes may have been put right by any of them


@dataclass(slots=True)
class Recurrence:
    key: str
    result: str
    command: str
    times: int = 0
    calls: list[int] = field(default_factory=list)
    remedies: dict[str, Remedy] = field(default_factory=dict)


@dataclass(slots=True)
class _Unsolved:
    recurrence: Recurrence
    failure: SeenCall
    acts_since: list[SeenCall] = field(default_factory=list)


class Recurrences:
    def __init__(self) -> None:
        self.by_cause: BoundedDict[str, Recurrence] = BoundedDict(_MAX_CAUSES)
        self._unsolved: BoundedDict[str, _Unsolved] = BoundedDict(_MAX_OPEN)  # by agent

    def see(self, seen: Observation, rules: Rules) -> None:
        if not isinstance(seen, SeenCall):
            return
        self._look_for_remedy(seen)
        if _is_worth_counting(seen, rules):
            self._count(seen)

    def _count(self, call: SeenCall) -> None:
        key = call.shown.cause_key
        if key not in self.by_cause:
            self.by_cause[key] = Recurrence(key, result_of(call), call.shown.command or call.label)
        recurrence = self.by_cause[key]
        recurrence.times += 1
        if len(recurrence.calls) < _MAX_CALLS:
            recurrence.calls.append(call.number)
        self._unsolved[call.agent] = _Unsolved(recurrence, call)

    def _look_for_remedy(self, call: SeenCall) -> None:
        unsolved = self._unsolved.get(call.agent)
        if unsolved is None:
            return
        if remedy := remedy_for(unsolved.failure, unsolved.acts_since, call):
            unsolved.recurrence.remedies.setdefault(remedy.key, remedy)
        if call.role not in ("read", "search"):
            unsolved.acts_since.append(call)
        if remedy or call.role == "edit" or call.edited or len(unsolved.acts_since) >= _ACTS_TO_REMEDY:
            del self._unsolved[call.agent]


def _is_worth_counting(call: SeenCall, rules: Rules) -> bool:
    """An edit that misses, or a look at a file that is not there, is the agent's slip, and nothing in the project."""
    if not call.fingerprint or "allowed" in call.traits:
        return False
    was_stopped = call.ending in ("refused", "timeout")
    is_slip_of_a_tool = "shell" not in call.traits and call.role != "other"
    if not was_stopped and (is_slip_of_a_tool or "silent" in call.traits):
        return False
    return bool(call.shown.cause_key) and silencing.key_of(call) not in rules.silenced
