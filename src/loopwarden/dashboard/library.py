"""All the runs that the dashboard knows, kept up to date by two threads."""

import os
import subprocess
import sys
import time
from contextlib import closing, suppress
from threading import Event, Lock, Thread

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
from loopwarden.scan.results import Findings, Run, Step
from loopwarden.views.snapshot import LiveRun

_LIVE_EVERY = 0.25  # seconds
_SCAN_EVERY = 60.0
_LATE = 5.0  # seconds by which a hook's entry can follow its time
_DAY = 86_400
_MAX_NOW = 100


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
        self._pairs: tuple[int, dict[str, Pair]] = (0, {})
        self._history: tuple[int, bytes] = (0, b"")
        self._steps: tuple[object, list[Step]] = (None, [])
        self._lock = Lock()
        self._closed = Event()
        self._scan: subprocess.Popen[bytes] | None = None

    def start(self) -> None:
        # Read here and not by the resident process, which hooks are waiting for.
        with closing(Warden(places(os.environ).state)) as warden, suppress(JournalError):
            self._live = {run.id: run for run in warden.snapshots()}
        self._polled = time.time() - _DAY  # runs kept only in memory are not on the disk
        self.poll()
        for work in (self._poll_on, self._scan_on):
            Thread(target=work, daemon=True).start()

    def close(self) -> None:
        self._closed.set()
        if self._scan:
            self._scan.terminate()

    def now(self) -> bytes:
        recent = [run for run in self._live.values() if run.updated > time.time() - _DAY]
        recent.sort(key=lambda run: (bool(run.ended), not run.needs_attention, -run.updated))
        runs = [{"key": key_of(run), "attention": run.needs_attention, "run": run} for run in recent[:_MAX_NOW]]
        return msgspec.json.encode({"runs": runs, "version": str(self._version), "trouble": self.trouble})

    def history(self) -> bytes:
        if self._history[0] != (version := self._version):
            rows = [pair.row(key) for key, pair in self._all().items()]
            self._history = (
                version,
                msgspec.json.encode({"runs": rows, "unread": self._unread, "indexing": self._indexing}),
            )
        return self._history[1]

    def page(self, key: str) -> bytes:
        pair = self._all().get(key)
        return msgspec.json.encode(pair.page(key, self._steps_of(key, pair)) if pair else {"indexing": self._indexing})

    def poll(self) -> None:
        with self._lock:
            began = time.time()
            try:
                changed, self.trouble = live_runs(self._polled - _LATE), ""
            except WardenError as error:
                self.trouble = str(error)
                return
            self._polled = began
            active = [run for run in self._live.values() if not run.ended and run.updated > began - _DAY][-_MAX_NOW:]
            known = [self._live[run.id] for run in changed if run.id in self._live]
            fresh = {run.id: run for run in without_doubles([*map(with_stamped_stage, active), *known, *changed])}
            if any(self._live.get(id) != run for id, run in fresh.items()):
                self._live = self._live | fresh
                self._version += 1

    def _all(self) -> dict[str, Pair]:
        if self._pairs[0] != (version := self._version):
            self._pairs = version, paired(self._recorded, list(self._live.values()))
        return self._pairs[1]

    def _steps_of(self, key: str, pair: Pair) -> list[Step]:
        if self._steps[0] != (state := (key, pair.run.calls, pair.run.outcomes)):
            steps: list[Step] = []
            if pair.live and pair.run is pair.live:
                with suppress(WardenError):
                    steps = msgspec.json.decode(ask("steps", pair.live.id), type=list[Step])
            if not steps and pair.recorded:
                steps = steps_in(pair.recorded.path, pair.recorded.id, self._rules)
            self._steps = state, steps
        return self._steps[1]

    def _poll_on(self) -> None:
        while not self._closed.wait(_LIVE_EVERY):
            self.poll()

    def _scan_on(self) -> None:
        """In a process of its own, so that the page stays quick meanwhile."""
        while not self._closed.is_set():
            command = [sys.executable, "-P", "-m", "loopwarden", "scan", "--json", "--", *self._paths]
            self._scan = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
            findings = Findings(runs=self._recorded)
            with suppress(msgspec.DecodeError):
                findings = msgspec.json.decode(self._scan.communicate()[0], type=Findings)
            with self._lock:
                self._version += self._indexing or findings.runs != self._recorded
                self._recorded, self._unread, self._indexing = findings.runs, len(findings.errors), False
            self.history()
            self._closed.wait(_SCAN_EVERY)
