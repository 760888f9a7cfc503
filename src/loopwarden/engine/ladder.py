"""What to do about a case now: tell the person, nudge the agent, refuse a call, or end the turn.

Asking for a verdict changes nothing. It counts once it is noted as delivered, so a replay gives the same state.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from msgspec import Struct

from loopwarden.engine import messages
from loopwarden.engine.cases import Case, CaseFile
from loopwarden.engine.observations import Intent, Observation, SeenCall, SeenPrompt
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
    notified: bool = False
    nudged: bool = False
    refusals: int = 0
    forgiven: int = 0  # rounds before the person's latest prompt
    changed: bool = False  # since the latest round
    looked: bool = False


class Ladder:
    def __init__(self, tracker: Tracker, mode: Mode) -> None:
        self.tracker = tracker
        self.mode = mode
        self._rungs: dict[int, _Rung] = {}
        self._results: dict[tuple[str, str], None] = {}

    def see(self, seen: Observation) -> None:
        if isinstance(seen, SeenPrompt) and not seen.automatic:
            for case in self.tracker.casebook.live:
                self._rung(case).forgiven = case.further_rounds + self._rung(case).refusals
        elif isinstance(seen, SeenCall) and seen.ending not in ("blocked", "cancelled"):
            self._see_call(seen)

    def note_delivery(self, action: Action, case_id: int) -> None:
        rung = self._rungs.setdefault(case_id, _Rung())
        rung.notified = True
        rung.nudged |= action != "notify"
        rung.refusals += action == "block"

    def has_notified(self, case_id: int) -> bool:
        return case_id in self._rungs and self._rungs[case_id].notified

    def escalations(self) -> Iterator[tuple[int, Action]]:
        """The open cases that have gone far enough for a refusal or a stop, whatever the mode."""
        for case in self.tracker.casebook.open_files:
            if (rounds := self._rounds(case)) >= _ROUNDS_TO_BLOCK:
                yield case.id, "stop" if rounds >= _ROUNDS_TO_STOP else "block"

    def due(self, agent: str, *, can_nudge: bool = True) -> Verdict:
        """What is due after an observation. A stop stays due until the person steps in."""
        if stop := self._stop(agent):
            return stop
        for case in self.tracker.casebook.open_files:
            rung = self._rung(case)
            if can_nudge and self.mode != "watch" and case.agent == agent and not rung.nudged:
                return Verdict("nudge", messages.nudge(case.view()), case.view())
            if not rung.notified:
                return Verdict("notify", messages.headline(case.view()), case.view())
        return Verdict()

    def before(self, intent: Intent) -> Verdict:
        """Whether a call may be made. After noting a refusal, ask again: it may have been the last one."""
        if stop := self._stop(intent.agent):
            return stop
        for case in self._past(_ROUNDS_TO_BLOCK, intent.agent) if self.mode in ("block", "stop") else []:
            if way_out := self._objection(case, intent):
                return Verdict("block", messages.refusal(case.view(), way_out), case.view())
        return Verdict()

    def _stop(self, agent: str) -> Verdict:
        for case in self._past(_ROUNDS_TO_STOP, agent) if self.mode == "stop" else []:
            return Verdict("stop", messages.stop(case.view()), case.view())
        return Verdict()

    def _past(self, rounds: int, agent: str) -> list[CaseFile]:
        return [
            case
            for case in self.tracker.casebook.open_files
            if case.agent == agent
            and self._rounds(case) >= rounds
            and not self.tracker.rules.allows(excerpt(case.lead.command))
        ]

    def _rounds(self, case: CaseFile) -> int:
        return case.further_rounds + self._rung(case).refusals - self._rung(case).forgiven

    def _objection(self, case: CaseFile, intent: Intent) -> str | None:
        """The way out, if this call would start another round."""
        rung, pattern = self._rung(case), case.lead.pattern
        repeated = any(intent.call_key in streak.repeated for streak in case.streaks)
        if intent.writes and case.lead.kind in ("edit-retry", "failed-edit", "oscillation"):
            same_file = case.lead.command.endswith(excerpt(intent.path or ""))
            in_the_loop = case.lead.kind == "edit-retry" or repeated or (pattern == "failed-edit" and same_file)
            return _LOOK_FIRST if in_the_loop and not rung.looked else None
        if repeated or (pattern == "no-op" and intent.role == "nothing"):
            return None if rung.changed else _CHANGE_FIRST
        return None

    def _see_call(self, call: SeenCall) -> None:
        fresh = (call.call_key, call.result_key) not in self._results
        self._results[call.call_key, call.result_key] = None
        if len(self._results) > _MAX_RESULTS:
            del self._results[next(iter(self._results))]
        for case in self.tracker.casebook.open_files:
            rung = self._rung(case)
            if any(streak.calls[-1:] == [call.number] for streak in case.streaks):
                rung.changed = rung.looked = False
                continue
            acted = fresh and call.role in ("run", "other")
            rung.changed |= bool(call.edited) or "sleeps" in call.traits or (acted and call.outcome != "failed")
            rung.looked |= acted or (fresh and call.role in ("read", "search"))

    def _rung(self, case: CaseFile) -> _Rung:
        return self._rungs.setdefault(case.id, _Rung())
