"""The warden answers requests, in the resident process or inside a hook, with the same results."""

import math
import time
from contextlib import suppress
from pathlib import Path

import msgspec

from loopwarden import problems
from loopwarden.decoding.fields import embedded_object, string
from loopwarden.gates.entries import Checked, TurnEnded
from loopwarden.hosts.hook_event import HookEvent, PayloadError
from loopwarden.live import followed, gate_notes, launcher, restarting
from loopwarden.live.answering import answer_hook
from loopwarden.live.backlog import Backlog
from loopwarden.live.gate_views import with_stamped_stage
from loopwarden.live.gate_work import GateWork
from loopwarden.live.hook import Hook
from loopwarden.live.journal.case_links import with_landmarks
from loopwarden.live.journal.database import JournalError
from loopwarden.live.journal.entries import Dismissed, Entry, Reset
from loopwarden.live.request import PROBE, Request
from loopwarden.live.selection import RECENT, in_project
from loopwarden.live.settings_reader import SettingsReader
from loopwarden.live.stores import Stores
from loopwarden.places import code_version
from loopwarden.scan.results import Step
from loopwarden.settings import Settings
from loopwarden.views.live_text import mod_view, status_line
from loopwarden.views.snapshot import LiveRun, Status


class Warden:
    def __init__(self, folder: Path, *, resident: bool = False) -> None:
        self.folder = folder
        self.version = code_version()
        self._resident = resident
        self._stores = Stores(folder, self.version, resident=resident)
        self._backlog = Backlog(self._stores)

    def answer(self, request: Request) -> bytes | GateWork:
        """Return the bytes for the caller, or the gate work that must be done before a hook can have its reply."""
        match request.words:
            case ["hook", *_]:
                return self._hook(request)
            case ["gate", host, id]:
                self._add_gate_work(host, id, _entries_in(request), request)
                return b""
            case ["add", id]:
                self._add(id, _entries_in(request), request)
                return b""
            case ["close", host, id]:
                self._close(host, id, request)
                return b""
            case ["status", since]:
                return msgspec.json.encode(self._status(float(since), request))
            case ["steps", id]:
                return msgspec.json.encode(self.steps(id))
            case ["ids"]:
                return msgspec.json.encode([id for store in self._stores.all for id in store.ids()])
            case ["line"]:
                return self._line(request).encode()
            case ["show"]:
                return msgspec.json.encode(self._show(msgspec.json.decode(request.body, type=LiveRun), request))
            case ["mod", id, *action]:
                return self._mod(id, action, request)
        raise ValueError(f"unknown request {request.words[:1]}")

    def snapshots(self, since: float = 0, id: str | None = None) -> list[LiveRun]:
        runs = [with_stamped_stage(run) for store in self._stores.all for run in store.snapshots(since, id)]
        return sorted(followed.without_doubles(runs), key=lambda run: -run.updated)

    def steps(self, id: str) -> list[Step]:
        for store in self._stores.all:
            for run in store.snapshots(id=id):
                if not run.followed:
                    return store.steps(run)
        return []

    def store_backlog(self) -> None:
        with suppress(JournalError):
            self._backlog.store_own()

    def scrub(self) -> None:
        """Clear what is left of forgotten runs from a journal of any size. Hooks must wait meanwhile."""
        self._stores.disk.journal.scrub(largest=math.inf)

    def close(self) -> None:
        self.store_backlog()
        for store in self._stores.all:
            store.journal.close()

    def _hook(self, request: Request) -> bytes | GateWork:
        if request.body == PROBE:
            return PROBE
        try:
            hook = Hook.decode(request)
        except PayloadError as error:
            problems.record(self.folder, f"a {request.host} hook was ignored: {error}")
            return b""
        if hook is None:
            return b""
        launcher.set_wanted(self.folder, wanted=_wants_resident(hook.settings))
        work = answer_hook(hook, self._stores, self._backlog, resident=self._resident)
        if work.baselines or work.turn:
            return work
        return work.encoded_reply()

    def _add_gate_work(self, host: str, id: str, added: list[Entry], request: Request) -> None:
        with self._stores.open(host, id, _settings_of(request), request) as run:
            if not run.state.started:
                raise JournalError("the run's record was lost while the gate was at work")
            for entry in added:
                run.add(entry)
            if _lets_the_turn_end(added):
                restarting.note_rest(run, request.time)
        if not run.state.ledger.open_work:
            gate_notes.set_open_roots(self.folder, id, [])

    def _close(self, host: str, id: str, request: Request) -> None:
        """A guard knows that its run is over, which a host that was killed cannot say."""
        hook = Hook(request._replace(words=["hook", host]), HookEvent("", "end", id, cwd=None))
        answer_hook(hook, self._stores, self._backlog, resident=self._resident)

    def _add(self, id: str, added: list[Entry], request: Request) -> None:
        """Add what the person asks for, which is about the run as it was last shown."""
        settings = _settings_of(request)
        for store in self._stores.all:
            for shown in store.snapshots(id=id):
                if shown.followed:
                    self._stores.put_followed(store, shown, added, settings, request)
                    continue
                with self._stores.open(shown.format, id, settings, request, store) as run:
                    for entry in added:
                        run.add(with_landmarks(entry, shown.cases))

    def _status(self, since: float, request: Request) -> Status:
        with suppress(JournalError):
            self._backlog.store_all(request, SettingsReader(request.environment))
        return Status(runs=self.snapshots(since))

    def _line(self, request: Request) -> str:
        """A host pipes its run's id to its status line. A person's shell does not."""
        piped = embedded_object(request.body.decode("utf-8", "replace"))
        if id := string(piped.get("session_id")):
            runs = self.snapshots(id=id)
        else:
            runs = in_project(self.snapshots(time.time() - RECENT), request.folder)
        return status_line(next(iter(runs), None))

    def _show(self, run: LiveRun, request: Request) -> list[int]:
        """Store a followed run, and return the ids of its cases that the person has dismissed."""
        settings = _settings_of(request)
        store = self._stores.chosen(settings)
        self._stores.put_followed(store, run, [], settings, request)
        self._stores.forget_old_runs(settings)
        return sorted(followed.dismissed_cases(store, run))

    def _mod(self, id: str, action: list[str], request: Request) -> bytes:
        match action:
            case ["dismiss", case]:
                self._add(id, [Dismissed(int(case))], request)
            case ["reset"]:
                self._add(id, [Reset()], request)
        latest = next(iter(self.snapshots(id=id)), None)
        return msgspec.json.encode(mod_view(latest, action))


def _lets_the_turn_end(added: list[Entry]) -> bool:
    is_held = any(isinstance(entry, Checked) and entry.held for entry in added)
    return not is_held and any(isinstance(entry, TurnEnded) for entry in added)


def _wants_resident(settings: Settings) -> bool:
    """Runs that are kept in memory have nowhere else to live."""
    return settings.resident or settings.storage == "memory"


def _entries_in(request: Request) -> list[Entry]:
    return msgspec.json.decode(request.body, type=list[Entry])


def _settings_of(request: Request) -> Settings:
    return SettingsReader(request.environment).settings(request.folder)
