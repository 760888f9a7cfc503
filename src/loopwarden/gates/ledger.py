"""What the gates know of one run, as its entries leave it."""

from collections import deque

from msgspec import Struct, field

from loopwarden.bounded import BoundedDict
from loopwarden.digests import digest
from loopwarden.engine.observations import SeenCall
from loopwarden.gates import entries
from loopwarden.gates.entries import Checked, GateEntry, Pinned, RefusedEdit, Stamped, TurnEnded
from loopwarden.gates.work import MAX_KEPT, Work

_MAX_SHOWN = 50


class Gated(Struct):
    """A repository with gates, as one run knows it."""

    pinned: Pinned
    declared: str = ""  # a digest of the declaration as the run last left it
    is_idle: bool = False  # the run has made no call since the end of a turn
    already_red: frozenset[str] = frozenset()
    last_result: Checked | None = None  # from the latest run of the check
    work: Work = field(default_factory=Work)
    was_seen_red: bool = False  # by the gate or by the agent, since it was last green
    shortcuts: tuple[entries.Shortcut, ...] = ()  # those that stood when it was last green

    @property
    def was_left_red(self) -> bool:
        return self.last_result is not None and self.last_result.is_red


class Ledger:
    def __init__(self) -> None:
        self.repositories: dict[str, Gated] = {}  # by root
        self.checks: dict[str, Checked] = {}  # by root, the latest decision
        self.decisions: deque[Checked] = deque(maxlen=_MAX_SHOWN)
        self.refused_edits: deque[RefusedEdit] = deque(maxlen=_MAX_SHOWN)
        self.outside_scope: BoundedDict[str, None] = BoundedDict(MAX_KEPT)
        self.stage: Stamped | None = None
        self.handoff: Stamped | None = None
        self.prompted_at = 0.0
        self.settled_at = 0.0  # when a turn was last let go
        self.refusals = 0  # of the end of a turn, since the person's prompt
        self._latest_call = 0

    @property
    def open_work(self) -> dict[str, Work]:
        """The end of the turn has to look at this work, by root."""
        return {root: gated.work for root, gated in self.repositories.items() if gated.work.spans}

    @property
    def without_baseline(self) -> list[str]:
        """A call is waiting for a baseline in these roots."""
        return [root for root, work in self.open_work.items() if work.awaits_baseline]

    def apply(self, entry: GateEntry) -> None:
        match entry:
            case Pinned(root):
                gated = self.repositories.setdefault(root, Gated(entry))
                gated.pinned, gated.declared = entry, declaration_digest(entry.check, entry.scope)
            case RefusedEdit():
                self.refused_edits.append(entry)
            case Stamped():
                self._apply_stamp(entry)
            case _ if entry.root not in self.repositories:
                pass  # its `Pinned` could not be read
            case Checked():
                self._apply_decision(entry)
            case TurnEnded():
                self._end_turn(entry)
            case entries.FoundRed(root, facts):
                self.repositories[root].already_red = facts
            case entries.Tried(root, failed):
                self.repositories[root].was_seen_red = failed
            case _:
                self.repositories[entry.root].work.apply(entry, self._latest_call)

    def see_call_begin(self, number: int) -> None:
        self._latest_call = number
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

    def _apply_stamp(self, stamped: Stamped) -> None:
        if stamped.kind == "stage":
            self.stage = stamped
        else:
            self.handoff = stamped

    def _apply_decision(self, decision: Checked) -> None:
        if decision in self.decisions:  # it was sent again, since storing it seemed to fail
            return
        gated = self.repositories[decision.root]
        self.checks[decision.root] = decision
        self.decisions.append(decision)
        self.refusals = max(self.refusals, decision.attempts)
        gated.work.stays_open = decision.held or decision.state == "untrusted"
        if decision.is_red:
            gated.last_result, gated.was_seen_red = decision, True
        elif decision.state == "green":
            gated.last_result, gated.already_red = decision, frozenset()
            gated.was_seen_red, gated.shortcuts = False, decision.grounds

    def _end_turn(self, ended: TurnEnded) -> None:
        gated = self.repositories[ended.root]
        work = gated.work
        # A subagent in the background can go on while the check runs, and no gate has seen what it did meanwhile.
        has_later_calls = any(span.began > ended.time for span in work.spans.values())
        gated.is_idle, gated.declared = not has_later_calls, ended.declared
        self.outside_scope.update(dict.fromkeys(ended.outside_scope))
        is_settled = not (work.stays_open or has_later_calls)
        if is_settled:
            gated.work, self.settled_at = Work(), ended.time
            return
        work.own = ended.own
        work.reported.update(ended.outside_scope)
        if not has_later_calls:
            work.by_check |= ended.by_check


def declaration_digest(check: str | None, scope: tuple[str, ...] | None) -> str:
    return digest(repr((check, scope)))
