"""`repeat` of a plan: the to-do list is written again and again, and nothing on it is done."""

from collections import Counter
from collections.abc import Container, Iterator
from dataclasses import dataclass

from loopwarden.bounded import BoundedDict
from loopwarden.engine import patterns, reasons
from loopwarden.engine.detectors.excuses import Recurrence, excuse_for, patience_spent
from loopwarden.engine.detectors.history import History
from loopwarden.engine.detectors.streak import Report, Status, Streak
from loopwarden.engine.observations import Observation, SeenCall, SeenPrompt
from loopwarden.engine.outline import PlanState
from loopwarden.engine.recent_results import key_of_result
from loopwarden.engine.rules import Rules

_MAX_LOOKS = 50
_EXCUSES = (reasons.SAME_BATCH, reasons.ASKED_FOR)


@dataclass(slots=True)
class _Drafts:
    """The versions of one list, since the agent last did anything else."""

    streak: Streak
    latest: SeenCall
    step: int
    done: int
    lengths: set[int]

    def is_left_behind_by(self, call: SeenCall, plan: PlanState) -> bool:
        return plan.done > self.done or call.path != self.latest.path


class Replanning:
    def __init__(self, rules: Rules, history: History) -> None:
        self._rules = rules
        self._history = history
        self._drafts: _Drafts | None = None
        self._looks: BoundedDict[str, str | SeenCall] = BoundedDict(_MAX_LOOKS)  # the result of each

    def forget(self, ended: Container[Streak]) -> None:
        if self._drafts and self._drafts.streak in ended:
            self._drafts = None

    def see(self, seen: Observation) -> Iterator[Report]:
        only_urges_on = isinstance(seen, SeenPrompt) and not (seen.automatic or seen.new_task)
        if self._history.is_new_turn and not only_urges_on:
            yield from self._close("unknown")
        if not isinstance(seen, SeenCall):
            return
        plan = seen.outline.plan
        if plan is None or "allowed" in seen.traits:
            yield from self._see_other_call(seen)
        elif seen.outcome != "failed":
            yield from self._see_plan(seen, plan)

    def _see_other_call(self, call: SeenCall) -> Iterator[Report]:
        """Anything is work, but for a look that shows what it showed before, or that goes into a plan's next draft."""
        if call.role in ("read", "search"):
            earlier = self._looks.get(call.call_key)
            is_known = earlier is not None and key_of_result(earlier) == call.result_key
            self._looks[call.call_key] = call.result_to_keep()
            is_plan_in_a_file = self._drafts is not None and bool(self._drafts.latest.edited)
            if is_known or is_plan_in_a_file:
                return
        yield from self._close("recovered")

    def _see_plan(self, call: SeenCall, plan: PlanState) -> Iterator[Report]:
        drafts = self._drafts
        if drafts is None or drafts.is_left_behind_by(call, plan):
            yield from self._close("recovered")
            streak = Streak(patterns.REPLANNING, doubts=Counter([reasons.MAY_REFINE_THE_PLAN]))
            streak.add_round(call)
            self._drafts = _Drafts(streak, call, self._history.step, plan.done, {plan.items})
            return
        streak = drafts.streak
        again = Recurrence(call, drafts.latest, drafts.step, self._history, patience_spent(streak.excuses))
        drafts.latest = call
        drafts.step = self._history.step
        if plan.items not in drafts.lengths:  # some agents add items, or take finished ones off, one call at a time
            drafts.lengths.add(plan.items)
        elif excuse := excuse_for(again, _EXCUSES, self._rules):
            streak.excuses[excuse] += 1
        else:
            streak.add_round(call)
            yield from streak.report_if_loop(self._rules)

    def _close(self, status: Status) -> Iterator[Report]:
        if self._drafts:
            yield Report(self._drafts.streak, status)
        self._drafts = None
