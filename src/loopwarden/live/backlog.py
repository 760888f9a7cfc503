"""What could not be stored when it came, because the journal was locked, the disk full or a hook broken."""

from collections import deque
from contextlib import suppress
from pathlib import Path

from loopwarden.gates import unverified
from loopwarden.gates.decision import gate_failed
from loopwarden.live import gate_notes
from loopwarden.live.gate_notes import MissedHook
from loopwarden.live.hook import Hook, roots_of
from loopwarden.live.journal.entries import Opened
from loopwarden.live.request import Request
from loopwarden.live.stores import Stores
from loopwarden.redact import masked_id, printable
from loopwarden.settings import lenient_settings

_MAX_KEPT = 200
_MAX_PAYLOAD = 200_000  # bytes


class Backlog:
    def __init__(self, stores: Stores) -> None:
        self.hooks: deque[Hook] = deque(maxlen=_MAX_KEPT)
        self._unsaved_notes: deque[tuple[MissedHook, Request]] = deque(maxlen=_MAX_KEPT)
        self._stores = stores

    def keep(self, hook: Hook) -> None:
        if len(hook.request.body) < _MAX_PAYLOAD:
            self.hooks.append(hook)

    def leave_note(self, missed: MissedHook, request: Request) -> None:
        """A note outlasts this process, which a kept hook does not."""
        if not gate_notes.leave(self._stores.folder, missed):
            self._unsaved_notes.append((missed, request))

    def store(self, request: Request | None = None) -> None:
        """Notes from other processes need a request, for the settings that its environment leads to."""
        while self.hooks:
            hook = self.hooks[0]
            with self._stores.open(hook.host, hook.moment.run, hook.settings, hook.request) as run:
                hook.respond(run, late=True)
            self.hooks.popleft()
        while self._unsaved_notes:
            self._store_note(*self._unsaved_notes[0])
            self._unsaved_notes.popleft()
        if request:
            for missed in gate_notes.missed_hooks(self._stores.folder):
                self._store_note(missed, request)

    def _store_note(self, missed: MissedHook, request: Request) -> None:
        with suppress(OSError, ValueError):  # a folder that cannot be looked at must not stop every later hook
            folder = Path(missed.folder).resolve()
            settings, _ = lenient_settings(folder, request.environment)
            with self._stores.open(missed.host, masked_id(missed.run), settings, request) as run:
                if not run.state.started:
                    run.add(Opened(printable(missed.folder), missed.time))
                roots = roots_of(run, folder, request.environment, missed.time)
                if missed.may_be_call:
                    unverified.note_missed_call(roots, folder)
                if missed.may_be_turn_end:
                    unverified.note_missed_turn_end(roots, folder, gate_failed(missed.cause))
