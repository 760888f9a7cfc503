"""A live run as its entries leave it."""

from collections import deque

from msgspec.structs import replace

from loopwarden.bounded import BoundedDict
from loopwarden.budget.entries import BudgetEntry, Exhausted
from loopwarden.budget.tab import Tab
from loopwarden.engine import restarts
from loopwarden.engine.billing import bill_for_loop
from loopwarden.engine.cases import Case, with_agent_type
from loopwarden.engine.events import MAIN_AGENT
from loopwarden.engine.evidence import result_shown_by
from loopwarden.engine.hints import Hint
from loopwarden.engine.loop_work import calls_by_case
from loopwarden.engine.observations import Observation, SeenCall, SeenMessage, SeenPrompt
from loopwarden.engine.rules import Rules
from loopwarden.engine.session import Session
from loopwarden.engine.spent import SECOND_DECIMALS, Spent
from loopwarden.engine.worklog import Worklog
from loopwarden.gates.entries import Baselined, Ran, Wrote
from loopwarden.gates.ledger import Ledger
from loopwarden.live.gate_views import gates_of
from loopwarden.live.journal import entries
from loopwarden.live.journal.calls import CallLog
from loopwarden.live.journal.case_links import CaseLinks
from loopwarden.live.journal.rounds import Round
from loopwarden.live.journal.timeline import Timeline
from loopwarden.views.snapshot import Delivery, LiveRun, Stop, Tracked

_MAX_TAKEN_IN = 500
_MAX_AGENTS = 200
_MAX_HEARD = 60
_MAX_CLOSED_CASES = 100
_MAX_DELIVERIES = 40
_MAX_TRACKED = 5
_MAX_LOGGED_CALLS = 2000
_NO_CASE = 0  # the id for a verdict whose case these detectors do not find
_ON_THE_CLOCK = (SeenCall, SeenPrompt, SeenMessage, entries.Began, entries.Ticked, Exhausted)


class RunState:
    """The session judges the run, the ledger serves the gates and the tab the budget. The rest is for hooks."""

    def __init__(self, host: str, id: str) -> None:
        self.host, self.id = host, id
        self.session = Session(Rules(), "nudge")
        self.ledger = Ledger()
        self.calls = CallLog()
        self.tab = Tab()
        self.timeline = Timeline()
        self._log = Worklog(_MAX_LOGGED_CALLS)
        self.round = Round()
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
        self.withheld: list[str] = []
        self.stop: Stop | None = None
        self.told: deque[Delivery] = deque(maxlen=_MAX_DELIVERIES)
        self.hinted: deque[entries.Hinted] = deque(maxlen=_MAX_DELIVERIES)
        self._has_rested = False  # the turn has ended, and the agent waits for whatever comes next
        self._links = CaseLinks(self.session)
        self._earlier_cases: list[Case] = []  # of calls that these detectors have not seen

    @property
    def any_stop(self) -> Stop | None:
        """`stop` is the ladder's, which a prompt lifts. That of a budget is on the tab."""
        if exhausted := self.tab.exhausted:
            return Stop(_NO_CASE, exhausted.reason, exhausted.time, cause="budget")
        return self.stop

    def is_stopped_for(self, case_id: int | None) -> bool:
        return self.stop is not None and self.stop.case == case_id

    def apply(self, entry: entries.Entry | Observation) -> None:
        self._note_time(entry)
        match entry:
            case SeenCall():
                self._note_end_of(entry)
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
                self.tab.see_calls(max(entry.number - self.calls.count, 0))
                self.calls.begin(entry)
                self.timeline.note_begin(entry.number, entry.agent)
                self.round.row = None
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
            case entries.Withheld(notices):
                self.withheld = notices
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
            case entries.Restarted():
                self._restart(entry)
            case entries.Rested():
                self._rest(entry)
            case entries.Followed():
                self.round.is_followed = True
            case entries.Halted():
                self._halt(entry)
            case entries.Undismissed():
                pass  # it takes a replay: see `dismissals.py`
            case entries.Ticked():
                pass  # its time is all that it says
            case _ if isinstance(entry, BudgetEntry):
                self.tab.apply(entry)
            case _:
                self.ledger.apply(entry)

    def start_from(self, shown: LiveRun, first_call: int) -> None:
        """Keep what was shown of the calls before this one, in place of replaying them."""
        self._earlier_cases = [_closed(case) for case in shown.cases if case.opened_at < first_call]
        self._links.number_cases_after(max((case.id for case in self._earlier_cases), default=0))
        self.calls = CallLog(shown.calls, shown.outcomes)
        self.tab.see_calls(shown.calls)

    def recall(self, entry: entries.Entry) -> None:
        """Take in one of the entries that `start_from` stands for, without the detectors."""
        self._note_time(entry)
        match entry:
            case SeenPrompt(automatic=False):
                self.round.tracker.see(entry)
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

    def spent_in_all(self) -> Spent:
        return self.tab.charges.in_all(self.calls.count, round(self.tab.clock.worked, SECOND_DECIMALS))

    def snapshot(self) -> LiveRun:
        failures = sorted(self.session.failures, key=lambda streak: -streak.rounds)[:_MAX_TRACKED]
        cases = self._billed([with_agent_type(case, self.agent_types) for case in self.session.cases])
        of_restarts = self.round.cases(self.session.rules, self.project)
        has_had_a_turn = self.tab.clock.latest is not None
        return LiveRun(
            id=self.id,
            format=self.host,
            project=self.project,
            mode=self.session.mode,
            calls=self.calls.count,
            cases=_without_oldest_closed([*of_restarts, *self._earlier_cases, *cases]),
            signals=self.session.signals,
            tracked=[Tracked(streak.command, result_shown_by(streak), streak.rounds) for streak in failures],
            told=list(self.told),
            stop=self.any_stop,
            started=self.started,
            updated=self.updated,
            ended=self.ended,
            outcomes=self.calls.outcomes,
            gates=gates_of(self.ledger),
            thread=self.thread,
            hints=[hinted.hint for hinted in self.hinted],
            transcript=self.transcript,
            agent_types=dict(self.agent_types),
            spent=self.spent_in_all() if self.tab.charges.tokens else None,
            budget=self.tab.gauges(),
            is_unmeasured=self.tab.is_blind,
            job=self.tab.job.id if self.tab.job else None,
            is_resting=self.round.row is not None,
            is_unanswered=has_had_a_turn and not self._has_rested,
        )

    def _billed(self, cases: list[Case]) -> list[Case]:
        if not self.tab.charges.tokens:
            return cases
        replies, calls = self.tab.charges.in_call_order, calls_by_case(cases, self._log)
        bills = {id: bill_for_loop(numbers, self._log, replies) for id, numbers in calls.items() if numbers}
        return [replace(case, spent=bills[case.id].spent(replies)) if case.id in bills else case for case in cases]

    def _note_time(self, entry: entries.Entry | Observation) -> None:
        if time := getattr(entry, "time", None):
            self.updated = max(self.updated, time)
            if isinstance(entry, _ON_THE_CLOCK):
                is_persons = isinstance(entry, SeenPrompt) and not entry.automatic
                self.tab.see_time(time, was_waiting=is_persons or self._has_rested)
                self._has_rested = isinstance(entry, SeenMessage) and entry.agent == MAIN_AGENT

    def _note_end_of(self, call: SeenCall) -> None:
        self.tab.see_calls(max(call.number - self.calls.count, 0))
        self.calls.finish(call)
        self.timeline.note_end(call.number, call.time or self.updated)

    def _restart(self, start: entries.Restarted) -> None:
        self.round.start = start
        if start.briefing and start.earlier.is_loop(self.session.rules):
            self.told.append(Delivery("nudge", restarts.CASE_ID, start.briefing, 0, start.time))
        elif start.briefing:
            self.hinted.append(entries.Hinted(Hint(0, MAIN_AGENT, start.briefing), start.time))

    def _rest(self, rested: entries.Rested) -> None:
        """A round that follows the warning and gains nothing is the last."""
        row = self.round.end_with(rested.ending)
        may_stop = self.session.mode == "stop" and not (self.stop or self.round.is_dismissed)
        if may_stop and row.is_loop(self.session.rules, margin=1):
            self.stop = Stop(restarts.CASE_ID, restarts.stop_message(row), rested.time)
            self.told.append(Delivery("stop", restarts.CASE_ID, self.stop.reason, self.calls.count, rested.time))

    def _halt(self, halted: entries.Halted) -> None:
        """It counts as a stop for the open case, so that dismissing that lifts it."""
        case_id = next((case.id for case in self.session.cases if case.status == "open"), _NO_CASE)
        self.stop = self.stop or Stop(case_id, halted.reason, halted.time)

    def _see(self, observation: Observation) -> None:
        self.session.see(observation)
        self._log.see(observation, self.tab.clock.worked)
        self.round.tracker.see(observation)
        self._links.link_new_cases()

    def _see_persons_prompt(self, prompt: SeenPrompt) -> None:
        self.stop = self.round.row = None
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
        is_of_restarts = dismissed.case == restarts.CASE_ID
        self.round.is_dismissed |= is_of_restarts
        case_id = restarts.CASE_ID if is_of_restarts else self._links.apply(dismissed)
        if self.is_stopped_for(case_id):
            self.stop = None

    def _reset(self) -> None:
        self.session.reset()
        self.round.is_followed = True  # which takes its case away, and ends the row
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
