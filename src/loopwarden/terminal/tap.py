"""The wrapper's end of the analysis, which runs in another process so that it can never hold the output up."""

import marshal
import os
import signal
import socket
import struct
import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, NamedTuple

from loopwarden.terminal.inherited import let_go

OUTPUT, ERRORS, KEYS, SIZE = range(4)

_HEADER = struct.Struct("!BI")
_MAX_BACKLOG = 8 * 2**20  # bytes; of more, the oldest go unanalysed
_FLOOD = 6 * 2**20
_SAMPLE_EVERY = 0.2  # seconds
_LAST_OF_FLOOD = 2**17  # what is still analysed of one once the command has ended


class Watching(NamedTuple):
    words: list[str]
    threshold: int | None
    window: int


class News(NamedTuple):
    warning: str = ""
    full_screen: bool = False


class Tap:
    def __init__(self, watching: Watching, group: int, since: float, ours: list[int]) -> None:
        self.socket, theirs = socket.socketpair()
        self._backlog: deque[bytes] = deque()
        self._size = 0
        self._sent_at = 0.0
        self._sending = memoryview(b"")
        self._received = b""
        self.is_open = True
        self._process = os.fork()
        if self._process == 0:
            try:
                os.setpgid(0, 0)
                os.nice(15)
                signal.pthread_sigmask(signal.SIG_SETMASK, [])
                for descriptor in (0, 1, 2, self.socket.fileno(), *ours):
                    let_go(descriptor)
                from loopwarden.terminal.analysis import analyse

                analyse(theirs, watching, group, since)
            finally:
                os._exit(0)
        theirs.close()
        self.socket.setblocking(False)

    @property
    def has_backlog(self) -> bool:
        return self.is_open and bool(self._sending or self._backlog)

    @property
    def rest(self) -> float:
        """Seconds until more may be sent. A flood is only sampled, so that the analysis leaves it the processor."""
        return max(self._sent_at + _SAMPLE_EVERY - time.monotonic(), 0) if self._size > _FLOOD else 0

    def put(self, kind: int, data: bytes = b"") -> None:
        self._backlog.append(_HEADER.pack(kind, len(data)) + data)
        self._size += len(self._backlog[-1])
        self._trim(_MAX_BACKLOG)

    def send(self) -> None:
        self._sent_at = time.monotonic()
        with suppress(OSError):
            while self.has_backlog:
                if not self._sending:
                    self._sending = memoryview(self._backlog.popleft())
                    self._size -= len(self._sending)
                self._sending = self._sending[self.socket.send(self._sending) :]

    def receive(self) -> list[News]:
        try:
            data = self.socket.recv(65536)
        except BlockingIOError:
            return []
        except OSError:
            data = b""
        self.is_open = bool(data)
        *lines, self._received = (self._received + data).split(b"\n")
        return [News(*marshal.loads(bytes.fromhex(line.decode()))) for line in lines]

    def finish(self, patience: float) -> Iterator[News]:
        self._trim(_LAST_OF_FLOOD if self._size > _FLOOD else _FLOOD)
        self.socket.settimeout(patience)
        self.send()
        with suppress(OSError):
            self.socket.shutdown(socket.SHUT_WR)
        while self.is_open:
            yield from self.receive()
        self.socket.close()
        os.kill(self._process, signal.SIGKILL)
        os.waitpid(self._process, 0)

    def _trim(self, limit: int) -> None:
        while self._size > limit:
            self._size -= len(self._backlog.popleft())


def next_frame(stream: IO[bytes]) -> tuple[int, bytes] | None:
    header = stream.read(_HEADER.size)
    if len(header) < _HEADER.size:
        return None
    kind, length = _HEADER.unpack(header)
    return kind, stream.read(length)


def encoded(news: News) -> bytes:
    return marshal.dumps(tuple(news)).hex().encode() + b"\n"
