"""`repeat` of a review: it is asked for again and again, and nothing has changed."""

from collections import Counter, deque
from collections.abc import Container, Iterator

from loopwarden.engine import patterns, reasons
from loopwarden.engine.detectors.streak import Report, Status, Streak
from loopwarden.engine.events import MAIN_AGENT
from loopwarden.engine.observations import Observation, SeenCall, SeenPrompt
from loopwarden.engine.outline import is_sweep
from loopwarden.engine.reasons import Reason
from loopwarden.engine.rules import Rules

_MAX_REQUESTS = 12


class Reviews:
    """A reviewer has new words every time, so its answers are not compared. This sees the edits of all agents."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._streak = Streak(patterns.REVIEW)
        self._requests: deque[SeenCall] = deque(maxlen=_MAX_REQUESTS)
        self._reruns_asked = 0  # by the person's latest prompt

    def forget(self, ended: Container[Streak]) -> None:
        if self._streak in ended:
            self._start_afresh()

    def see(self, seen: Observation) -> Iterator[Report]:
        if isinstance(seen, SeenPrompt) and not seen.automatic:
            self._reruns_asked = seen.reruns
            yield from self._close("unknown")
        if not isinstance(seen, SeenCall):
            return
        if _is_finished_review(seen):
            yield from self._see_review(seen)
        elif _may_change_the_work(seen):
            yield from self._close("recovered")

    def _see_review(self, call: SeenCall) -> Iterator[Report]:
        streak = self._streak
        if excuse := self._excuse_for(call):
            streak.excuses[excuse] += 1
            return
        self._requests.append(call)
        streak.add_round(call)
        streak.doubts = Counter([reasons.ONLY_IN_OUTLINE])
        if is_sweep([request.outline for request in self._requests]):
            streak.doubts[reasons.DIFFERENT_THINGS] = 1
        yield from streak.report_if_loop(self._rules)

    def _excuse_for(self, call: SeenCall) -> Reason | None:
        if call.batch and call.batch in (request.batch for request in self._requests):
            return reasons.SAME_BATCH
        if self._streak.excuses[reasons.ASKED_FOR] < self._reruns_asked:
            return reasons.ASKED_FOR
        return None

    def _close(self, status: Status) -> Iterator[Report]:
        if self._requests:
            yield Report(self._streak, status)
            self._start_afresh()

    def _start_afresh(self) -> None:
        self._streak = Streak(patterns.REVIEW)
        self._requests.clear()


def _is_finished_review(call: SeenCall) -> bool:
    if call.agent != MAIN_AGENT or call.ending != "finished":
        return False
    return call.outline.asks_for_review and "allowed" not in call.traits


def _may_change_the_work(call: SeenCall) -> bool:
    hands_on_work = call.outline.delegates and not call.outline.asks_for_review
    return any((call.edited, hands_on_work, "commits" in call.traits, "moves_revision" in call.traits))
