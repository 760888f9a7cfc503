"""What to do about a case now: tell the person, nudge the agent, refuse a call, or end the turn.

Only a case of high confidence is refused or stopped.
Asking for a verdict changes nothing. It counts once it is noted as delivered, so a replay gives the same state.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from msgspec import Struct

from loopwarden.engine import messages
from loopwarden.engine.cases import Case, CaseFile
from loopwarden.engine.confidence import confidence_in, strongest
from loopwarden.engine.events import MAIN_AGENT
from loopwarden.engine.messages import Audience
from loopwarden.engine.observations import Intent, Observation, SeenCall, SeenPrompt
from loopwarden.engine.patterns import Refuses
from loopwarden.engine.recent_results import RecentResults
from loopwarden.engine.rules import Mode
from loopwarden.engine.tracker import Tracker
from loopwarden.redact import excerpt

Action = Literal["allow", "notify", "nudge", "block", "stop"]

_ROUNDS_TO_SECOND_NUDGE = 2  # after the first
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
    warnings: int = 0  # nudges, refusals and stops
    rounds_at_warning: int = 0
    refusals: int = 0
    forgiven: int = 0  # rounds before the person's latest prompt, and those that went by while the case was in doubt
    was_certain: bool = False  # after the latest observation
    has_changed_something: bool = False  # since the latest round
    has_looked: bool = False  # at something new, since the latest round


class Ladder:
    def __init__(self, tracker: Tracker, mode: Mode) -> None:
        self.mode = mode
        self.is_attended: bool | None = None  # whether a person would answer a question, if the host has said
        self._has_person_replied = False
        self._tracker = tracker
        self._rungs: defaultdict[int, _Rung] = defaultdict(_Rung)
        self._results = RecentResults(_MAX_RESULTS)

    def see(self, seen: Observation) -> None:
        if isinstance(seen, SeenPrompt) and not seen.automatic:
            self._has_person_replied = self._tracker.latest_call > 0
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
            rung.warnings += 1
            rung.rounds_at_warning = sum(
                case.further_rounds for case in self._tracker.casebook.live if case.id == case_id
            )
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
                word = messages.second_nudge if self._rungs[case.id].warnings else messages.nudge
                return Verdict("nudge", word(case.view_of_latest_round(), self._audience_of(case)), case.view())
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
                view, audience = case.view_of_latest_round(), self._audience_of(case)
                message = messages.refusal(view, audience, passes_when=way_out, precedes_stop=self.mode == "stop")
                return Verdict("block", message, case.view())
        return Verdict()

    def _awaits_nudge(self, case: CaseFile, agent: str) -> bool:
        rung = self._rungs[case.id]
        if case.agent != agent or rung.warnings > 1 or rung.refusals:
            return False
        if not rung.warnings:
            return True
        has_gone_on = case.further_rounds - rung.rounds_at_warning >= _ROUNDS_TO_SECOND_NUDGE
        is_refusal_next = self.mode in ("block", "stop") and self._has_reached(case, _ROUNDS_TO_BLOCK)
        return has_gone_on and not is_refusal_next

    def _audience_of(self, case: CaseFile) -> Audience:
        """Where the host does not say, a person who has written in mid-run is taken to be there."""
        if case.agent != MAIN_AGENT:
            return Audience.PARENT
        is_attended = self._has_person_replied if self.is_attended is None else self.is_attended
        return Audience.PERSON if is_attended or case.lead.kind == "complaint" else Audience.NOBODY

    def _stop(self, agent: str) -> Verdict:
        if self.mode != "stop":
            return Verdict()
        for case in self._cases_past(_ROUNDS_TO_STOP, agent):
            return Verdict("stop", messages.stop(case.view_of_latest_round()), case.view())
        return Verdict()

    def _cases_past(self, rounds: int, agent: str) -> Iterator[CaseFile]:
        for case in self._tracker.casebook.open_files:
            has_gone_far = case.agent == agent and self._has_reached(case, rounds)
            if has_gone_far and not self._is_exempt(case):
                yield case

    def _is_exempt(self, case: CaseFile) -> bool:
        """The person may have allowed the command, or silenced the failure, after the case opened."""
        rules, evidence = self._tracker.rules, case.view().evidence
        is_silenced = any(key in rules.silenced for key in evidence.keys[:1])
        return is_silenced or rules.allows(excerpt(case.lead.command), evidence.command)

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
        is_new = self._results.add(call)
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
