"""All the runs that the dashboard knows, kept up to date by two threads."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import closing, suppress
from threading import Event, Lock, Thread
from typing import Generic, TypeVar

import msgspec

from loopwarden.dashboard.rows import Pair, key_of, paired
from loopwarden.engine.rules import Rules
from loopwarden.live.followed import without_doubles
from loopwarden.live.gate_views import with_stamped_stage
from loopwarden.live.journal.database import JournalError
from loopwarden.live.rpc import WardenError, ask, live_runs
from loopwarden.live.warden import Warden
from loopwarden.places import places
from loopwarden.scan.one_file import steps_in
from loopwarden.scan.projects import names_of, projects_of
from loopwarden.scan.results import Findings, Run, Step
from loopwarden.units import DAY, MINUTE
from loopwarden.views.snapshot import LiveRun

_LIVE_EVERY = 0.25  # seconds
_SCAN_EVERY = MINUTE
_LATE = 5.0  # seconds by which a hook's entry can follow its time
_MAX_NOW = 100  # runs

Value = TypeVar("Value")


class _Latest(Generic[Value]):
    """One value, which is made again only when its key changes."""

    def __init__(self) -> None:
        self._kept: tuple[object, Value] | None = None  # one tuple, so that no thread sees half of a change

    def get(self, key: object, make: Callable[[], Value]) -> Value:
        kept = self._kept
        if kept is None or kept[0] != key:
            kept = self._kept = key, make()
        return kept[1]


class Library:
    def __init__(self, paths: list[str], rules: Rules) -> None:
        self.trouble = ""
        self._paths, self._rules = paths, rules
        self._live: dict[str, LiveRun] = {}
        self._recorded: list[Run] = []
        self._unread = 0
        self._indexing = True
        self._polled = 0.0
        self._version = time.time_ns()  # changes with the runs, and differs after a restart
        self._pairs = _Latest[dict[str, Pair]]()
        self._history = _Latest[bytes]()
        self._steps = _Latest[list[Step]]()
        self._lock = Lock()
        self._closed = Event()
        self._scan: subprocess.Popen[bytes] | None = None

    def start(self) -> None:
        # Read here and not by the resident process, which hooks are waiting for.
        with closing(Warden(places(os.environ).state)) as warden, suppress(JournalError):
            self._live = {run.id: run for run in warden.snapshots()}
        self._polled = time.time() - DAY  # runs kept only in memory are not on the disk
        self.poll()
        for work in (self._poll_on, self._scan_on):
            Thread(target=work, daemon=True).start()

    def close(self) -> None:
        self._closed.set()
        if self._scan:
            self._scan.terminate()

    def now(self) -> bytes:
        recent = [run for run in self._live.values() if run.updated > time.time() - DAY]
        recent.sort(key=lambda run: (bool(run.ended), not run.needs_attention, -run.updated))
        del recent[_MAX_NOW:]
        projects = projects_of(run.project for run in recent)
        names = names_of(set(projects.values()))
        runs = [
            {"key": key_of(run), "name": names[projects[run.project]], "attention": run.needs_attention, "run": run}
            for run in recent
        ]
        return msgspec.json.encode({"runs": runs, "version": str(self._version), "trouble": self.trouble})

    def history(self) -> bytes:
        return self._history.get(self._version, self._encode_history)

    def page(self, key: str) -> bytes:
        pair = self._all().get(key)
        if pair is None:
            return msgspec.json.encode({"indexing": self._indexing})
        steps = self._steps.get((key, pair.run.calls, pair.run.outcomes), lambda: self._read_steps(pair))
        return msgspec.json.encode(pair.page(key, steps))

    def poll(self) -> None:
        with self._lock:
            began = time.time()
            try:
                changed = live_runs(self._polled - _LATE)
            except WardenError as error:
                self.trouble = str(error)
                return
            self.trouble = ""
            self._polled = began
            self._take_live(changed)

    def _take_live(self, changed: list[LiveRun]) -> None:
        """An active run's stage is stamped in its workspace, and can change while the run does not."""
        active = [run for run in self._live.values() if not run.ended and run.updated > self._polled - DAY]
        staged = map(with_stamped_stage, active[-_MAX_NOW:])
        known = [self._live[run.id] for run in changed if run.id in self._live]
        fresh = {run.id: run for run in without_doubles([*staged, *known, *changed])}
        if any(self._live.get(id) != run for id, run in fresh.items()):
            self._live = self._live | fresh  # a new dict, since other threads read the old one
            self._version += 1

    def _take_recorded(self, findings: Findings) -> None:
        with self._lock:
            has_changed = self._indexing or findings.runs != self._recorded
            self._recorded = findings.runs
            self._unread = len(findings.errors)
            self._indexing = False
            if has_changed:
                self._version += 1

    def _all(self) -> dict[str, Pair]:
        return self._pairs.get(self._version, lambda: paired(self._recorded, list(self._live.values())))

    def _encode_history(self) -> bytes:
        rows = [pair.row(key) for key, pair in self._all().items()]
        return msgspec.json.encode({"runs": rows, "unread": self._unread, "indexing": self._indexing})

    def _read_steps(self, pair: Pair) -> list[Step]:
        if pair.live and pair.run is pair.live:
            with suppress(WardenError):
                if steps := msgspec.json.decode(ask("steps", pair.live.id), type=list[Step]):
                    return steps
        if pair.recorded:
            return steps_in(pair.recorded.path, pair.recorded.id, self._rules)
        return []

    def _poll_on(self) -> None:
        while not self._closed.wait(_LIVE_EVERY):
            self.poll()

    def _scan_on(self) -> None:
        while not self._closed.is_set():
            self._take_recorded(self._scan_once())
            self.history()  # so that it is ready when the page asks
            self._closed.wait(_SCAN_EVERY)

    def _scan_once(self) -> Findings:
        """The scan has a process of its own, so that the page stays quick meanwhile."""
        command = [sys.executable, "-P", "-m", "loopwarden", "scan", "--json", "--", *self._paths]
        self._scan = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        output, _ = self._scan.communicate()
        try:
            return msgspec.json.decode(output, type=Findings)
        except msgspec.DecodeError:
            return Findings(runs=self._recorded)
