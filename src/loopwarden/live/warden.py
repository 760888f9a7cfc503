"""The warden answers requests, in the resident process or inside a hook, with the same results."""

import math
import time
from collections import deque
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

import msgspec

from loopwarden.engine.redact import excerpt, printable
from loopwarden.exports.news import News, news_between
from loopwarden.gates import unverified
from loopwarden.gates.decision import gate_failed
from loopwarden.hosts import encoded_reply
from loopwarden.hosts.moment import PayloadError, Reply
from loopwarden.live import entries, followed, gate_notes, problems
from loopwarden.live.asking import in_project
from loopwarden.live.case_links import with_landmarks
from loopwarden.live.courier import Courier, Parcel
from loopwarden.live.detour import NOT_WANTED, PROBE
from loopwarden.live.errands import Errand
from loopwarden.live.exporting import export, untold
from loopwarden.live.gate_views import with_stamped_stage
from loopwarden.live.hooks import Hook, roots_of
from loopwarden.live.journal import Journal, JournalBusyError, JournalError
from loopwarden.live.request import Request
from loopwarden.live.runs import OpenRun, Runs
from loopwarden.live.state import RunState
from loopwarden.places import code_version
from loopwarden.settings import Settings, lenient_settings
from loopwarden.transcripts.fields import embedded_object, string
from loopwarden.views.live_text import mod_view, status_line
from loopwarden.views.snapshot import LiveRun, Status

_DAY = 86_400
_MAX_DEFERRED = 200
_MAX_DEFERRED_BYTES = 200_000
_TURN_END_PATIENCE = 3.0  # seconds


class MustWaitError(Exception):
    """The hook is to do the work in its own process, where it can wait for the journal."""


class Warden:
    def __init__(self, folder: Path, *, resident: bool = False) -> None:
        self.folder = folder
        self.version = code_version()
        journals = {"disk": Journal(folder), "memory": Journal(None)}
        self._stores = {name: Runs(journal, self.version, self._spread) for name, journal in journals.items()}
        self._courier = Courier(resident=resident)
        self._resident = resident
        self._deferred: deque[Hook] = deque(maxlen=_MAX_DEFERRED)  # while the journal is locked or the disk full
        self._unsaved_notes: deque[tuple[gate_notes.MissedHook, Request]] = deque(maxlen=_MAX_DEFERRED)

    def answer(self, request: Request) -> bytes | Errand:
        match request.words:
            case ["hook", *_]:
                return PROBE if request.body == PROBE else self._hook(request)
            case ["status", since]:
                with suppress(JournalError):
                    self._catch_up(request)
                return msgspec.json.encode(Status(runs=self.snapshots(float(since))))
            case ["steps", id]:
                hooked = [(store, run) for store in self._stores.values() for run in store.snapshots(id=id)]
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
            self._catch_up()

    def scrub(self) -> None:
        """Clear what is left of forgotten runs from a journal of any size. Hooks must wait meanwhile."""
        self._stores["disk"].journal.scrub(largest=math.inf)

    def close(self) -> None:
        self.keep_house()
        for store in self._stores.values():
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
        try:
            errand, is_new = self._respond_patiently(hook)
        except JournalError as error:
            return encoded_reply(hook.host, hook.moment, self._without_journal(hook, str(error)))
        if is_new:
            self._forget_old_runs(hook.settings)
        return errand if errand.baselines or errand.turn else encoded_reply(hook.host, hook.moment, errand.reply)

    def _respond_patiently(self, hook: Hook) -> tuple[Errand, bool]:
        """The end of a turn waits for a busy journal, but never in the resident process, which serves everybody."""
        give_up_at = time.monotonic() + _TURN_END_PATIENCE
        while True:
            try:
                return self._respond(hook)
            except JournalBusyError as error:
                is_worth_waiting = hook.moment.kind == "turn_end" and self._may_be_gated(hook)
                if not is_worth_waiting or self._deferred or time.monotonic() > give_up_at:
                    raise
                if self._resident:
                    raise MustWaitError from error

    def _respond(self, hook: Hook) -> tuple[Errand, bool]:
        """Also says whether the run is new."""
        self._catch_up(hook.request)
        with self._run_of(hook) as run:
            is_new = not run.state.started
            if is_new:
                self._note_lost_work(hook, run)
            errand = hook.respond(run)
        if errand.baselines:
            gate_notes.set_open_roots(self.folder, hook.moment.run, list(run.state.ledger.open_work))
        if errand.turn:
            for root, work in errand.turn.ledger.open_work.items():
                errand.turn.others[root] = [
                    span
                    for store in self._stores.values()
                    for span in store.others_calls(hook.host, hook.moment.run, root, since=work.began or 0)
                ]
        return errand, is_new

    def _note_lost_work(self, hook: Hook, run: OpenRun) -> None:
        """The journal was damaged or deleted in mid-turn, or lived in the memory of a process that has gone."""
        for root in gate_notes.open_roots(self.folder, hook.moment.run):
            unverified.note_missed_call(hook.roots_of(run), Path(root))

    def _without_journal(self, hook: Hook, cause: str) -> Reply:
        problems.record(self.folder, cause)
        if len(hook.request.body) < _MAX_DEFERRED_BYTES:
            self._deferred.append(hook)
        if hook.moment.kind not in ("before", "turn_end") or not self._may_be_gated(hook):
            return Reply()
        missed = hook.missed(cause)
        if not gate_notes.leave(self.folder, missed):
            self._unsaved_notes.append((missed, hook.request))
        state = RunState(hook.host, hook.moment.run)
        with suppress(JournalError):
            state = self._stores[hook.settings.storage].read(hook.host, hook.moment.run)
        if not state.started:
            self._note_lost_work(hook, OpenRun(state))
        return hook.without_journal(state, cause)

    def _may_be_gated(self, hook: Hook) -> bool:
        return gate_notes.may_be_gated(hook.moment.run, hook.folder, hook.request.environment)

    def _spread(self, run: OpenRun) -> None:
        state = run.state
        if state.thread and state.server:
            from loopwarden.live.bb_reports import report_of

            body = msgspec.json.encode(report_of(with_stamped_stage(state.snapshot())))
            self._courier.send(Parcel(str(self.folder), state.server, state.thread, body))

    def _catch_up(self, request: Request | None = None) -> None:
        """Store what came while the journal could not be reached. Notes need a request for their settings."""
        while self._deferred:
            with self._run_of(self._deferred[0]) as run:
                self._deferred[0].respond(run, late=True)
            self._deferred.popleft()
        while self._unsaved_notes:
            self._take_note(*self._unsaved_notes[0])
            self._unsaved_notes.popleft()
        if request:
            for missed in gate_notes.missed_hooks(self.folder):
                with suppress(OSError, ValueError):  # a folder that cannot be looked at must not stop every later hook
                    self._take_note(missed, request)

    def _take_note(self, missed: gate_notes.MissedHook, request: Request) -> None:
        folder = Path(missed.folder)
        settings, _ = lenient_settings(folder, request.environment)
        opening = self._stores[settings.storage].open(missed.host, excerpt(missed.run), missed.time)
        with self._exported(opening, settings, request) as run:
            if not run.state.started:
                run.add(entries.Opened(printable(missed.folder), missed.time))
            roots = roots_of(run, folder, request.environment, missed.time)
            if missed.may_be_call:
                unverified.note_missed_call(roots, folder.resolve())
            if missed.may_be_turn_end:
                unverified.note_missed_turn_end(roots, folder.resolve(), gate_failed(missed.cause))

    def _run_of(self, hook: Hook) -> AbstractContextManager[OpenRun]:
        opening = self._stores[hook.settings.storage].open(hook.host, hook.moment.run, hook.request.time)
        return self._exported(opening, hook.settings, hook.request)

    @contextmanager
    def _exported(
        self, opening: AbstractContextManager[OpenRun], settings: Settings, request: Request
    ) -> Iterator[OpenRun]:
        """News is found inside the transaction, so by one process only, and leaves once that has held."""
        news: list[News] = []
        with opening as run:
            before = run.state.snapshot() if settings.exports else None
            yield run
            if before and run.has_news:
                news, marks = untold(news_between(before, run.state.snapshot(), request.time), run.state.mentioned)
                for mark in marks:
                    run.add(mark)
        export(news, settings, request.environment, self.folder)

    def snapshots(self, since: float = 0, id: str | None = None) -> list[LiveRun]:
        runs = [with_stamped_stage(run) for store in self._stores.values() for run in store.snapshots(since, id)]
        return sorted(followed.without_doubles(runs), key=lambda run: -run.updated)

    def add(self, id: str, added: list[entries.Entry], request: Request) -> None:
        """What the person asks for, about the run as it was last shown."""
        settings, _ = lenient_settings(request.folder, request.environment)
        for store in self._stores.values():
            for known in store.snapshots(id=id):
                if known.followed:
                    news = followed.put(store, known, added, exports=settings.exports)
                    export(news, settings, request.environment, self.folder)
                    continue
                with self._exported(store.open(known.format, id, time.time()), settings, request) as run:
                    for entry in added:
                        run.add(with_landmarks(entry, known.cases) if isinstance(entry, entries.Dismissed) else entry)

    def add_gate_work(self, host: str, id: str, added: list[entries.Entry], request: Request) -> None:
        settings, _ = lenient_settings(request.folder, request.environment)
        with self._exported(self._stores[settings.storage].open(host, id, time.time()), settings, request) as run:
            if not run.state.started:
                raise JournalError("the run's record was lost while the gate was at work")
            for entry in added:
                run.add(entry)
        if not run.state.ledger.open_work:
            gate_notes.set_open_roots(self.folder, id, [])

    def _show(self, run: LiveRun, request: Request) -> list[int]:
        """Gives the ids of the cases that the person has dismissed."""
        settings, _ = lenient_settings(request.folder, request.environment)
        store = self._stores[settings.storage]
        export(followed.put(store, run, [], exports=settings.exports), settings, request.environment, self.folder)
        self._forget_old_runs(settings)
        return sorted(followed.dismissed_cases(store, run))

    def _line(self, request: Request) -> bytes:
        id = string(embedded_object(request.body.decode("utf-8", "replace")).get("session_id"))
        runs = self.snapshots(id=id) if id else in_project(self.snapshots(time.time() - _DAY), request.folder)
        return status_line(next(iter(runs), None)).encode()

    def _mod(self, id: str, action: list[str], request: Request) -> bytes:
        match action:
            case ["dismiss", case]:
                self.add(id, [entries.Dismissed(int(case))], request)
            case ["reset"]:
                self.add(id, [entries.Reset()], request)
        return msgspec.json.encode(mod_view(next(iter(self.snapshots(id=id)), None), action))

    def _forget_old_runs(self, settings: Settings) -> None:
        moment = time.time() - settings.keep_days * _DAY
        gate_notes.forget_before(self.folder, moment)
        for store in self._stores.values():
            with suppress(JournalError):
                store.forget_before(moment)

    def _note_wish(self, settings: Settings) -> None:
        """The hook client cannot afford to read the settings, so a file tells it to start no resident process."""
        marker = self.folder / NOT_WANTED
        wanted = settings.resident or settings.storage == "memory"
        with suppress(OSError):
            if marker.exists() == wanted:
                marker.unlink() if wanted else marker.touch()
