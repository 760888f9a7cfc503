"""Subagents started one after another, each of which ends on the same failure. This detector sees the whole run."""

from collections.abc import Container, Iterator
from dataclasses import dataclass, field

from loopwarden.engine.detectors.streak import MAX_LISTED, Report, Streak
from loopwarden.engine.events import MAIN_AGENT
from loopwarden.engine.observations import Observation, SeenCall
from loopwarden.engine.rules import Rules

_MAX_SUBAGENTS = 20


@dataclass(slots=True)
class _Subagent:
    first_call: int
    last_call: int
    delegations: int  # the main agent's calls before it began
    failure: SeenCall | None = None  # how its latest command failed
    committed: bool = False  # it finished its job, whatever else is red
    edited: set[str] = field(default_factory=set)


class Respawn:
    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._subagents: dict[str, _Subagent] = {}
        self._main_calls = 0
        self._streak: Streak | None = None
        self._failure: str | None = None

    def forget(self, ended: Container[Streak]) -> None:
        if self._streak in ended:
            self._streak = None
            self._subagents.clear()

    def see(self, seen: Observation) -> Iterator[Report]:
        if not isinstance(seen, SeenCall) or "allowed" in seen.traits:
            return
        if self._streak and seen.outcome == "passed" and seen.call_key in self._streak.repeated:
            yield Report(self._streak, "recovered")
            self._streak = None
            self._subagents.clear()
        if seen.agent == MAIN_AGENT:
            self._main_calls += 1
            return
        subagent = self._subagents.setdefault(seen.agent, _Subagent(seen.number, seen.number, self._main_calls))
        if len(self._subagents) > _MAX_SUBAGENTS:
            del self._subagents[next(iter(self._subagents))]
        subagent.last_call = seen.number
        subagent.edited.update(seen.edited[: MAX_LISTED - len(subagent.edited)])
        known = subagent.failure
        subagent.committed |= "commits" in seen.traits
        if seen.role == "run" and seen.fingerprint and "silent" not in seen.traits:
            subagent.failure = seen
            if not known or known.fingerprint != seen.fingerprint:
                yield from self._judge(subagent, seen)
        elif seen.role == "run" and seen.outcome == "passed":
            subagent.failure = None

    def _judge(self, latest: _Subagent, call: SeenCall) -> Iterator[Report]:
        chain = [latest]
        for earlier in reversed(self._subagents.values()):
            in_turn = earlier.last_call < chain[0].first_call and earlier.delegations < chain[0].delegations
            if (
                in_turn
                and not earlier.committed
                and earlier.failure
                and earlier.failure.fingerprint == call.fingerprint
            ):
                chain.insert(0, earlier)
        # Subagents that each work on files of their own only share a failure that was there already.
        workers = [subagent.edited for subagent in chain[:-1] if subagent.edited]
        if (len(workers) > 1 and not set.intersection(*workers)) or not self._rules.reached("same-error", len(chain)):
            return
        if self._streak and self._failure == call.fingerprint:
            self._streak.add(call)
        else:
            self._streak, self._failure = Streak("same-error", "respawn"), call.fingerprint
            for subagent in chain:
                self._streak.add(subagent.failure or call)
                self._streak.note_edits(sorted(subagent.edited))
        yield Report(self._streak)
