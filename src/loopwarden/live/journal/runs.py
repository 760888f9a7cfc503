"""Runs in a journal, kept warm. Other processes write to it too, so each use first catches up."""

import pickle
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

import msgspec

from loopwarden.bounded import BoundedDict
from loopwarden.budget.entries import Elsewhere, Metered
from loopwarden.engine.observations import SeenCall
from loopwarden.gates.entries import Ran, Wrote
from loopwarden.gates.work import Span
from loopwarden.live.journal import upgrade
from loopwarden.live.journal.database import Journal
from loopwarden.live.journal.dismissals import takes_one_back, without_those_taken_back
from loopwarden.live.journal.entries import BatchEnded, Began, Entry, Heard, Ticked
from loopwarden.live.journal.state import RunState
from loopwarden.scan.results import Step
from loopwarden.views.snapshot import LiveRun

_MAX_WARM = 64
_CHECKPOINT_EVERY = 600  # entries; a hook without the resident process replays at most this many
_TIME_TO_FORGET = 0.3  # seconds
_QUICK_TO_REWRITE = 20 * 2**20  # bytes

# These call for no new snapshot.
_ROUTINE = (Began, BatchEnded, Ran, Wrote)
_ROUTINE_BEFORE_A_CALL = (*_ROUTINE, Heard, Metered, Elsewhere, Ticked)  # the call's result will bring one


@dataclass(slots=True)
class OpenRun:
    """A run to which entries can be added."""

    state: RunState
    position: int = 0  # of its next entry in the journal
    checkpointed: int = 0  # the position of its latest checkpoint
    fresh: list[Entry] = field(default_factory=list)  # added since it was opened
    neighbours: "Neighbours | None" = None  # None for a copy that is not stored

    @property
    def has_news(self) -> bool:
        awaits_result = bool(self.fresh) and self.state.calls.latest_began in self.fresh
        is_near_a_limit = awaits_result and any(gauge.is_near for gauge in self.state.tab.gauges())
        routine = _ROUTINE_BEFORE_A_CALL if awaits_result and not is_near_a_limit else _ROUTINE
        return not all(isinstance(entry, routine) for entry in self.fresh)

    def add(self, entry: Entry) -> None:
        self.state.apply(entry)
        self.fresh.append(entry)

    def changed_spans(self) -> Iterator[tuple[str, int, Span]]:
        """Yield the spans of the calls that have just begun or ended, each with its root and number."""
        numbers = {entry.number for entry in self.fresh if isinstance(entry, Ran | Wrote | SeenCall)}
        for root, work in self.state.ledger.open_work.items():
            for number in work.spans.keys() & numbers:
                yield root, number, work.spans[number]


class Neighbours:
    """The other runs in the journal, for as long as one run is open."""

    def __init__(self, runs: "Runs", key: int, now: float) -> None:
        self._runs, self._key, self._now = runs, key, now

    def spending_in(self, pot: str) -> tuple[float, int]:
        return self._runs.journal.spending(pot, except_key=self._key)

    def note_own_spending(self, pot: str, dollars: float, calls: int) -> None:
        self._runs.journal.put_spending(self._key, pot, dollars, calls)

    @contextmanager
    def latest_in(self, folder: str, since: float) -> Iterator[OpenRun | None]:
        """The hooked run that was last heard from in this folder, unless it is one that a person took part in."""
        journal = self._runs.journal
        found = []
        for host, id, snapshot in journal.snapshots(since):
            with suppress(msgspec.DecodeError, UnicodeDecodeError):
                run = msgspec.json.decode(snapshot, type=_Whereabouts)
                if run.project == folder and not run.followed and (key := journal.find(host, id)) != self._key:
                    found.append((run.updated, key or 0, host, id, run.is_resting))
        _, key, host, id, is_resting = max(found, default=(0, 0, "", "", False))
        if not is_resting:
            yield None
            return
        with self._runs.within_transaction(key, host, id, self._now) as opened:
            yield opened


class _Whereabouts(msgspec.Struct):
    """The part of a snapshot by which the run before another is found."""

    project: str | None
    updated: float
    followed: bool = False
    is_resting: bool = False


class Runs:
    def __init__(self, journal: Journal, code: str) -> None:
        self.journal = journal
        self._code = code
        self._warm: BoundedDict[tuple[int, int], OpenRun] = BoundedDict(_MAX_WARM)

    @contextmanager
    def open(self, host: str, id: str, now: float) -> Iterator[OpenRun]:
        """What is added is stored together or not at all."""
        with self.journal.transaction():
            key = self.journal.key_of(host, id, now)
            slot = self.journal.generation, key
            with self.within_transaction(key, host, id, now) as run:
                run.neighbours = Neighbours(self, key, now)
                yield run
        self._warm[slot] = run

    @contextmanager
    def within_transaction(self, key: int, host: str, id: str, now: float) -> Iterator[OpenRun]:
        """The run is no longer warm afterwards, since the transaction can still fail."""
        run = self._caught_up(self._warm.pop((self.journal.generation, key), None), key, host, id)
        yield run
        self._store(key, run, now)

    def read(self, host: str, id: str) -> RunState:
        """Return a copy, to which nothing can be added. It can be had while another process is writing."""
        with self.journal.transaction(writes=False):
            key = self.journal.find(host, id)
            if key is None:
                return RunState(host, id)
            return self._caught_up(None, key, host, id).state

    def snapshots(self, since: float = 0, id: str | None = None) -> list[LiveRun]:
        if not self.journal.exists:
            return []
        with self.journal.transaction(writes=False):
            rows = self.journal.snapshots(since, id)
        return [self._decoded(data) or self.read(host, id).snapshot() for host, id, data in rows]

    def steps(self, run: LiveRun) -> list[Step]:
        """A call whose result no hook has brought has no label."""
        steps: dict[int, Step] = {}
        with self.journal.transaction(writes=False):
            for entry in self.journal.entries(self.journal.find(run.format, run.id) or 0):
                if isinstance(entry, SeenCall):
                    steps[entry.number] = Step.of(entry)
                elif isinstance(entry, Began):
                    steps[entry.number] = Step(
                        entry.number, entry.agent, "", "", ".", entry.id, entry.call_key, entry.time
                    )
        return [step for _, step in sorted(steps.items())]

    def ids(self) -> list[str]:
        if not self.journal.exists:
            return []
        with self.journal.transaction(writes=False):
            return self.journal.ids()

    def others_calls(self, host: str, id: str, root: str, since: float) -> list[Span]:
        if not self.journal.exists:
            return []
        with self.journal.transaction(writes=False):
            return self.journal.spans(root, since, except_key=self.journal.find(host, id))

    def forget_before(self, earliest: float) -> None:
        """What does not fit into the time waits for the next run."""
        deadline = time.monotonic() + _TIME_TO_FORGET
        found_some = self.journal.exists
        while found_some and time.monotonic() < deadline:
            with self.journal.transaction():
                found_some = self.journal.forget_before(earliest)
        if self.journal.holds_remains:
            self.journal.scrub(largest=_QUICK_TO_REWRITE)

    def _caught_up(self, warm: OpenRun | None, key: int, host: str, id: str) -> OpenRun:
        length = self.journal.length(key)
        run = warm or self._from_checkpoint(key, host, id)
        if length - run.position > upgrade.MAX_REPLAYED:
            return OpenRun(self._replayed(key, host, id, length), length)
        if length > run.position:
            missed = list(self.journal.entries(key, run.position))
            if takes_one_back(missed):
                return OpenRun(self._replayed(key, host, id, length), length)
            for entry in missed:
                run.state.apply(entry)
        run.position, run.fresh = length, []
        return run

    def _replayed(self, key: int, host: str, id: str, length: int) -> RunState:
        state = RunState(host, id)
        if length > upgrade.MAX_REPLAYED:
            shown = self._decoded(self.journal.snapshot(key)) or state.snapshot()
            return upgrade.resumed(self.journal, key, shown, length)
        for entry in without_those_taken_back(list(self.journal.entries(key))):
            state.apply(entry)
        return state

    def _decoded(self, snapshot: bytes | None) -> LiveRun | None:
        if not snapshot:
            return None
        try:
            return msgspec.json.decode(snapshot, type=LiveRun)
        except (msgspec.DecodeError, UnicodeDecodeError):
            self.journal.note_problem("a run's summary was worked out anew: it is from a later loopwarden, or damaged")
            return None

    def _store(self, key: int, run: OpenRun, now: float) -> None:
        for entry in run.fresh:
            self.journal.append(key, run.position, entry)
            run.position += 1
        for root, number, span in run.changed_spans():
            self.journal.put_span(key, root, number, span)
        is_rewritten = takes_one_back(run.fresh)
        if is_rewritten:
            run.state = self._replayed(key, run.state.host, run.state.id, run.position)
        if run.has_news:
            self.journal.put_snapshot(key, now, msgspec.json.encode(run.state.snapshot()))
        if is_rewritten or run.position - run.checkpointed >= _CHECKPOINT_EVERY:
            self.journal.put_checkpoint(key, run.position, self._code, pickle.dumps(run.state))
            run.checkpointed = run.position

    def _from_checkpoint(self, key: int, host: str, id: str) -> OpenRun:
        """A checkpoint is only a short cut, made by this very code in a file that is the user's alone."""
        if found := self.journal.checkpoint(key, self._code):
            position, pickled = found
            with suppress(Exception):
                return OpenRun(pickle.loads(pickled), position, checkpointed=position)
        return OpenRun(RunState(host, id))
