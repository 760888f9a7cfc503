"""The warden answers requests, in the resident process or inside a hook, with the same results."""

import math
import time
from contextlib import suppress
from pathlib import Path

import msgspec

from loopwarden import problems
from loopwarden.decoding.fields import embedded_object, string
from loopwarden.hosts import encoded_reply
from loopwarden.hosts.hook_event import PayloadError
from loopwarden.live import followed, gate_notes
from loopwarden.live.answering import answer_hook
from loopwarden.live.backlog import Backlog
from loopwarden.live.exporting import export
from loopwarden.live.fallback import NOT_WANTED, PROBE
from loopwarden.live.gate_views import with_stamped_stage
from loopwarden.live.gate_work import Errand
from loopwarden.live.hook import Hook
from loopwarden.live.journal import entries
from loopwarden.live.journal.case_links import with_landmarks
from loopwarden.live.journal.database import JournalError
from loopwarden.live.request import Request
from loopwarden.live.rpc import in_project
from loopwarden.live.stores import DAY, Stores
from loopwarden.places import code_version
from loopwarden.settings import Settings, lenient_settings
from loopwarden.views.live_text import mod_view, status_line
from loopwarden.views.snapshot import LiveRun, Status


class Warden:
    def __init__(self, folder: Path, *, resident: bool = False) -> None:
        self.folder = folder
        self.version = code_version()
        self._resident = resident
        self._stores = Stores(folder, self.version, resident=resident)
        self._backlog = Backlog(self._stores)

    def answer(self, request: Request) -> bytes | Errand:
        match request.words:
            case ["hook", *_]:
                return PROBE if request.body == PROBE else self._hook(request)
            case ["status", since]:
                with suppress(JournalError):
                    self._backlog.store(request)
                return msgspec.json.encode(Status(runs=self.snapshots(float(since))))
            case ["steps", id]:
                hooked = [(store, run) for store in self._stores.all for run in store.snapshots(id=id)]
                return msgspec.json.encode(next((store.steps(run) for store, run in hooked if not run.followed), []))
            case ["line"]:
                return self._line(request)
            case ["add", id]:
                self.add(id, msgspec.json.decode(request.body, type=list[entries.Entry]), request)
                return b""
            case ["gate", host, id]:
                self.add_gate_work(host, id, msgspec.json.decode(request.body, type=list[entries.Entry]), request)
                return b""
            case ["show"]:
                return msgspec.json.encode(self._show(msgspec.json.decode(request.body, type=LiveRun), request))
            case ["mod", id, *action]:
                return self._mod(id, action, request)
        raise ValueError(f"unknown request {request.words[:1]}")

    def keep_house(self) -> None:
        with suppress(JournalError):
            self._backlog.store()

    def scrub(self) -> None:
        """Clear what is left of forgotten runs from a journal of any size. Hooks must wait meanwhile."""
        self._stores.disk.journal.scrub(largest=math.inf)

    def close(self) -> None:
        self.keep_house()
        for store in self._stores.all:
            store.journal.close()

    def _hook(self, request: Request) -> bytes | Errand:
        try:
            hook = Hook.decode(request)
        except PayloadError as error:
            problems.record(self.folder, f"a {' '.join(request.words[1:2])} hook was ignored: {error}")
            return b""
        if hook is None:
            return b""
        self._note_wish(hook.settings)
        errand = answer_hook(hook, self._stores, self._backlog, resident=self._resident)
        return errand if errand.baselines or errand.turn else encoded_reply(hook.host, hook.moment, errand.reply)

    def snapshots(self, since: float = 0, id: str | None = None) -> list[LiveRun]:
        runs = [with_stamped_stage(run) for store in self._stores.all for run in store.snapshots(since, id)]
        return sorted(followed.without_doubles(runs), key=lambda run: -run.updated)

    def add(self, id: str, added: list[entries.Entry], request: Request) -> None:
        """What the person asks for, about the run as it was last shown."""
        settings, _ = lenient_settings(request.folder, request.environment)
        for store in self._stores.all:
            for known in store.snapshots(id=id):
                if known.followed:
                    news = followed.put(store, known, added, exports=settings.exports)
                    export(news, settings, request.environment, self.folder)
                    continue
                with self._stores.open(known.format, id, settings, request, store) as run:
                    for entry in added:
                        run.add(with_landmarks(entry, known.cases) if isinstance(entry, entries.Dismissed) else entry)

    def add_gate_work(self, host: str, id: str, added: list[entries.Entry], request: Request) -> None:
        settings, _ = lenient_settings(request.folder, request.environment)
        with self._stores.open(host, id, settings, request) as run:
            if not run.state.started:
                raise JournalError("the run's record was lost while the gate was at work")
            for entry in added:
                run.add(entry)
        if not run.state.ledger.open_work:
            gate_notes.set_open_roots(self.folder, id, [])

    def _show(self, run: LiveRun, request: Request) -> list[int]:
        """Gives the ids of the cases that the person has dismissed."""
        settings, _ = lenient_settings(request.folder, request.environment)
        store = self._stores.chosen(settings)
        export(followed.put(store, run, [], exports=settings.exports), settings, request.environment, self.folder)
        self._stores.forget_old_runs(settings)
        return sorted(followed.dismissed_cases(store, run))

    def _line(self, request: Request) -> bytes:
        id = string(embedded_object(request.body.decode("utf-8", "replace")).get("session_id"))
        runs = self.snapshots(id=id) if id else in_project(self.snapshots(time.time() - DAY), request.folder)
        return status_line(next(iter(runs), None)).encode()

    def _mod(self, id: str, action: list[str], request: Request) -> bytes:
        match action:
            case ["dismiss", case]:
                self.add(id, [entries.Dismissed(int(case))], request)
            case ["reset"]:
                self.add(id, [entries.Reset()], request)
        return msgspec.json.encode(mod_view(next(iter(self.snapshots(id=id)), None), action))

    def _note_wish(self, settings: Settings) -> None:
        """The hook client cannot afford to read the settings, so a file tells it to start no resident process."""
        marker = self.folder / NOT_WANTED
        wanted = settings.resident or settings.storage == "memory"
        with suppress(OSError):
            if marker.exists() == wanted:
                marker.unlink() if wanted else marker.touch()
