"""`complaint`: the agent tries fix after fix, and the person says each time that it is still broken.

Each fault that the person reports is followed by itself. Its first report is no round, unless that is a complaint too.
"""

from collections import Counter, deque
from collections.abc import Container, Iterator

from loopwarden.bounded import remove_where
from loopwarden.engine import reasons
from loopwarden.engine.detectors.faults import Fault, Turn
from loopwarden.engine.detectors.history import History
from loopwarden.engine.detectors.streak import Report, Streak
from loopwarden.engine.observations import Observation, SeenCall, SeenMessage, SeenPrompt
from loopwarden.engine.rules import Rules

_MAX_OTHER_PROMPTS = 4  # in a row; after more, a fault is no longer followed
_ENOUGH_OUTRIGHT = 2  # rounds that leave no doubt, beside which implied ones count in full

_PASTED_AGAIN = "(the same error, pasted again)"
_PASTED = "(an error, pasted)"
_DESCRIBED = "(the fault, described again)"
_SAID_NO = "(no, in answer to a fix)"


class Complaints:
    def __init__(self, rules: Rules, history: History) -> None:
        self._rules = rules
        self._history = history
        self._faults: deque[Fault] = deque(maxlen=_MAX_OTHER_PROMPTS + 1)  # the one spoken of last is last
        self._turn = Turn()

    def forget(self, ended: Container[Streak]) -> None:
        remove_where(self._faults, lambda fault: fault.streak in ended)

    def see(self, seen: Observation) -> Iterator[Report]:
        if isinstance(seen, SeenCall):
            self._turn.see_call(seen)
        elif isinstance(seen, SeenMessage):
            self._turn.last_words = seen
        elif not seen.automatic:
            self._end_turn()
            yield from self._see_prompt(seen)
            self._turn = Turn(seen)

    def _end_turn(self) -> None:
        if not self._faults:
            return
        if self._turn.is_attempt:
            for fault in self._faults:
                fault.was_attempted = True
        if self._turn.edited:
            self._faults[-1].note_edits(self._turn)

    def _see_prompt(self, prompt: SeenPrompt) -> Iterator[Report]:
        if self._solves_latest_fault(prompt):
            yield Report(self._faults.pop().streak, "recovered")
            known = None
        else:
            if prompt.says_still:
                self._join_latest_faults()
            known = self._fault_meant_by(prompt)
        yield from self._pass_over_all_but(known)
        if not self._reports_fault(prompt):
            return
        fault = known or self._new_fault(prompt)
        if fault.has_moved_on_to(prompt) and self._rules.heeds(reasons.NEXT_ERROR):
            fault.streak.excuses[reasons.NEXT_ERROR] += 1
        elif self._is_round(prompt, fault):
            yield from self._go_round(prompt, fault)
        fault.note_report(prompt, self._history.step)
        self._faults.append(fault)

    def _solves_latest_fault(self, prompt: SeenPrompt) -> bool:
        """After other work, "it works" is about that."""
        if not self._faults or self._faults[-1].is_set_aside:
            return False
        complains = prompt.complaint or prompt.says_still
        names_other_things = bool(prompt.topic) and not self._faults[-1].has_topic_of(prompt)
        return prompt.says_solved and (names_other_things or not complains)

    def _reports_fault(self, prompt: SeenPrompt) -> bool:
        return any((prompt.describes_fault, prompt.error_key, self._rejects(prompt)))

    def _rejects(self, prompt: SeenPrompt) -> bool:
        return bool(prompt.complaint) or self._turn.is_rejected_by(prompt)

    def _fault_meant_by(self, prompt: SeenPrompt) -> Fault | None:
        if not (self._faults and self._reports_fault(prompt)):
            return None
        latest = self._faults[-1]
        complained_last_time = latest.reports[-1].complaint and not latest.other_prompts
        if prompt.complaint and complained_last_time:
            return latest
        is_called_new = prompt.says_another and not prompt.says_still
        for fault in reversed(self._faults):
            is_described_again = fault.has_topic_of(prompt) and not is_called_new
            if is_described_again or fault.has_error_of(prompt):
                return fault
        if prompt.says_still or not self._rules.heeds(reasons.OTHER_FAULT):
            return latest
        if self._rejects(prompt):
            return None if latest.is_set_aside else latest
        # A symptom in other words, while fix after fix goes into the same files.
        is_amid_fixes = latest.has_same_files_edited and not latest.other_prompts
        return latest if is_amid_fixes and not is_called_new else None

    def _join_latest_faults(self) -> None:
        """When the person says "still" again, what passed for a new fault was likely the old one in other words."""
        if len(self._faults) > 1 and self._faults[-1].may_be_part_of(self._faults[-2]):
            latest = self._faults.pop()
            self._faults[-1].take_in(latest)

    def _pass_over_all_but(self, meant: Fault | None) -> Iterator[Report]:
        others = [fault for fault in self._faults if fault is not meant]
        for fault in others:
            fault.other_prompts += 1
            yield Report(fault.streak, "unknown")
        self._faults.clear()
        self._faults.extend(fault for fault in others if fault.other_prompts <= _MAX_OTHER_PROMPTS)

    def _new_fault(self, prompt: SeenPrompt) -> Fault:
        """A complaint can be the first that we hear of a fault. The turn before it was then an attempt at a fix."""
        if prompt.says_still or self._rejects(prompt):
            return Fault(files=set(self._turn.edited), was_attempted=self._turn.offers_fix)
        return Fault()

    def _is_round(self, prompt: SeenPrompt, fault: Fault) -> bool:
        """A plain complaint counts even where the agent only talked, as long as the person stays on the subject."""
        has_strayed = fault.streak.rounds and fault.other_prompts
        complains_at_once = bool(prompt.complaint) and not has_strayed
        return complains_at_once or fault.was_attempted

    def _go_round(self, prompt: SeenPrompt, fault: Fault) -> Iterator[Report]:
        streak = fault.streak
        if streak.rounds:
            streak.add_edits(self._history.edited_since(fault.reported_at))
        streak.add_spoken_round(_words_of(prompt, fault), self._history.latest_call)
        rejects_at_once = self._rejects(prompt) and not fault.other_prompts
        is_outright = any((rejects_at_once, prompt.says_still, fault.has_error_of(prompt)))
        if is_outright:
            fault.outright_rounds += 1
        may_be_another = not (is_outright or fault.has_topic_of(prompt))
        is_only_implied = may_be_another or fault.outright_rounds < _ENOUGH_OUTRIGHT
        streak.doubts = Counter([reasons.ONLY_IMPLIED] if is_only_implied else [])
        yield from streak.report_if_loop(self._rules)
        if fault.was_attempted:
            yield from streak.report_suspicion(self._rules)


def _words_of(prompt: SeenPrompt, fault: Fault) -> str:
    if prompt.complaint:
        return prompt.complaint
    if fault.has_error_of(prompt):
        return _PASTED_AGAIN
    if prompt.error_key:
        return _PASTED
    return _DESCRIBED if prompt.describes_fault else _SAID_NO
