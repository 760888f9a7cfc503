"""Carry news out, off the hook's path: in a thread of the resident process, or in a process of its own."""

import socket
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from threading import Condition, Thread

import msgspec

from loopwarden import problems
from loopwarden.live.fallback import python_running

_ROOM = 2**20  # bytes to ask for; the system may give fewer


class Parcel(msgspec.Struct, frozen=True):
    state_folder: str
    server: str
    thread: str
    body: bytes


class Courier:
    def __init__(self, *, resident: bool) -> None:
        self._resident = resident
        self._waiting: dict[str, Parcel] = {}  # only a thread's latest report matters
        self._news = Condition()
        self._thread: Thread | None = None

    def send(self, parcel: Parcel) -> None:
        if not self._resident:
            launch(__name__, msgspec.json.encode(parcel), {}, Path(parcel.state_folder))
            return
        with self._news:
            self._waiting[parcel.thread] = parcel
            self._news.notify()
        if self._thread is None:
            self._thread = Thread(target=self._deliver_all, daemon=True)
            self._thread.start()

    def _deliver_all(self) -> None:
        while True:
            with self._news:
                self._news.wait_for(lambda: self._waiting)
                parcel = self._waiting.pop(next(iter(self._waiting)))
            _deliver(parcel)


def launch(
    module: str, data: bytes, environment: Mapping[str, str], state_folder: Path, inherited: tuple[int, ...] = ()
) -> None:
    """Start the module's `main` with the data as its input, and do not wait for it."""
    try:
        # A socket's buffer holds more than a pipe's, and unlike a file it never reaches the disk.
        ours, theirs = socket.socketpair()
        with ours, theirs:
            ours.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _ROOM)
            theirs.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, _ROOM)
            ours.setblocking(False)
            ours.sendall(data)
            quiet = subprocess.DEVNULL
            process = subprocess.Popen(
                python_running(module),
                stdin=theirs.fileno(),
                stdout=quiet,
                stderr=quiet,
                env=environment,
                pass_fds=inherited,
                start_new_session=True,
            )
        Thread(target=process.wait, daemon=True).start()
    except OSError as error:
        problems.record(state_folder, f"could not start {module}: {error}")


def _deliver(parcel: Parcel) -> None:
    from loopwarden.live.bb_reports import post

    post(parcel.server, parcel.body, Path(parcel.state_folder))


def main() -> None:
    _deliver(msgspec.json.decode(sys.stdin.buffer.read(), type=Parcel))
