"""`respawn`: subagents started one after another, each of which ends on the same failure."""

from collections.abc import Container, Iterator
from dataclasses import dataclass, field

from loopwarden.bounded import BoundedDict
from loopwarden.engine import patterns, reasons
from loopwarden.engine.detectors.streak import MAX_LISTED, Report, Streak
from loopwarden.engine.events import MAIN_AGENT
from loopwarden.engine.observations import Observation, SeenCall
from loopwarden.engine.rules import Rules

_MAX_SUBAGENTS = 20


@dataclass(slots=True)
class _Subagent:
    first_call: int
    last_call: int
    main_calls_before: int
    failure: SeenCall | None = None  # how its latest command failed
    has_committed: bool = False
    edited: set[str] = field(default_factory=set)

    @property
    def fingerprint(self) -> str | None:
        return self.failure.fingerprint if self.failure else None

    def see(self, call: SeenCall) -> None:
        self.last_call = call.number
        room = MAX_LISTED - len(self.edited)
        self.edited.update(call.edited[:room])
        if "commits" in call.traits:
            self.has_committed = True
        if call.role != "run":
            return
        if call.fingerprint and "silent" not in call.traits:
            self.failure = call
        elif call.outcome == "passed":
            self.failure = None

    def follows(self, earlier: "_Subagent") -> bool:
        """Was this one started by a later call of the main agent, after the other had ended?"""
        return earlier.last_call < self.first_call and earlier.main_calls_before < self.main_calls_before


class Respawn:
    """Unlike the other detectors, this one sees the calls of all agents."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._subagents: BoundedDict[str, _Subagent] = BoundedDict(_MAX_SUBAGENTS)
        self._main_calls = 0
        self._streak: Streak | None = None
        self._fingerprint: str | None = None  # of the streak's failure

    def forget(self, ended: Container[Streak]) -> None:
        if self._streak in ended:
            self._start_afresh()

    def see(self, seen: Observation) -> Iterator[Report]:
        if not isinstance(seen, SeenCall) or "allowed" in seen.traits:
            return
        if self._streak and _passes_at_last(seen, self._streak):
            yield Report(self._streak, "recovered")
            self._start_afresh()
        if seen.agent == MAIN_AGENT:
            self._main_calls += 1
            return
        subagent = self._subagents.setdefault(seen.agent, _Subagent(seen.number, seen.number, self._main_calls))
        earlier_fingerprint = subagent.fingerprint
        subagent.see(seen)
        if subagent.fingerprint not in (None, earlier_fingerprint):
            yield from self._see_new_failure(subagent, seen)

    def _start_afresh(self) -> None:
        self._streak = None
        self._subagents.clear()

    def _see_new_failure(self, subagent: _Subagent, call: SeenCall) -> Iterator[Report]:
        streak = _streak_of(self._chain_up_to(subagent))
        if not streak.is_loop(self._rules):
            return
        if self._streak and self._fingerprint == call.fingerprint:
            self._streak.add_round(call)
        else:
            self._streak = streak
            self._fingerprint = call.fingerprint
        yield Report(self._streak)

    def _chain_up_to(self, latest: _Subagent) -> list[_Subagent]:
        """The subagents that met the latest one's failure, one after another."""
        chain = [latest]
        for earlier in reversed(self._subagents.values()):
            if earlier is latest or earlier.fingerprint != latest.fingerprint:
                continue
            if not chain[0].follows(earlier) and self._rules.heeds(reasons.SIDE_BY_SIDE):
                continue
            if earlier.has_committed and self._rules.heeds(reasons.JOB_DONE):
                continue
            chain.insert(0, earlier)
        return chain


def _passes_at_last(call: SeenCall, streak: Streak) -> bool:
    return call.outcome == "passed" and call.call_key in streak.call_keys


def _streak_of(chain: list[_Subagent]) -> Streak:
    streak = Streak(patterns.RESPAWN)
    for subagent in chain:
        assert subagent.failure
        streak.add_round(subagent.failure)
        streak.add_edits(sorted(subagent.edited))
    # The latest subagent has only begun, so its files say little.
    files_of_each = [subagent.edited for subagent in chain[:-1] if subagent.edited]
    if len(files_of_each) > 1 and not set.intersection(*files_of_each):
        streak.doubts[reasons.OWN_FILES] = 1
    return streak
