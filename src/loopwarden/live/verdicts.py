"""Deliver the ladder's verdicts and hints: put each in the hook's reply, and on record."""

from collections.abc import Mapping

from msgspec.structs import replace

from loopwarden.engine import messages
from loopwarden.engine.cases import Case
from loopwarden.engine.diagnoses.nearest_text import Miss
from loopwarden.engine.ladder import Verdict
from loopwarden.engine.observing.calls import intent_of
from loopwarden.engine.observing.parsed import ParsedCall
from loopwarden.hosts.hook_event import Reply
from loopwarden.live.hook import Hook
from loopwarden.live.journal.case_links import landmarks
from loopwarden.live.journal.entries import Hinted, Told
from loopwarden.live.journal.runs import OpenRun

_ANNOUNCING = ("notify", "nudge")  # the actions with which the person first hears of a case


class Verdicts:
    def __init__(self, hook: Hook, run: OpenRun, reply: Reply, misses: Mapping[int, Miss]) -> None:
        self._misses = misses
        self._event = hook.event
        self._now = hook.time
        self._run = run
        self._state = run.state
        self._session = run.state.session
        self._reply = reply

    def deliver_before(self, parsed: ParsedCall, agent: str) -> None:
        """Refuse the call if it would start another round, and end the turn if that was one refusal too many."""
        intent = replace(intent_of(parsed), agent=agent, call_key=self._state.calls.final_key(parsed.key))
        verdict = self._session.before(intent)
        if verdict.action == "block":
            self._deliver(verdict)
            verdict = self._session.before(intent)
        if verdict.action == "stop":
            self._deliver(verdict)
            self._reply.deny = verdict.refusal

    def deliver_due(self, agent: str) -> None:
        """Deliver what is due after all that the hook brought. A stop waits for a hook that follows a call."""
        can_nudge = self._event.takes_context and not self._reply.deny
        verdict = self._session.due(agent, can_nudge=can_nudge)
        while verdict and verdict.action != "stop":
            self._deliver(verdict)
            verdict = self._session.due(agent, can_nudge=can_nudge)
        is_stop_due = verdict.action == "stop"
        if is_stop_due and self._event.kind in ("after", "batch"):
            self._deliver(verdict)
        if can_nudge and not is_stop_due:
            self._deliver_hint(agent)

    def repeat(self) -> None:
        """This very hook was taken in before, by a process whose answer it did not wait for."""
        cases = {case.id: case for case in self._session.cases}
        for told in self._state.told:
            if told.time != self._now or told.case not in cases:
                continue
            verdict = Verdict(told.action, told.message, cases[told.case])
            if told.action in _ANNOUNCING:
                self._announce(cases[told.case])
            self._put_in_reply(verdict)
            if told.action == "stop" and self._event.call:
                self._reply.deny = verdict.refusal
        for hinted in self._state.hinted:
            if hinted.time == self._now:
                self._reply.tell_agent(hinted.hint.message)

    def _deliver_hint(self, agent: str) -> None:
        if hint := self._session.hint_for(agent):
            self._reply.tell_agent(hint.message)
            self._run.add(Hinted(hint, self._now))

    def _deliver(self, verdict: Verdict) -> None:
        case = verdict.case
        assert case
        if verdict.action in _ANNOUNCING and not self._session.has_notified(case.id):
            self._announce(case)
        self._put_in_reply(verdict)
        is_on_record = verdict.action == "stop" and self._state.is_stopped_for(case.id)
        if not is_on_record:
            latest_call = self._state.calls.count
            self._run.add(Told(verdict.action, case.id, verdict.message, latest_call, self._now, landmarks(case)))

    def _announce(self, case: Case) -> None:
        self._reply.news.append(messages.headline(case))

    def _put_in_reply(self, verdict: Verdict) -> None:
        match verdict.action:
            case "nudge":
                self._reply.tell_agent(messages.with_passage(verdict.message, self._latest_miss_in(verdict.case)))
            case "block":
                self._reply.deny = verdict.message
            case "stop":
                self._reply.stop = verdict.message

    def _latest_miss_in(self, case: Case | None) -> Miss | None:
        calls = case.all_calls if case else ()
        return self._misses.get(calls[-1]) if calls else None
