"""What could not be stored when it came, because the journal was locked, the disk full or a hook broken."""

from collections import deque
from contextlib import suppress
from pathlib import Path

from loopwarden.gates import unverified
from loopwarden.gates.decision import gate_failed
from loopwarden.live import gate_notes
from loopwarden.live.gate_notes import MissedHook
from loopwarden.live.hook import Hook
from loopwarden.live.journal.entries import Opened
from loopwarden.live.request import Request
from loopwarden.live.responder import Responder, roots_of
from loopwarden.live.settings_reader import SettingsReader
from loopwarden.live.stores import Stores
from loopwarden.redact import masked_id, printable

_MAX_KEPT = 200
_MAX_PAYLOAD = 200_000  # bytes


class Backlog:
    def __init__(self, stores: Stores) -> None:
        self._hooks: deque[Hook] = deque(maxlen=_MAX_KEPT)
        self._unsaved_notes: deque[tuple[MissedHook, Request]] = deque(maxlen=_MAX_KEPT)
        self._stores = stores

    @property
    def has_hooks(self) -> bool:
        return bool(self._hooks)

    def keep(self, hook: Hook) -> None:
        if len(hook.request.body) < _MAX_PAYLOAD:
            self._hooks.append(hook)

    def leave_note(self, missed: MissedHook, request: Request) -> None:
        """A note outlasts this process, which a kept hook does not."""
        if not gate_notes.leave(self._stores.folder, missed):
            self._unsaved_notes.append((missed, request))

    def store_own(self) -> None:
        """Store what this process has kept. Each item stays until it is stored, since the journal can fail again."""
        while self._hooks:
            self._store_hook(self._hooks[0])
            self._hooks.popleft()
        while self._unsaved_notes:
            missed, request = self._unsaved_notes[0]
            self._store_note(missed, request, SettingsReader(request.environment))
            self._unsaved_notes.popleft()

    def store_all(self, request: Request, reader: SettingsReader) -> None:
        """Also store the notes of any process. They name no environment, so they borrow that of a request."""
        self.store_own()
        for missed in gate_notes.missed_hooks(self._stores.folder):
            self._store_note(missed, request, reader)

    def _store_hook(self, hook: Hook) -> None:
        reader = SettingsReader(hook.request.environment)  # the gates compare with the declarations as they are now
        with self._stores.open(hook.host, hook.event.run, hook.settings, hook.request) as run:
            Responder(hook, run, reader).take_in_late()

    def _store_note(self, missed: MissedHook, request: Request, reader: SettingsReader) -> None:
        with suppress(OSError, ValueError):  # a folder that cannot be looked at must not stop every later hook
            folder = Path(missed.folder).resolve()
            with self._stores.open(missed.host, masked_id(missed.run), reader.settings(folder), request) as run:
                if not run.state.started:
                    run.add(Opened(printable(missed.folder), missed.time))
                roots = roots_of(run, folder, reader, missed.time)
                if missed.may_be_call:
                    unverified.note_missed_call(roots, folder)
                if missed.may_be_turn_end:
                    unverified.note_missed_turn_end(roots, folder, gate_failed(missed.cause))
