"""What the gates know of one run, as its entries leave it."""

from typing import Literal

from msgspec import Struct, field

from loopwarden.digests import digest
from loopwarden.engine.observations import SeenCall
from loopwarden.gates import entries
from loopwarden.gates.entries import Baselined, Checked, GateEntry, Pinned, Reach, RefusedEdit, Stamped

MAX_KEPT = 2000  # calls of one turn, and paths

_MAX_SHOWN = 50


class Span(Struct):
    """The time in which one call could change a repository."""

    began: float
    ended: float | None = None
    reach: Reach | None = None  # None for an edit, which changes only what it names
    paths: dict[str, frozenset[int] | None] = {}  # the files that it names, with the words of `Wrote`
    removes: set[str] = set()  # files and folders
    is_check: bool = False
    left_a_job: bool = False
    # A call is "abandoned" if the turn was interrupted while it ran. No host says when that was.
    turn: Literal["current", "interrupted", "abandoned"] = "current"

    @property
    def may_write(self) -> bool:
        return self.reach == "writes" or bool(self.paths)


class Work(Struct):
    """A run's calls in one repository since its last turn was let go. An interrupted turn is never let go."""

    baseline: Baselined | None = None
    began: float | None = None
    spans: dict[int, Span] = {}  # by the call's number
    missed_start: bool = False  # a call ran before there was a baseline
    own: dict[str, str] = {}  # changes found to be this turn's when it was held
    inherited: dict[str, str] = {}  # the same, of an interrupted turn
    by_check: dict[str, str] = {}
    reported: set[str] = set()  # as outside the scope
    stays_open: bool = False  # the latest decision did not settle it

    def span(self, number: int, time: float) -> Span:
        self.began = self.began or time
        span = self.spans.setdefault(number, Span(time))
        if len(self.spans) > MAX_KEPT:
            del self.spans[next(iter(self.spans))]
        return span

    def end_span(self, call: SeenCall, time: float) -> None:
        span = self.spans[call.number]
        span.ended, span.turn, span.left_a_job = time, "current", "starts_job" in call.traits
        if call.ending == "refused":  # it may have waited long for the person, who was free to edit meanwhile
            span.reach, span.paths, span.removes = "unlikely", {}, set()
            return
        if call.outcome == "failed" or call.ending == "cancelled":
            span.paths = dict.fromkeys(span.paths)
        if self.baseline is None and span.reach != "unlikely":
            self.missed_start = True

    def interrupt(self, time: float) -> None:
        for span in self.spans.values():
            if span.turn == "current" and (span.ended is None or span.left_a_job):
                span.ended, span.turn, span.left_a_job = time, "abandoned", False
            elif span.turn == "current":
                span.turn = "interrupted"
        self.inherited, self.own = self.inherited | self.own, {}


class Gated(Struct):
    """A repository with gates, as one run knows it."""

    pinned: Pinned
    declared: str = ""  # a digest of the declaration as the run last left it
    is_idle: bool = False  # the run has made no call since the end of a turn
    already_red: frozenset[str] = frozenset()
    verdict: Checked | None = None  # from the latest run of the check
    work: Work = field(default_factory=Work)


class Ledger(Struct):
    repositories: dict[str, Gated] = {}
    checks: dict[str, Checked] = {}
    decisions: list[Checked] = []
    refused_edits: list[RefusedEdit] = []
    outside_scope: list[str] = []
    stage: Stamped | None = None
    handoff: Stamped | None = None
    prompted_at: float = 0
    settled_at: float = 0  # when a turn was last let go
    refusals: int = 0
    latest_call: int = 0

    @property
    def open_work(self) -> dict[str, Work]:
        """By root, what the end of the turn has to look at."""
        return {root: gated.work for root, gated in self.repositories.items() if gated.work.spans}

    @property
    def without_baseline(self) -> list[str]:
        """The roots in which a call is waiting for one."""
        unbaselined = {root: work for root, work in self.open_work.items() if work.baseline is None}
        return [root for root, work in unbaselined.items() if any(span.ended is None for span in work.spans.values())]

    def apply(self, entry: GateEntry) -> None:
        match entry:
            case Pinned(root):
                gated = self.repositories.setdefault(root, Gated(entry))
                gated.pinned, gated.declared = entry, declaration_digest(entry.check, entry.scope)
            case RefusedEdit():
                self.refused_edits = [*self.refused_edits[1 - _MAX_SHOWN :], entry]
            case Stamped(shelf):
                setattr(self, shelf, entry)
            case _ if entry.root not in self.repositories:
                pass  # its `Pinned` could not be read
            case Checked():
                self._apply_decision(entry)
            case entries.TurnEnded():
                self._end_turn(entry)
            case entries.FoundRed(root, facts):
                self.repositories[root].already_red = facts
            case _:
                self._apply_to_work(self.repositories[entry.root].work, entry)

    def see_call_begin(self, number: int) -> None:
        self.latest_call = number
        for gated in self.repositories.values():
            gated.is_idle = False

    def see_call_end(self, call: SeenCall, time: float) -> None:
        self.see_call_begin(call.number)
        for gated in self.repositories.values():
            if call.number in gated.work.spans:
                gated.work.end_span(call, time)

    def see_persons_prompt(self, time: float) -> None:
        self.prompted_at, self.refusals, self.handoff = time, 0, None
        for work in self.open_work.values():
            work.interrupt(time)

    def _apply_to_work(self, work: Work, entry: Baselined | entries.Wrote | entries.Ran | entries.Missed) -> None:
        match entry:
            case Baselined():
                if work.spans and work.baseline is None:
                    work.baseline = entry
            case entries.Wrote(_, paths, time, number, removes=True):
                work.span(number or self.latest_call, time).removes.update(paths)
            case entries.Wrote(_, paths, time, number, words):
                work.span(number or self.latest_call, time).paths.update(dict.fromkeys(paths, words))
            case entries.Ran(_, number, time, is_check, reach):
                span = work.span(number, time)
                span.reach, span.is_check = reach, is_check
            case entries.Missed(_, time):
                unused_number = min([0, *work.spans]) - 1
                work.span(unused_number, time).reach = "writes"
                work.missed_start |= work.baseline is None

    def _apply_decision(self, decision: Checked) -> None:
        if decision in self.decisions:  # it was sent again, since storing it seemed to fail
            return
        gated = self.repositories[decision.root]
        self.checks[decision.root] = decision
        self.decisions = [*self.decisions[1 - _MAX_SHOWN :], decision]
        self.refusals = max(self.refusals, decision.attempts)
        gated.work.stays_open = decision.held or decision.state == "untrusted"
        if decision.state in ("green", "red", "timed-out"):
            gated.verdict = decision
        if decision.state == "green":
            gated.already_red = frozenset()

    def _end_turn(self, entry: entries.TurnEnded) -> None:
        gated = self.repositories[entry.root]
        work = gated.work
        # A subagent in the background can go on while the check runs, and no gate has seen what it did meanwhile.
        has_later_calls = any(span.began > entry.time for span in work.spans.values())
        gated.is_idle, gated.declared = not has_later_calls, entry.declared
        self.outside_scope = list(dict.fromkeys([*self.outside_scope, *entry.outside_scope]))[-MAX_KEPT:]
        if not (work.stays_open or has_later_calls):
            gated.work, self.settled_at = Work(), entry.time
            return
        work.own = entry.own
        work.reported.update(entry.outside_scope)
        if not has_later_calls:
            work.by_check |= entry.by_check


def declaration_digest(check: str | None, scope: tuple[str, ...] | None) -> str:
    return digest(repr((check, scope)))
