"""`repeat` down a chain: each subagent hands its brief on to another, and none does the work."""

from collections.abc import Container, Iterator

from loopwarden.bounded import BoundedDict
from loopwarden.engine import patterns, reasons
from loopwarden.engine.detectors.streak import Report, Status, Streak
from loopwarden.engine.events import MAIN_AGENT
from loopwarden.engine.observations import Observation, SeenCall, SeenPrompt
from loopwarden.engine.outline import overlap
from loopwarden.engine.rules import Rules

_MAX_AGENTS = 64
_BEARINGS = 3  # looks
_SAME_BRIEF = 0.3  # the overlap of two briefs


class Delegation:
    """Like `Respawn`, this sees the calls of all agents. No format says whose subagent each is."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._looks: BoundedDict[str, int] = BoundedDict(_MAX_AGENTS)  # how many each subagent has taken
        self._workers: BoundedDict[str, None] = BoundedDict(_MAX_AGENTS)
        self._links: BoundedDict[str, None] = BoundedDict(_MAX_AGENTS)
        self._streak: Streak | None = None
        self._latest_brief: SeenCall | None = None
        self._siblings = 0  # subagents that one agent started beside its first, and that have not been seen yet

    def forget(self, ended: Container[Streak]) -> None:
        if self._streak in ended:
            self._streak = None

    def see(self, seen: Observation) -> Iterator[Report]:
        if isinstance(seen, SeenPrompt) and not seen.automatic:
            yield from self._close("unknown")
        if not isinstance(seen, SeenCall) or "allowed" in seen.traits:
            return
        if seen.outline.delegates:
            yield from self._see_brief(seen)
        elif self._is_work(seen):
            if seen.agent != MAIN_AGENT:
                self._workers[seen.agent] = None
            yield from self._close("recovered")

    def _is_work(self, call: SeenCall) -> bool:
        """A subagent may get its bearings before it hands the task on, and the main agent may check on it."""
        if call.agent == MAIN_AGENT:
            return bool(call.edited)
        self._looks[call.agent] = self._looks.get(call.agent, 0) + 1
        return any((call.edited, call.role == "run", self._looks[call.agent] > _BEARINGS))

    def _see_brief(self, call: SeenCall) -> Iterator[Report]:
        earlier, self._latest_brief = self._latest_brief, call
        if self._streak and earlier and overlap(call.outline.wording, earlier.outline.wording) < _SAME_BRIEF:
            yield from self._close("changed")
        if self._streak is None:
            self._streak = Streak(patterns.DELEGATION)
            self._streak.doubts[reasons.MAY_BE_NESTED] = 1
            self._links.clear()
            self._siblings = 0
        if call.agent in self._links:
            self._siblings += 1
        elif call.agent not in self._workers:
            yield from self._add_link(self._streak, call)

    def _add_link(self, streak: Streak, call: SeenCall) -> Iterator[Report]:
        self._links[call.agent] = None
        if self._siblings and self._rules.heeds(reasons.SIDE_BY_SIDE):
            self._siblings -= 1
            return
        streak.add_round(call)
        yield from streak.report_if_loop(self._rules)

    def _close(self, status: Status) -> Iterator[Report]:
        if self._streak:
            yield Report(self._streak, status)
        self._streak = None
