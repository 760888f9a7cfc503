"""One run under watch. `Monitor`, `scan` and the live hooks all judge a run through this."""

from collections.abc import Iterator, Sequence

from loopwarden.engine.casebook import Casebook
from loopwarden.engine.cases import Case
from loopwarden.engine.detectors.streak import Streak
from loopwarden.engine.diagnoses.nearest_text import Miss, why_it_missed
from loopwarden.engine.events import Message, NeutralCall, NeutralEvent, Prompt
from loopwarden.engine.hints import Hint
from loopwarden.engine.ladder import Action, Ladder, Verdict
from loopwarden.engine.observations import Intent, Observation, SeenPrompt
from loopwarden.engine.observing.calls import DeferredCall
from loopwarden.engine.observing.parsed import ParsedCall, ParsedResult
from loopwarden.engine.observing.prompts import observe_prompt
from loopwarden.engine.observing.prose import DeferredMessage
from loopwarden.engine.rules import Mode, Rules
from loopwarden.engine.shown_files import ShownFiles
from loopwarden.engine.signals import Signal
from loopwarden.engine.stored import StoredCall, StoredObservation
from loopwarden.engine.tracker import Tracker
from loopwarden.engine.waiting_hints import WaitingHints

DeferredObservation = DeferredCall | SeenPrompt | DeferredMessage


class Session:
    """Owns a run's tracker, which finds its cases, and its ladder, which says what to do about them."""

    def __init__(self, rules: Rules, mode: Mode = "watch") -> None:
        self._tracker = Tracker(rules)
        self._ladder = Ladder(self._tracker, mode)
        self._waiting_hints = WaitingHints()
        # These hold the contents of files. A session that is stored has none: see `observe_result`, `leave_texts_out`.
        self._shown_files = ShownFiles()
        self.latest_miss: Miss | None = None  # why the latest event, if it was an edit, did not find its text

    @property
    def mode(self) -> Mode:
        return self._ladder.mode

    @property
    def is_attended(self) -> bool | None:
        """Whether a person would answer the agent's question. None where the host has not said."""
        return self._ladder.is_attended

    @is_attended.setter
    def is_attended(self, is_attended: bool | None) -> None:
        self._ladder.is_attended = is_attended

    @property
    def rules(self) -> Rules:
        return self._tracker.rules

    @property
    def latest_call(self) -> int:
        return self._tracker.latest_call

    @property
    def cases(self) -> list[Case]:
        """Open and closed, the oldest first."""
        return [case.view() for case in self.casebook.files]

    @property
    def casebook(self) -> Casebook:
        return self._tracker.casebook

    @property
    def hints(self) -> list[Hint]:
        """All that have been due, whatever the mode, the oldest first."""
        return list(self._tracker.hints.all)

    @property
    def signals(self) -> list[Signal]:
        return self._tracker.signals

    @property
    def failures(self) -> list[Streak]:
        """The failures that the main agent is being followed for, with or without a case."""
        return self._tracker.failures

    def take(self, event: NeutralEvent) -> StoredObservation:
        observation = self.observe(event)
        self.see(observation)
        return observation

    def observe(self, event: NeutralEvent) -> StoredObservation:
        """The first half of `take`: reduce an event to what is kept of it. A journal stores this."""
        [observation] = self.observe_deferred([event])
        return observation if isinstance(observation, SeenPrompt) else observation.stored()

    def observe_deferred(self, events: Sequence[NeutralEvent]) -> list[DeferredObservation]:
        """`observe`, for a caller that stores no observations. They hold the events' text: see `HeldText`.

        Several calls need numbers of their own. Each step is taken for all of them in turn, which is a tenth quicker,
        since the code of all steps together does not fit into a processor's cache.
        """
        calls = [ParsedCall(event) if isinstance(event, NeutralCall) else event for event in events]
        results = [ParsedResult(call) if isinstance(call, ParsedCall) else call for call in calls]
        return list(map(self._observe, results))

    def observe_result(self, result: ParsedResult, miss: Miss | None) -> StoredCall:
        """For a caller that has parsed the call, and can look at the files itself. Nothing of them stays here."""
        return self._deferred(result, miss).stored()

    def see(self, observation: Observation) -> None:
        """The second half of `take`, which is all that a journal's replay needs."""
        earlier_hint = self._latest_hint
        self._tracker.see(observation)
        self._ladder.see(observation)
        self._update_waiting_hints(observation, earlier_hint)

    def before(self, intent: Intent) -> Verdict:
        """Whether a call may be made. After noting a refusal, ask again: it may have been the last one."""
        return self._ladder.before(intent)

    def due(self, agent: str, *, can_nudge: bool = True) -> Verdict:
        """What is to be said now. A stop stays due until the person steps in."""
        return self._ladder.due(agent, can_nudge=can_nudge)

    def note_delivery(self, action: Action, case_id: int) -> None:
        self._ladder.note_delivery(action, case_id)

    def deliver_before(self, intent: Intent) -> Verdict:
        """`before`, for a caller that keeps no journal: the verdict counts as delivered."""
        verdict = self._delivered(self.before(intent))
        after_refusal = self.before(intent)
        if after_refusal.action == "stop":
            return self._delivered(after_refusal)
        return verdict

    def deliver_due(self, agent: str) -> Verdict:
        """`due`, on the same terms."""
        return self._delivered(self.due(agent))

    def hint_for(self, agent: str) -> Hint | None:
        """The hint that this agent is to get now. It stays due until it is noted as given, or is stale."""
        return self._waiting_hints.for_agent(agent)

    def note_hint_given(self, agent: str) -> None:
        self._waiting_hints.drop(agent)

    def has_notified(self, case_id: int) -> bool:
        return self._ladder.has_notified(case_id)

    def escalations(self) -> Iterator[tuple[int, Action]]:
        """The open cases that have gone far enough for a refusal or a stop, whatever the mode."""
        return self._ladder.escalations()

    def configure(self, rules: Rules, mode: Mode) -> None:
        """New settings hold from here on, and what was found stands."""
        self._tracker.change_rules(rules)
        self._ladder.mode = mode
        if not self._gives_hints:
            self._waiting_hints.clear()

    def leave_texts_out(self) -> None:
        """Forget the contents of files. To observe an edit that is to be compared with one then raises an error."""
        self._shown_files.leave_texts_out()
        self.latest_miss = None

    def dismiss(self, case_id: int) -> None:
        self._tracker.dismiss(case_id)

    def reset(self) -> None:
        """Forget all cases and counts. Calls and cases go on with their numbers."""
        self._tracker.reset()
        self._waiting_hints.clear()

    @property
    def _gives_hints(self) -> bool:
        return self.mode != "watch" and self._tracker.rules.hints

    @property
    def _latest_hint(self) -> Hint | None:
        return next(reversed(self._tracker.hints.all), None)

    def _observe(self, event: ParsedResult | Prompt | Message) -> DeferredObservation:
        self.latest_miss = None
        if isinstance(event, Prompt):
            return observe_prompt(event)
        if isinstance(event, Message):
            return DeferredMessage(event)
        self.latest_miss = why_it_missed(event, self._shown_files.texts_of)
        self._shown_files.see(event)
        return self._deferred(event, self.latest_miss)

    def _deferred(self, result: ParsedResult, miss: Miss | None) -> DeferredCall:
        number = result.parsed.call.number or self._tracker.latest_call + 1
        return DeferredCall(result, number, self.rules, miss)

    def _delivered(self, verdict: Verdict) -> Verdict:
        if verdict.case:
            self.note_delivery(verdict.action, verdict.case.id)
        return verdict

    def _update_waiting_hints(self, observation: Observation, earlier_hint: Hint | None) -> None:
        if not self._gives_hints:
            return
        self._waiting_hints.see(observation)
        hint = self._latest_hint
        if hint and hint is not earlier_hint:
            self._waiting_hints.add(hint, observation)
        if self._ladder.owes_nudge(observation.agent):  # which says all that the hint would, and more firmly
            self._waiting_hints.drop(observation.agent)
