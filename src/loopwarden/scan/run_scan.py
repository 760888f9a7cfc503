"""Feed one recorded run to the engine, and keep what the report needs beside the cases."""

from collections.abc import Iterable

from msgspec import UNSET
from msgspec.structs import asdict, replace

from loopwarden.decoding.neutral import neutral
from loopwarden.decoding.recording import Recording
from loopwarden.engine.billing import bill_for_calls, bill_for_loop
from loopwarden.engine.cases import Case, with_agent_type
from loopwarden.engine.events import Event, NeutralCall, NeutralEvent, Prompt, ToolCall
from loopwarden.engine.loop_work import calls_by_case
from loopwarden.engine.observations import Intent, Observation, SeenCall
from loopwarden.engine.observing.calls import intent_of
from loopwarden.engine.observing.deferral import Deferred, HeldText
from loopwarden.engine.observing.parsed import ParsedCall
from loopwarden.engine.recurrences import Recurrence, Recurrences
from loopwarden.engine.rehearsal import Rehearsal
from loopwarden.engine.rules import Rules
from loopwarden.engine.session import Session
from loopwarden.engine.spent import SECOND_DECIMALS, WorkClock
from loopwarden.engine.worklog import Worklog
from loopwarden.scan.late_ending import LateEnding
from loopwarden.scan.results import Run, RunFailure, ScannedCase, outcome_mark
from loopwarden.scan.spending import UnpricedReply, unpriced_replies
from loopwarden.scan.subagents import subagents_in
from loopwarden.scan.trace import Content, Trace, packed
from loopwarden.scan.unpriced import NOT_BILLED, Costs, UnpricedRun
from loopwarden.settings.silences import rules_in

_PLAIN = "."
_BATCH_EVENTS = 200
_BATCH_OUTPUT = 1_000_000  # characters


class RunScan:
    def __init__(self, format: str, rules: Rules, held_text: HeldText | None = None) -> None:
        self.recording = Recording(format, self._take)
        self._batch: list[Event] = []
        self._batch_output = 0
        self._held_text = held_text or HeldText()
        self._session = Session(rules)
        self._project: str | None = None  # for which the session has its rules
        self._rehearsal = Rehearsal(self._session)
        self._outcomes: dict[int, str] = {}  # of the calls that are not plain
        self._clock = WorkClock()
        self._log = Worklog()
        self._recurrences = Recurrences()
        self._ending = LateEnding()
        self._content = Content()
        self._spoken_at: dict[int, dict[int, float | None]] = {}  # by case, and then by round

    def __getstate__(self) -> dict[str, object]:
        """A scan is pickled for a checkpoint, after its last record. The recording is stored apart."""
        self.catch_up()
        self._session.leave_texts_out()
        return vars(self) | {"recording": None, "_held_text": HeldText()}

    def go_on_with(self, recording: Recording) -> None:
        self.recording = recording
        recording.listener = self._take

    def catch_up(self) -> None:
        """Events are gathered, since the engine is quicker with many at a time."""
        events = list(map(neutral, self._batch))
        self._batch, self._batch_output = [], 0
        for event, seen in zip(events, self._session.observe_deferred(events), strict=True):
            self._see(event, seen)

    def _take(self, event: Event) -> None:
        if self._project != self.recording.project:
            self.catch_up()
            self._project = self.recording.project
            self._session.configure(rules_in(self._project, self._session.rules), self._session.mode)
        self._batch.append(event)
        if isinstance(event, ToolCall):
            self._batch_output += len(event.output)
        if len(self._batch) >= _BATCH_EVENTS or self._batch_output >= _BATCH_OUTPUT:
            self.catch_up()

    def _see(self, event: NeutralEvent, seen: Observation) -> None:
        if event.time:
            self._clock.move_to(event.time, was_waiting=isinstance(event, Prompt) and not event.automatic)
        self._session.see(seen)
        self._rehearsal.see(seen, lambda: _intent_in(event))
        self._log.see(seen, self._clock.worked)
        self._recurrences.see(seen, self._session.rules)
        self._ending.see(seen)
        self._content.see(event, seen)
        if isinstance(seen, SeenCall):
            if (mark := outcome_mark(seen)) != _PLAIN:
                self._outcomes[seen.number] = mark
        else:
            self._date_spoken_rounds()
        if isinstance(seen, Deferred):
            self._held_text.add(seen)

    def _date_spoken_rounds(self) -> None:
        """Words have no calls to be dated by."""
        for case in self._session.casebook.open_files:
            if not case.lead.latest_rounds:
                self._spoken_at.setdefault(case.id, {}).setdefault(case.lead.rounds, self._clock.latest)

    def result(self, path: str, parts: list[str]) -> UnpricedRun:
        run, clock = self.recording, self._clock
        run.finish()
        self.catch_up()
        run.listener = _ignore  # or the two would hold each other, and all their text, until the next collection
        self._log.end_turn(clock.worked)
        replies = unpriced_replies(run.spends.values())
        cases = [with_agent_type(case, run.agent_types) for case in self._session.cases]
        failures = list(self._recurrences.by_cause.values())
        costs = Costs(
            spends=run.spends,
            totals=run.totals,
            worked=round(clock.worked, SECOND_DECIMALS) if clock.latest else None,
            seconds=[(work.seconds or 0) + work.seconds_after for work in self._log.calls.values()],
            cases=[bill_for_loop(calls, self._log, replies) for calls in calls_by_case(cases, self._log).values()],
            failures=[bill_for_calls(failure.calls, self._log, replies) for failure in failures],
        )
        ending = self._ending.of_run(run.id or path, NOT_BILLED, self._session.rules, is_attended=run.is_attended)
        agents = ((number, work.agent) for number, work in self._log.calls.items())
        scanned = Run(
            path=path,
            format=run.format,
            calls=run.calls,
            cases=self._scanned(cases),
            signals=self._session.signals,
            hints=self._session.hints,
            id=run.id,
            project=run.project,
            folder=run.project,
            started=clock.first,
            ended=clock.latest,
            damaged_lines=0,
            outcomes="".join(self._outcomes.get(number, _PLAIN) for number in range(1, run.calls + 1)),
            failures=list(map(self._failure, failures)),
            subagents=subagents_in(agents, run.agent_types),
            ending=ending or UNSET,
            trace=self._trace(replies, parts),
        )
        return UnpricedRun(scanned, costs)

    def _scanned(self, cases: list[Case]) -> list[ScannedCase]:
        blocks, stops = self._rehearsal.first_steps("block", cases), self._rehearsal.first_steps("stop", cases)
        scanned = []
        for case in cases:
            times = [*self._times_of(case.all_calls), *filter(None, self._spoken_at.get(case.id, {}).values())]
            scanned.append(
                ScannedCase(
                    **asdict(replace(case, spent=NOT_BILLED)),
                    would_block_at=blocks.get(case.id),
                    would_stop_at=stops.get(case.id),
                    started=min(times, default=None),
                    ended=max(times, default=None),
                )
            )
        return scanned

    def _failure(self, found: Recurrence) -> RunFailure:
        times = self._times_of(found.calls)
        return RunFailure(
            key=found.key,
            excerpt=found.result,
            command=found.command,
            times=found.times,
            spent=NOT_BILLED,
            remedies=list(found.remedies.values()),
            started=min(times, default=None),
            ended=max(times, default=None),
        )

    def _times_of(self, calls: Iterable[int]) -> list[float]:
        return [work.time for work in map(self._log.calls.get, calls) if work and work.time]

    def _trace(self, replies: list[UnpricedReply], parts: list[str]) -> Trace:
        run, content = self.recording, self._content
        return Trace(
            content=content.digest(run),
            is_distinctive=bool(run.id or self._clock.latest or replies or content.has_prose),
            is_fork=run.is_fork,
            parts=parts,
            commands=list(content.commands),
            call_marks=packed(run.marks),
            reply_marks=packed(reply.mark for reply in replies),
        )


def _ignore(event: Event) -> None:
    pass


def _intent_in(event: NeutralEvent) -> Intent:
    assert isinstance(event, NeutralCall)
    return intent_of(ParsedCall(event))
