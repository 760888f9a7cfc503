"""The resident process: a warden that stays warm between hooks. It is only a cache, and may die at any time."""

import gc
import marshal
import os
import socket
import time
from contextlib import closing, suppress
from functools import cache
from pathlib import Path
from threading import Lock, Thread

import msgspec

from loopwarden import problems
from loopwarden.live import launcher, messenger
from loopwarden.live.answering import MustWaitError
from loopwarden.live.gate_work import GateWork, carry_out
from loopwarden.live.journal.database import JournalError
from loopwarden.live.request import Request, unpack
from loopwarden.live.warden import Warden
from loopwarden.places import code_version
from loopwarden.units import MINUTE

_MAX_IDLE = 30 * MINUTE
_TICK = 1.0  # seconds
_TIME_TO_READ = 0.5  # seconds
_MAX_REQUEST = 64 * 2**20  # bytes


def main() -> None:
    """The launcher leaves us in the state folder, with the listening socket as standard input."""
    os.umask(0o077)
    with closing(Warden(Path.cwd(), resident=True)) as warden:
        _Resident(socket.socket(fileno=0), warden).serve()


class _Resident:
    def __init__(self, listener: socket.socket, warden: Warden) -> None:
        self._listener = listener
        self._warden = warden
        self._socket_file = warden.folder / launcher.SOCKET
        self._inode = self._socket_file.stat().st_ino
        self._used_at = self._ticked_at = time.monotonic()
        self._leaving = False
        self._lock = Lock()  # around the warden

    def serve(self) -> None:
        gc.freeze()
        self._listener.settimeout(_TICK)
        while not self._leaving:
            with suppress(TimeoutError):
                connection, _ = self._listener.accept()
                self._serve_one(connection)
            if time.monotonic() - self._ticked_at >= _TICK:
                self._tick()
        self._leave()
        if self._idle_time > _MAX_IDLE:
            with self._lock:
                self._warden.scrub()

    def _serve_one(self, connection: socket.socket) -> None:
        with connection, suppress(OSError, EOFError, ValueError, TypeError):
            connection.settimeout(_TIME_TO_READ)
            with connection.makefile("rb") as stream:
                request = unpack(stream.read(_MAX_REQUEST))
            if _has_gone(connection):  # a hook that gave up on us does the work itself
                return
            hold_on = cache(lambda: _ask_to_hold_on(connection))  # it may be sent only once
            with self._lock:
                answer = self._answer(request._replace(hold_on=hold_on))
            if not isinstance(answer, GateWork):
                connection.sendall(marshal.dumps(answer))
            elif answer.turn:  # checks run in the hook's own process
                connection.sendall(marshal.dumps((msgspec.json.encode(answer),)))
            else:
                hold_on()
                Thread(target=self._take_baselines, args=(answer, request, connection.dup())).start()

    def _answer(self, request: Request) -> bytes | GateWork | str | None:
        """None declines the request, and a string is the text of an error."""
        if request.operation == "shutdown":
            self._leave()
        if request.operation in ("ping", "shutdown"):
            return str(os.getpid()).encode()
        if not _is_same_file(request.client, messenger.CLIENT):
            return None
        if request.operation in ("hook", "show"):
            self._used_at = time.monotonic()
        try:
            return self._warden.answer(request)
        except MustWaitError:
            return None
        except JournalError as error:
            return str(error)
        except Exception as error:  # noqa: BLE001
            problems.record(self._warden.folder, f"the resident process failed: {error!r}")
            return None

    def _take_baselines(self, work: GateWork, request: Request, connection: socket.socket) -> None:
        def ask(words: list[str], body: bytes) -> None:
            with self._lock:
                self._warden.answer(request._replace(words=words, body=body))

        with connection, suppress(OSError):
            connection.sendall(marshal.dumps(carry_out(work, request.environment, ask)))

    def _tick(self) -> None:
        self._ticked_at = time.monotonic()
        if self._idle_time >= _TICK:  # or it might keep a hook waiting
            with self._lock:
                self._warden.store_backlog()
        if not self._is_needed():
            self._leaving = True

    @property
    def _idle_time(self) -> float:
        return time.monotonic() - self._used_at

    def _is_needed(self) -> bool:
        if self._idle_time > _MAX_IDLE:
            return False
        if code_version() != self._warden.version:
            return False
        return launcher.is_wanted(self._warden.folder) and self._owns_socket()

    def _owns_socket(self) -> bool:
        with suppress(OSError):
            return self._socket_file.stat().st_ino == self._inode
        return False

    def _leave(self) -> None:
        self._leaving = True
        if self._owns_socket():
            self._socket_file.unlink()


def _ask_to_hold_on(connection: socket.socket) -> None:
    with suppress(OSError):
        connection.sendall(messenger.HOLD_ON)


def _has_gone(connection: socket.socket) -> bool:
    try:
        connection.send(b"")
    except BrokenPipeError:
        return True
    return False


def _is_same_file(one: str, other: str) -> bool:
    return one == other or os.path.realpath(one) == os.path.realpath(other)
