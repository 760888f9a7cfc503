"""The journal's runs, kept up to date."""

import os
import time
from contextlib import closing, suppress
from threading import Lock

import msgspec

from loopwarden.live.followed import without_doubles
from loopwarden.live.gate_views import with_stamped_stage
from loopwarden.live.journal.database import JournalError
from loopwarden.live.rpc import WardenError, ask, live_runs
from loopwarden.live.selection import RECENT
from loopwarden.live.warden import Warden
from loopwarden.places import places
from loopwarden.scan.results import Step
from loopwarden.views.snapshot import LiveRun

_LATE = 5.0  # seconds by which a hook's entry can follow its time
_ROLL_CALL_EVERY = 2.0  # seconds
_MAX_STAGED = 100  # runs


class LiveFeed:
    """Whatever is large is read here and not by the resident process, which hooks are waiting for."""

    def __init__(self) -> None:
        self.runs: dict[str, LiveRun] = {}  # replaced and never changed, since other threads read it
        self.version = 0
        self.trouble = ""
        self._polled = 0.0
        self._called_roll = 0.0
        self._ids: set[str] = set()  # at the latest roll call
        self._lock = Lock()

    def start(self) -> None:
        with _own_warden() as warden, suppress(JournalError):
            self.runs = {run.id: run for run in warden.snapshots()}
        self._polled = time.time() - RECENT  # runs kept only in memory are not on the disk
        self.poll()

    def poll(self) -> None:
        with self._lock:
            began = time.time()
            try:
                changed = live_runs(self._polled - _LATE)
                self._polled = began
                self._take(changed)
                if began - self._called_roll >= _ROLL_CALL_EVERY:
                    self._call_roll()
            except WardenError as error:
                self.trouble = str(error)
            else:
                self.trouble = ""

    def steps(self, run: LiveRun) -> list[Step]:
        with _own_warden() as warden, suppress(JournalError):
            if on_disk := warden.steps(run.id):
                return on_disk
        with suppress(WardenError):
            return msgspec.json.decode(ask("steps", run.id), type=list[Step])
        return []

    def _take(self, changed: list[LiveRun]) -> None:
        """An active run's stage is stamped in its workspace, and can change while the run does not."""
        active = [run for run in self.runs.values() if not run.ended and run.updated > self._polled - RECENT]
        staged = map(with_stamped_stage, active[-_MAX_STAGED:])
        known = [self.runs[run.id] for run in changed if run.id in self.runs]
        fresh = {run.id: run for run in without_doubles([*staged, *known, *changed])}
        if any(self.runs.get(id) != run for id, run in fresh.items()):
            self._replace(self.runs | fresh)

    def _call_roll(self) -> None:
        """A run goes without a word: it is cleared for its age, or the journal is deleted."""
        self._called_roll = time.time()
        earlier, self._ids = self._ids, msgspec.json.decode(ask("ids"), type=set[str])
        if self.runs.keys() - self._ids:
            self._replace({id: run for id, run in self.runs.items() if id in self._ids})
        if self._ids - earlier - self.runs.keys():  # such as those in the memory of a process that did not answer
            self._polled = time.time() - RECENT

    def _replace(self, runs: dict[str, LiveRun]) -> None:
        self.runs = runs
        self.version += 1


def _own_warden() -> "closing[Warden]":
    return closing(Warden(places(os.environ).state))
