"""The wrapper's end of the analysis, which runs in another process so that it can never hold the output up."""

import os
import signal
import socket
import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress

from loopwarden.terminal.inherited import STANDARD_STREAMS, let_go
from loopwarden.terminal.protocol import News, Watching, decode_news, encode_frame

_MAX_BACKLOG = 8 * 2**20  # bytes; of more, the oldest go unanalysed
_FLOOD = 6 * 2**20  # bytes of backlog
_LAST_OF_FLOOD = 2**17  # bytes of a flood that are still analysed once the command has ended
_SAMPLE_EVERY = 0.2  # seconds
_PATIENCE = 3  # seconds for which the analysis may be silent once the command has ended
_READ_SIZE = 65536  # bytes
_NICENESS = 15


class Tap:
    """Starts the analysing process, which closes its copies of the descriptors in `ours`."""

    def __init__(self, watching: Watching, group: int, since: float, ours: list[int]) -> None:
        self._socket, theirs = socket.socketpair()
        self.descriptor = self._socket.fileno()
        self.is_open = True
        self._backlog: deque[bytes] = deque()
        self._backlog_size = 0
        self._sent_at = 0.0
        self._sending = memoryview(b"")
        self._received = b""
        self._process = os.fork()
        if self._process == 0:
            try:
                _step_aside([*STANDARD_STREAMS, self.descriptor, *ours])
                if watching.judges_output:
                    from loopwarden.terminal.analysis import analyse  # slow to import, so the wrapper does not

                    analyse(theirs, watching, group, since)
            finally:
                os._exit(0)
        theirs.close()
        self._socket.setblocking(False)

    @property
    def has_backlog(self) -> bool:
        if not self.is_open:
            return False
        return bool(self._sending or self._backlog)

    @property
    def pause(self) -> float:
        """Seconds until more may be sent. A flood is only sampled, so that the analysis leaves it the processor."""
        if not self._is_flooded():
            return 0
        return max(self._sent_at + _SAMPLE_EVERY - time.monotonic(), 0)

    def put(self, kind: int, data: bytes = b"") -> None:
        frame = encode_frame(kind, data)
        self._backlog.append(frame)
        self._backlog_size += len(frame)
        self._trim_backlog(_MAX_BACKLOG)

    def send(self) -> None:
        self._sent_at = time.monotonic()
        with suppress(OSError):
            while self.has_backlog:
                if not self._sending:
                    self._sending = memoryview(self._pop_oldest())
                sent = self._socket.send(self._sending)
                self._sending = self._sending[sent:]

    def receive(self) -> list[News]:
        try:
            data = self._socket.recv(_READ_SIZE)
        except BlockingIOError:
            return []
        except OSError:
            data = b""
        self.is_open = bool(data)
        *lines, self._received = (self._received + data).split(b"\n")
        return [decode_news(line) for line in lines]

    def finish(self) -> Iterator[News]:
        """Send the rest, yield the last news, and end the analysing process."""
        if self._is_flooded():
            self._trim_backlog(_LAST_OF_FLOOD)
        self._socket.settimeout(_PATIENCE)
        self.send()
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_WR)
        while self.is_open:
            yield from self.receive()
        self._socket.close()
        os.kill(self._process, signal.SIGKILL)
        os.waitpid(self._process, 0)

    def _is_flooded(self) -> bool:
        return self._backlog_size > _FLOOD

    def _trim_backlog(self, size: int) -> None:
        while self._backlog_size > size:
            self._pop_oldest()

    def _pop_oldest(self) -> bytes:
        frame = self._backlog.popleft()
        self._backlog_size -= len(frame)
        return frame


def _step_aside(descriptors: list[int]) -> None:
    """Leave the wrapper's job, and keep neither the processor nor these files from it."""
    os.setpgid(0, 0)
    os.nice(_NICENESS)
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
    for descriptor in descriptors:
        let_go(descriptor)
