"""Many growing transcripts, each run with an engine of its own."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from stat import S_ISREG

from msgspec.structs import replace

from loopwarden.decoding.neutral import neutral
from loopwarden.decoding.recording import Recording
from loopwarden.engine.cases import Case
from loopwarden.engine.events import ToolCall
from loopwarden.engine.rules import Rules
from loopwarden.following.growing_file import Arrival, GrowingFile
from loopwarden.live.journal.entries import Configured, Opened
from loopwarden.live.journal.state import RunState
from loopwarden.live.rpc import show
from loopwarden.places import file_state
from loopwarden.redact import excerpt, printable
from loopwarden.transcripts.discovery import files_beneath

_MAX_RUNS = 200
_LOGGED = ".db"  # SQLite writes to a log beside the file


@dataclass
class FollowedRun:
    state: RunState
    path: Path
    generation: int
    raised: set[int] = field(default_factory=set)


class Follower:
    def __init__(self, places: Callable[[], list[str]], rules: Rules, since: float) -> None:
        """Nothing is read until it changes, and what was written before `since` raises no alarm."""
        self.wanted: Callable[[Recording, Path], bool] = lambda run, path: True
        self.runs: dict[tuple[str, str], FollowedRun] = {}
        self._places = places
        self._rules = rules
        self._since = since
        self._files: dict[Path, GrowingFile] = {}
        self._states: dict[Path, str] = {}
        self._inodes: dict[int, Path] = {}
        self.old_files: set[Path] = set()
        for path, status in self._listing():
            if status.st_mtime < since or path.suffix == _LOGGED:
                self.old_files.add(path)
                self._files[path] = GrowingFile(path, status.st_size, since)
                self._states[path], self._inodes[status.st_ino] = _state_of(path), path

    def poll(self) -> list[tuple[FollowedRun, Case]]:
        """The cases that have opened, or that an old loop has taken up again."""
        raised: list[tuple[FollowedRun, Case]] = []
        touched: dict[int, FollowedRun] = {}
        for file in self._changed():
            for arrival in file.arrivals():
                if run := self._run_of(arrival, file):
                    if run.raised and id(run) not in touched and not arrival.old:
                        _show(run)  # a dismissal must end its stretch before the next loop can join it
                    raised += [(run, case) for case in self._feed(run, arrival)]
                    touched |= {} if arrival.old else {id(run): run}
        for run in touched.values():
            _show(run)
        return raised

    def _listing(self) -> Iterator[tuple[Path, os.stat_result]]:
        for name in files_beneath(self._places()):
            with suppress(OSError):
                if S_ISREG((status := Path(name).stat()).st_mode) and not name.endswith((".meta.json", "-wal", "-shm")):
                    yield Path(name), status

    def _changed(self) -> list[GrowingFile]:
        listing = dict(self._listing())
        for path, status in listing.items():
            former = self._inodes.get(status.st_ino)
            renamed = former in self._files and (former not in listing or listing[former].st_ino != status.st_ino)
            if former and renamed and path not in self._files:
                self._files[path] = self._files.pop(former)
                self._files[path].path = path
        self._inodes = {status.st_ino: path for path, status in listing.items()}
        states = {path: _state_of(path) for path in listing}
        changed = [path for path, state in states.items() if state != self._states.get(path) or path not in self._files]
        self._states = states
        return [self._files.setdefault(path, GrowingFile(path, 0, self._since)) for path in changed]

    def _run_of(self, arrival: Arrival, file: GrowingFile) -> FollowedRun | None:
        recording = arrival.run
        key = recording.format, excerpt(recording.id or str(file.path))
        run = self.runs.pop(key, None)
        if run is None and not self.wanted(recording, file.path):
            return None
        if run is None or (run.path == file.path and run.generation != file.generation):
            run = FollowedRun(RunState(*key), file.path, file.generation)
            run.state.apply(Configured("watch", self._rules))
        if run.state.project is None and recording.project:
            run.state.apply(Opened(printable(recording.project), arrival.event.time or time.time()))
        self.runs[key] = run
        if len(self.runs) > _MAX_RUNS:
            del self.runs[next(iter(self.runs))]
        return run

    def _feed(self, run: FollowedRun, arrival: Arrival) -> Iterator[Case]:
        session, event = run.state.session, arrival.event
        rounds = {case.id: case.further_rounds for case in session.casebook.open_files}
        run.state.apply(session.observe(neutral(replace(event, number=None) if isinstance(event, ToolCall) else event)))
        for case in [] if arrival.old else session.casebook.open_files:
            if case.id not in run.raised and case.further_rounds != rounds.get(case.id):
                run.raised.add(case.id)
                yield case.view()


def _show(run: FollowedRun) -> None:
    for case_id in show(replace(run.state.snapshot(), updated=time.time())):
        run.state.session.dismiss(case_id)


def _state_of(path: Path) -> str:
    return file_state(path) + (file_state(path.with_name(f"{path.name}-wal")) if path.suffix == _LOGGED else "")
