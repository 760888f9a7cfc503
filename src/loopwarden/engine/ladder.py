"""What to do about a case now: tell the person, nudge the agent, refuse a call, or end the turn.

Only a case of high confidence is refused or stopped.
Asking for a verdict changes nothing. It counts once it is noted as delivered, so a replay gives the same state.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from msgspec import Struct

from loopwarden.bounded import BoundedDict
from loopwarden.engine import messages
from loopwarden.engine.cases import Case, CaseFile
from loopwarden.engine.confidence import confidence_in, strongest
from loopwarden.engine.observations import Intent, Observation, SeenCall, SeenPrompt
from loopwarden.engine.patterns import Refuses
from loopwarden.engine.tracker import Tracker
from loopwarden.redact import excerpt

Mode = Literal["watch", "nudge", "block", "stop"]
Action = Literal["allow", "notify", "nudge", "block", "stop"]

_ROUNDS_TO_BLOCK = 2
_ROUNDS_TO_STOP = 4
_MAX_RESULTS = 200

_LOOK_FIRST = "Edits pass again once you have looked at something new: a read, a search or a different command."
_CHANGE_FIRST = "It passes again once something has changed."


class Verdict(Struct, frozen=True):
    """With "notify" the message is for the person; with "nudge" and "block" for the agent; with "stop" for both."""

    action: Action = "allow"
    message: str = ""
    case: Case | None = None

    @property
    def refusal(self) -> str:
        """What the agent gets in place of the result of a call that may not be made."""
        if self.action == "stop":
            return messages.refusal_after_stop(self.message)
        return self.message if self.action == "block" else ""

    def __bool__(self) -> bool:
        return self.action != "allow"


@dataclass(slots=True)
class _Rung:
    """How far one case has come on the ladder."""

    was_notified: bool = False
    was_nudged: bool = False
    refusals: int = 0
    forgiven: int = 0  # rounds before the person's latest prompt, and those that went by while the case was in doubt
    was_certain: bool = False  # after the latest observation
    has_changed_something: bool = False  # since the latest round
    has_looked: bool = False  # at something new, since the latest round


class Ladder:
    def __init__(self, tracker: Tracker, mode: Mode) -> None:
        self.mode = mode
        self._tracker = tracker
        self._rungs: defaultdict[int, _Rung] = defaultdict(_Rung)
        self._results: BoundedDict[tuple[str, str], None] = BoundedDict(_MAX_RESULTS)

    def see(self, seen: Observation) -> None:
        if isinstance(seen, SeenPrompt) and not seen.automatic:
            for case in self._tracker.casebook.live:
                rung = self._rungs[case.id]
                rung.forgiven = case.further_rounds + rung.refusals
        elif isinstance(seen, SeenCall) and seen.ending not in ("blocked", "cancelled"):
            self._see_call(seen)
        self._hold_back_doubtful_cases()

    def note_delivery(self, action: Action, case_id: int) -> None:
        rung = self._rungs[case_id]
        rung.was_notified = True
        if action != "notify":
            rung.was_nudged = True
        if action == "block":
            rung.refusals += 1

    def has_notified(self, case_id: int) -> bool:
        return self._rungs[case_id].was_notified

    def owes_nudge(self, agent: str) -> bool:
        return any(self._awaits_nudge(case, agent) for case in self._tracker.casebook.open_files)

    def escalations(self) -> Iterator[tuple[int, Action]]:
        """The open cases that have gone far enough for a refusal or a stop, whatever the mode."""
        for case in self._tracker.casebook.open_files:
            if self._has_reached(case, _ROUNDS_TO_STOP):
                yield case.id, "stop"
            elif self._has_reached(case, _ROUNDS_TO_BLOCK):
                yield case.id, "block"

    def due(self, agent: str, *, can_nudge: bool = True) -> Verdict:
        """What is due after an observation. A stop stays due until the person steps in."""
        if stop := self._stop(agent):
            return stop
        may_nudge = can_nudge and self.mode != "watch"
        for case in self._tracker.casebook.open_files:
            if may_nudge and self._awaits_nudge(case, agent):
                view = case.view()
                return Verdict("nudge", messages.nudge(view), view)
            if not self.has_notified(case.id):
                view = case.view()
                return Verdict("notify", messages.headline(view), view)
        return Verdict()

    def before(self, intent: Intent) -> Verdict:
        """Whether a call may be made. After noting a refusal, ask again: it may have been the last one."""
        if self.mode not in ("block", "stop"):
            return Verdict()
        if stop := self._stop(intent.agent):
            return stop
        for case in self._cases_past(_ROUNDS_TO_BLOCK, intent.agent):
            if way_out := self._objection(case, intent):
                view = case.view()
                return Verdict("block", messages.refusal(view, way_out), view)
        return Verdict()

    def _awaits_nudge(self, case: CaseFile, agent: str) -> bool:
        return case.agent == agent and not self._rungs[case.id].was_nudged

    def _stop(self, agent: str) -> Verdict:
        if self.mode != "stop":
            return Verdict()
        for case in self._cases_past(_ROUNDS_TO_STOP, agent):
            view = case.view()
            return Verdict("stop", messages.stop(view), view)
        return Verdict()

    def _cases_past(self, rounds: int, agent: str) -> Iterator[CaseFile]:
        for case in self._tracker.casebook.open_files:
            has_gone_far = case.agent == agent and self._has_reached(case, rounds)
            # The person may have allowed the command after the case opened.
            if has_gone_far and not self._tracker.rules.allows(excerpt(case.lead.command)):
                yield case

    def _has_reached(self, case: CaseFile, rounds: int) -> bool:
        return self._rounds(case) >= rounds and _is_certain(case)

    def _hold_back_doubtful_cases(self) -> None:
        """A case in doubt waits at the rung of refusals, so that it is not stopped the moment that it is certain."""
        for case in self._tracker.casebook.open_files:
            rung = self._rungs[case.id]
            if not rung.was_certain:
                rung.forgiven += max(self._rounds(case) - _ROUNDS_TO_BLOCK, 0)
            rung.was_certain = _is_certain(case)

    def _rounds(self, case: CaseFile) -> int:
        rung = self._rungs[case.id]
        return case.further_rounds + rung.refusals - rung.forgiven

    def _objection(self, case: CaseFile, intent: Intent) -> str | None:
        """The way out, if this call would start another round."""
        rung = self._rungs[case.id]
        if intent.writes and case.lead.pattern.refuses.is_about_edits:
            if _is_edit_in_the_loop(case, intent) and not rung.has_looked:
                return _LOOK_FIRST
        elif _is_call_in_the_loop(case, intent) and not rung.has_changed_something:
            return _CHANGE_FIRST
        return None

    def _see_call(self, call: SeenCall) -> None:
        result = call.call_key, call.result_key
        is_new = result not in self._results
        self._results[result] = None
        for case in self._tracker.casebook.open_files:
            rung = self._rungs[case.id]
            is_latest_round = any(call.number in streak.calls[-1:] for streak in case.streaks)
            if is_latest_round:
                rung.has_changed_something = False
                rung.has_looked = False
                continue
            if _changes_something(call, is_new=is_new):
                rung.has_changed_something = True
            if is_new and call.role in ("run", "other", "read", "search"):
                rung.has_looked = True


def _is_certain(case: CaseFile) -> bool:
    return confidence_in(strongest(case.streaks, case.rules), case.rules) == "high"


def _is_edit_in_the_loop(case: CaseFile, intent: Intent) -> bool:
    refuses = case.lead.pattern.refuses
    if refuses is Refuses.ANY_EDIT or intent.call_key in case.call_keys:
        return True
    return refuses is Refuses.EDITS_OF_THE_FILE and case.lead.command.endswith(excerpt(intent.path or ""))


def _is_call_in_the_loop(case: CaseFile, intent: Intent) -> bool:
    if intent.call_key in case.call_keys:
        return True
    return case.lead.pattern.refuses is Refuses.ANY_NO_OP and intent.role == "nothing"


def _changes_something(call: SeenCall, *, is_new: bool) -> bool:
    if call.edited or "sleeps" in call.traits:
        return True
    has_acted = call.role in ("run", "other") and call.outcome != "failed"
    return is_new and has_acted
