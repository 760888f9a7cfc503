"""The resident process: a warden that stays warm between hooks. It is only a cache, and may die at any time."""

import gc
import marshal
import os
import socket
import time
from contextlib import closing, suppress
from pathlib import Path
from threading import Lock, Thread

import msgspec

from loopwarden import problems
from loopwarden.live import client
from loopwarden.live.answering import MustWaitError
from loopwarden.live.fallback import NOT_WANTED
from loopwarden.live.gate_work import Errand, carry_out
from loopwarden.live.journal.database import JournalError
from loopwarden.live.journal.entries import Entry
from loopwarden.live.request import Request, unpack
from loopwarden.live.warden import Warden
from loopwarden.places import code_version

_IDLE = 1800.0  # seconds
_TICK = 1.0
_MAX_REQUEST = 64 * 2**20


def main() -> None:
    """The starter leaves us in the state folder, with the listening socket as standard input."""
    os.umask(0o077)
    with closing(Warden(Path.cwd(), resident=True)) as warden:
        _Resident(socket.socket(fileno=0), warden).serve()


class _Resident:
    def __init__(self, listener: socket.socket, warden: Warden) -> None:
        self._listener = listener
        self._warden = warden
        self._socket_file = warden.folder / os.fsdecode(client.SOCKET)
        self._inode = self._socket_file.stat().st_ino
        self._used = self._checked = time.monotonic()
        self._leaving = False
        self._lock = Lock()

    def serve(self) -> None:
        gc.freeze()
        self._listener.settimeout(_TICK)
        while not self._leaving:
            with suppress(TimeoutError):
                self._take(self._listener.accept()[0])
            if time.monotonic() - self._checked >= _TICK:
                self._tick()
        self._leave()
        if time.monotonic() - self._used > _IDLE:
            with self._lock:
                self._warden.scrub()

    def _tick(self) -> None:
        self._checked = time.monotonic()
        if self._checked - self._used >= _TICK:  # or it might keep a hook waiting
            with self._lock:
                self._warden.keep_house()
        outdated = code_version() != self._warden.version
        unwanted = (self._warden.folder / NOT_WANTED).exists()
        self._leaving |= outdated or unwanted or not self._owns_socket() or self._checked - self._used > _IDLE

    def _owns_socket(self) -> bool:
        with suppress(OSError):
            return self._socket_file.stat().st_ino == self._inode
        return False

    def _leave(self) -> None:
        self._leaving = True
        if self._owns_socket():
            self._socket_file.unlink()

    def _take(self, connection: socket.socket) -> None:
        with connection, suppress(OSError, EOFError, ValueError, TypeError):
            connection.settimeout(0.5)
            with connection.makefile("rb") as stream:
                request = unpack(stream.read(_MAX_REQUEST))
            if _has_gone(connection):  # a hook that gave up on us does the work itself
                return
            with self._lock:
                answer = self._answer(request)
            if not isinstance(answer, Errand):
                connection.sendall(marshal.dumps(answer))
            elif answer.turn:  # checks run in the hook's own process
                connection.sendall(marshal.dumps((msgspec.json.encode(answer),)))
            else:
                connection.sendall(client.HOLD_ON)
                Thread(target=self._take_baselines, args=(answer, request, connection.dup())).start()

    def _take_baselines(self, errand: Errand, request: Request, connection: socket.socket) -> None:
        def store(entries: list[Entry]) -> None:
            with self._lock:
                self._warden.add_gate_work(errand.host, errand.moment.run, entries, request)

        with connection, suppress(OSError):
            connection.sendall(marshal.dumps(carry_out(errand, request.environment, store)))

    def _answer(self, request: Request) -> bytes | Errand | str | None:
        """None declines, and a string is the text of an error."""
        if request.words[0] in ("ping", "shutdown"):
            if request.words[0] == "shutdown":
                self._leave()
            return str(os.getpid()).encode()
        if not _same_file(request.client, client.__file__):
            return None
        self._used = time.monotonic() if request.words[0] in ("hook", "show") else self._used
        try:
            return self._warden.answer(request)
        except MustWaitError:
            return None
        except JournalError as error:
            return str(error)
        except Exception as error:  # noqa: BLE001
            problems.record(self._warden.folder, f"the resident process failed: {error!r}")
            return None


def _has_gone(connection: socket.socket) -> bool:
    try:
        connection.send(b"")
    except BrokenPipeError:
        return True
    return False


def _same_file(one: str, other: str) -> bool:
    return one == other or os.path.realpath(one) == os.path.realpath(other)
