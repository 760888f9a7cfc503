"""A live run as its entries leave it."""

from collections import Counter, deque
from typing import TypeVar

from msgspec.structs import replace

from loopwarden.engine.cases import Case, CaseFile
from loopwarden.engine.observations import Observation, SeenCall, SeenMessage, SeenPrompt
from loopwarden.engine.rules import Rules
from loopwarden.engine.session import Session
from loopwarden.gates.entries import Baselined, Ran, Wrote
from loopwarden.gates.ledger import Ledger
from loopwarden.live.gate_views import gates_of
from loopwarden.live.journal import entries
from loopwarden.live.journal.case_links import CaseLinks
from loopwarden.scan.results import outcome_mark
from loopwarden.views.snapshot import Delivery, LiveRun, Stop, Tracked

_MAX_KEPT = 500
_MAX_CLOSED_CASES = 100
_MAX_DELIVERIES = 40
_MAX_OUTCOMES = 20_000
_TRACKED = 5
_NO_CASE = 0  # the id for a verdict whose case these detectors do not find

Key = TypeVar("Key")
Value = TypeVar("Value")


class RunState:
    def __init__(self, host: str, id: str) -> None:
        self.host, self.id = host, id
        self.session = Session(Rules(), "nudge")
        self.project: str | None = None
        self.started = self.updated = 0.0
        self.ended: float | None = None
        self.thread: str | None = None
        self.server: str | None = None
        self.ledger = Ledger()
        self.calls = 0
        self.pending: dict[int, entries.Began] = {}
        self.latest_began: entries.Began | None = None  # unless a result has come since
        self.finished_ids: dict[str, None] = {}
        self.taken_in: dict[tuple[str, float | None, str | None], None] = {}  # the kind, time and call of hooks
        self.aliases: dict[str, str] = {}  # where a host tells more of a call afterwards than before
        self.marks_batches = False  # the host has been heard to end one
        self.batches: Counter[str] = Counter()
        self.batch_sizes: Counter[str] = Counter()
        self.heard: deque[entries.Heard] = deque(maxlen=8)
        self.mentioned: set[str] = set()
        self.stop: Stop | None = None
        self.told: deque[Delivery] = deque(maxlen=_MAX_DELIVERIES)
        self._outcomes = bytearray()
        self._links = CaseLinks(self.session)
        self._earlier_cases: list[Case] = []  # of calls that these detectors have not seen

    def start_from(self, shown: LiveRun, first_call: int) -> None:
        """Keep what was shown of the calls before this one, in place of replaying them."""
        earlier = [case for case in shown.cases if case.opened_at < first_call]
        self._earlier_cases = [replace(case, status="expired") if case.status == "open" else case for case in earlier]
        self.session.casebook.opened = max((case.id for case in earlier), default=0)
        self.calls = shown.calls
        self._outcomes = bytearray(shown.outcomes.encode())

    def recall(self, entry: entries.Entry) -> None:
        """Take in one of the entries that `start_from` stands for, without the detectors."""
        self.updated = max(self.updated, getattr(entry, "time", None) or 0)
        match entry:
            case SeenPrompt(automatic=False):
                self.stop = None
                self.ledger.see_persons_prompt(entry.time or self.updated)
            case entries.Told(action, case, message, at, time):
                self.told.append(Delivery(action, case, message, at, time))
            case entries.Reset():
                self.told.clear()
            case Baselined(root):
                self.ledger.apply(Ran(root, 0, self.updated))  # one span stands for the calls that are passed over
                self.ledger.apply(entry)
            case SeenCall() | SeenPrompt() | SeenMessage() | entries.Began() | entries.Dismissed() | Ran() | Wrote():
                pass
            case _:
                self.apply(entry)

    def apply(self, entry: entries.Entry) -> None:
        self.updated = max(self.updated, getattr(entry, "time", None) or 0)
        match entry:
            case SeenCall():
                self._finish(entry)
            case SeenPrompt() | SeenMessage():
                self._see(entry)
                if isinstance(entry, SeenPrompt) and not entry.automatic:
                    self.stop = self.latest_began = None
                    self.pending = {number: began for number, began in self.pending.items() if began.id}
                    self.ledger.see_persons_prompt(entry.time or self.updated)
                    self._end_batch(entry.agent)  # an interrupted batch never says that it ended
            case entries.Began():
                self.calls = max(self.calls, entry.number)
                self.latest_began = _keep(self.pending, entry.number, entry)
                self.batch_sizes[entry.agent] += 1
                self.ledger.see_call_begin(entry.number)
                _keep(self.taken_in, ("before", entry.time, entry.id), None)
            case entries.BatchEnded(agent, time):
                self._end_batch(agent)
                self.marks_batches = True
                _keep(self.taken_in, ("batch", time, None), None)
            case entries.Heard():
                self.heard.append(entry)
            case entries.Told(action, _, message, at, time):
                case_id = self._links.apply(entry) or _NO_CASE
                self.told.append(Delivery(action, case_id, message, at, time))
                if action == "stop" and case_id != _NO_CASE:
                    self.stop = Stop(case_id, message, time)
            case entries.Mentioned(message):
                self.mentioned.add(message)
            case entries.Configured(mode, rules):
                self.session.configure(rules, mode)
            case entries.Opened(project, time, thread, server):
                self.thread, self.server = thread, server
                self.project, self.started, self.ended = self.project or project, self.started or time, None
            case entries.Ended(time):
                self.ended = time
            case entries.Dismissed():
                dismissed = self._links.apply(entry)
                if self.stop and self.stop.case == dismissed:
                    self.stop = None
            case entries.Reset():
                self.session.reset()
                self.told.clear()
                self._earlier_cases = []
                self.stop = None
            case _:
                self.ledger.apply(entry)

    def _see(self, seen: Observation) -> None:
        opened = self.session.casebook.opened
        self.session.see(seen)
        if self.session.casebook.opened > opened:
            self._links.see_new_case()

    def _end_batch(self, agent: str) -> None:
        self.batches[agent] += self.batch_sizes.pop(agent, 0)

    def _finish(self, call: SeenCall) -> None:
        began = self.pending.pop(call.number, None)
        if began and began.call != call.call_key:
            _keep(self.aliases, began.call, call.call_key)
        if call.id:
            _keep(self.finished_ids, call.id, None)
        self.calls = max(self.calls, call.number)
        self.latest_began = None
        if call.number <= _MAX_OUTCOMES:
            self._outcomes += b"." * (call.number - len(self._outcomes))
            self._outcomes[call.number - 1] = ord(outcome_mark(call))
        _keep(self.taken_in, ("after", call.time, call.id), None)
        self._see(call)
        self.ledger.see_call_end(call, call.time or self.updated)

    def snapshot(self) -> LiveRun:
        cases: list[Case | CaseFile] = [*self._earlier_cases, *self.session.casebook.files]
        dropped = {case.id for case in [case for case in cases if case.status != "open"][:-_MAX_CLOSED_CASES]}
        failures = sorted(self.session.failures, key=lambda streak: -streak.rounds)[:_TRACKED]
        return LiveRun(
            id=self.id,
            format=self.host,
            project=self.project,
            mode=self.session.mode,
            calls=self.calls,
            cases=[case if isinstance(case, Case) else case.view() for case in cases if case.id not in dropped],
            signals=self.session.signals,
            tracked=[Tracked(streak.command, streak.excerpt, streak.rounds) for streak in failures],
            told=list(self.told),
            stop=self.stop,
            started=self.started,
            updated=self.updated,
            ended=self.ended,
            outcomes=self._outcomes.decode(),
            gates=gates_of(self.ledger),
            thread=self.thread,
        )


def _keep(kept: dict[Key, Value], key: Key, value: Value) -> Value:
    kept[key] = value
    if len(kept) > _MAX_KEPT:
        del kept[next(iter(kept))]
    return value
