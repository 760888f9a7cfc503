"""A live run as its entries leave it."""

from collections import deque

from msgspec.structs import replace

from loopwarden.bounded import BoundedDict
from loopwarden.engine.cases import Case, with_agent_type
from loopwarden.engine.evidence import result_shown_by
from loopwarden.engine.observations import Observation, SeenCall, SeenMessage, SeenPrompt
from loopwarden.engine.rules import Rules
from loopwarden.engine.session import Session
from loopwarden.gates.entries import Baselined, Ran, Wrote
from loopwarden.gates.ledger import Ledger
from loopwarden.live.gate_views import gates_of
from loopwarden.live.journal import entries
from loopwarden.live.journal.calls import CallLog
from loopwarden.live.journal.case_links import CaseLinks
from loopwarden.views.snapshot import Delivery, LiveRun, Stop, Tracked

_MAX_TAKEN_IN = 500
_MAX_AGENTS = 200
_MAX_HEARD = 8
_MAX_CLOSED_CASES = 100
_MAX_DELIVERIES = 40
_MAX_TRACKED = 5
_NO_CASE = 0  # the id for a verdict whose case these detectors do not find


class RunState:
    """The session judges the run, the ledger serves the gates, and the rest is what the next hook needs to know."""

    def __init__(self, host: str, id: str) -> None:
        self.host, self.id = host, id
        self.session = Session(Rules(), "nudge")
        self.ledger = Ledger()
        self.calls = CallLog()
        self.project: str | None = None
        self.started = self.updated = 0.0
        self.ended: float | None = None
        self.thread: str | None = None
        self.server: str | None = None
        self.transcript: str | None = None
        self.agent_types: BoundedDict[str, str] = BoundedDict(_MAX_AGENTS)
        # The hooks that have been taken in: each by its kind, time and call or, if it is about no call, as `Heard`.
        self.taken_in: BoundedDict[tuple[str, float | None, str | None], None] = BoundedDict(_MAX_TAKEN_IN)
        self.heard: deque[entries.Heard] = deque(maxlen=_MAX_HEARD)
        self.mentioned: set[str] = set()
        self.stop: Stop | None = None
        self.told: deque[Delivery] = deque(maxlen=_MAX_DELIVERIES)
        self.hinted: deque[entries.Hinted] = deque(maxlen=_MAX_DELIVERIES)
        self._links = CaseLinks(self.session)
        self._earlier_cases: list[Case] = []  # of calls that these detectors have not seen

    def is_stopped_for(self, case_id: int | None) -> bool:
        return self.stop is not None and self.stop.case == case_id

    def apply(self, entry: entries.Entry) -> None:
        self._note_time(entry)
        match entry:
            case SeenCall():
                self.calls.finish(entry)
                self.taken_in["after", entry.time, entry.id] = None
                self._see(entry)
                self.ledger.see_call_end(entry, entry.time or self.updated)
            case SeenPrompt(automatic=False):
                self._see(entry)
                self._see_persons_prompt(entry)
                self.calls.interrupt(entry.agent)
            case SeenPrompt() | SeenMessage():
                self._see(entry)
            case entries.Began():
                self.calls.begin(entry)
                self.taken_in["before", entry.time, entry.id] = None
                self.ledger.see_call_begin(entry.number)
            case entries.BatchEnded(agent, time):
                self.calls.end_batch(agent)
                self.taken_in["batch", time, None] = None
            case entries.Heard():
                self.heard.append(entry)
            case entries.Told():
                self._note_delivery(entry)
            case entries.Hinted(hint):
                self.session.note_hint_given(hint.agent)
                self.hinted.append(entry)
            case entries.Attended(is_attended):
                self.session.is_attended = is_attended
            case entries.Named(agent, agent_type):
                self.agent_types[agent] = agent_type
            case entries.Mentioned(message):
                self.mentioned.add(message)
            case entries.Configured(mode, rules):
                self.session.configure(rules, mode)
            case entries.Opened():
                self._open(entry)
            case entries.Ended(time):
                self.ended = time
            case entries.Dismissed():
                self._dismiss(entry)
            case entries.Reset():
                self._reset()
            case _:
                self.ledger.apply(entry)

    def start_from(self, shown: LiveRun, first_call: int) -> None:
        """Keep what was shown of the calls before this one, in place of replaying them."""
        self._earlier_cases = [_closed(case) for case in shown.cases if case.opened_at < first_call]
        self._links.number_cases_after(max((case.id for case in self._earlier_cases), default=0))
        self.calls = CallLog(shown.calls, shown.outcomes)

    def recall(self, entry: entries.Entry) -> None:
        """Take in one of the entries that `start_from` stands for, without the detectors."""
        self._note_time(entry)
        match entry:
            case SeenPrompt(automatic=False):
                self._see_persons_prompt(entry)
            case entries.Told(action, case, message, at, time):
                self.told.append(Delivery(action, case, message, at, time))
            case entries.Reset():
                self._forget_deliveries()
            case Baselined(root):
                self.ledger.apply(Ran(root, 0, self.updated))  # one span stands for the calls that are passed over
                self.ledger.apply(entry)
            case SeenCall() | SeenPrompt() | SeenMessage() | entries.Began() | entries.Dismissed() | Ran() | Wrote():
                pass
            case _:
                self.apply(entry)

    def snapshot(self) -> LiveRun:
        failures = sorted(self.session.failures, key=lambda streak: -streak.rounds)[:_MAX_TRACKED]
        cases = [with_agent_type(case, self.agent_types) for case in self.session.cases]
        return LiveRun(
            id=self.id,
            format=self.host,
            project=self.project,
            mode=self.session.mode,
            calls=self.calls.count,
            cases=_without_oldest_closed([*self._earlier_cases, *cases]),
            signals=self.session.signals,
            tracked=[Tracked(streak.command, result_shown_by(streak), streak.rounds) for streak in failures],
            told=list(self.told),
            stop=self.stop,
            started=self.started,
            updated=self.updated,
            ended=self.ended,
            outcomes=self.calls.outcomes,
            gates=gates_of(self.ledger),
            thread=self.thread,
            hints=[hinted.hint for hinted in self.hinted],
            transcript=self.transcript,
            agent_types=dict(self.agent_types),
        )

    def _note_time(self, entry: entries.Entry) -> None:
        if time := getattr(entry, "time", None):
            self.updated = max(self.updated, time)

    def _see(self, observation: Observation) -> None:
        self.session.see(observation)
        self._links.link_new_cases()

    def _see_persons_prompt(self, prompt: SeenPrompt) -> None:
        self.stop = None
        self.ledger.see_persons_prompt(prompt.time or self.updated)

    def _note_delivery(self, told: entries.Told) -> None:
        case_id = self._links.apply(told) or _NO_CASE
        self.told.append(Delivery(told.action, case_id, told.message, told.at, told.time))
        if told.action == "stop" and case_id != _NO_CASE:
            self.stop = Stop(case_id, told.message, told.time)

    def _open(self, opened: entries.Opened) -> None:
        """A run keeps the project and the start that it had first."""
        self.project = self.project or opened.project
        self.started = self.started or opened.time
        self.thread, self.server = opened.thread, opened.server
        self.transcript = opened.transcript or self.transcript
        self.ended = None

    def _dismiss(self, dismissed: entries.Dismissed) -> None:
        case_id = self._links.apply(dismissed)
        if self.is_stopped_for(case_id):
            self.stop = None

    def _reset(self) -> None:
        self.session.reset()
        self._forget_deliveries()
        self._earlier_cases = []
        self.stop = None

    def _forget_deliveries(self) -> None:
        self.told.clear()
        self.hinted.clear()


def _closed(case: Case) -> Case:
    if case.status == "open":
        return replace(case, status="expired")
    return case


def _without_oldest_closed(cases: list[Case]) -> list[Case]:
    closed = [case.id for case in cases if case.status != "open"]
    dropped = set(closed[:-_MAX_CLOSED_CASES])
    return [case for case in cases if case.id not in dropped]
