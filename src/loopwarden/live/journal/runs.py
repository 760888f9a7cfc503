"""Runs in a journal, kept warm. Other processes write to it too, so each use first catches up."""

import pickle
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

import msgspec

from loopwarden.bounded import BoundedDict
from loopwarden.engine.observations import SeenCall
from loopwarden.gates.entries import Ran, Wrote
from loopwarden.gates.work import Span
from loopwarden.live.journal import upgrade
from loopwarden.live.journal.database import Journal
from loopwarden.live.journal.entries import BatchEnded, Began, Entry
from loopwarden.live.journal.state import RunState
from loopwarden.scan.results import Step
from loopwarden.views.snapshot import LiveRun

_MAX_WARM = 64
_LAST_ENTRIES = 5000
_CHECKPOINT_EVERY = 600  # entries; a hook without the resident process replays at most this many
_TIME_TO_FORGET = 0.3  # seconds
_QUICK_TO_REWRITE = 20 * 2**20  # bytes


@dataclass(slots=True)
class OpenRun:
    """A run to which entries can be added."""

    state: RunState
    position: int = 0  # of its next entry in the journal
    checkpointed: int = 0  # the position of its latest checkpoint
    fresh: list[Entry] = field(default_factory=list)  # added since it was opened

    @property
    def has_news(self) -> bool:
        return not all(isinstance(entry, Began | BatchEnded | Ran | Wrote) for entry in self.fresh)

    def add(self, entry: Entry) -> None:
        self.state.apply(entry)
        self.fresh.append(entry)

    def changed_spans(self) -> Iterator[tuple[str, int, Span]]:
        """Yield the spans of the calls that have just begun or ended, each with its root and number."""
        numbers = {entry.number for entry in self.fresh if isinstance(entry, Ran | Wrote | SeenCall)}
        for root, work in self.state.ledger.open_work.items():
            for number in work.spans.keys() & numbers:
                yield root, number, work.spans[number]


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
            run = self._caught_up(self._warm.pop(slot, None), key, host, id)
            yield run
            self._store(key, run, now)
        self._warm[slot] = run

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
        with self.journal.transaction(writes=False):
            key = self.journal.key_of(run.format, run.id, run.updated)
            entries = self.journal.entries(key, self.journal.length(key) - _LAST_ENTRIES)
            steps = [Step.of(entry) for entry in entries if isinstance(entry, SeenCall)]
        return sorted(steps, key=lambda step: step.number)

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
            shown = self._decoded(self.journal.snapshot(key)) or RunState(host, id).snapshot()
            return OpenRun(upgrade.resumed(self.journal, key, shown, length), length)
        if length > run.position:
            for entry in self.journal.entries(key, run.position):
                run.state.apply(entry)
        run.position, run.fresh = length, []
        return run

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
        if run.has_news:
            self.journal.put_snapshot(key, now, msgspec.json.encode(run.state.snapshot()))
        if run.position - run.checkpointed >= _CHECKPOINT_EVERY:
            self.journal.put_checkpoint(key, run.position, self._code, pickle.dumps(run.state))
            run.checkpointed = run.position

    def _from_checkpoint(self, key: int, host: str, id: str) -> OpenRun:
        """A checkpoint is only a short cut, made by this very code in a file that is the user's alone."""
        if found := self.journal.checkpoint(key, self._code):
            position, pickled = found
            with suppress(Exception):
                return OpenRun(pickle.loads(pickled), position, checkpointed=position)
        return OpenRun(RunState(host, id))
