"""Copy the command's output to the wrapper's own streams, and to the analysis."""

import os
import select
from collections.abc import Callable

from loopwarden.terminal import protocol
from loopwarden.terminal.inherited import STANDARD_STREAMS, STDERR, STDOUT, let_go
from loopwarden.terminal.outlet import tell
from loopwarden.terminal.streams import Streams
from loopwarden.terminal.tap import Tap

_READ_SIZE = 65536  # bytes
_MAX_LAST_READS = 64  # what the command left running may never stop writing
_FRAME_KINDS = {STDOUT: protocol.OUTPUT, STDERR: protocol.ERRORS}


class Output:
    """A source is our end of a pipe or of the pseudo-terminal. Its route to an outlet lasts until either end closes."""

    def __init__(self, streams: Streams, tap: Tap, may_give_up: Callable[[], bool]) -> None:
        self.is_mid_line = False  # where a warning would be printed
        self._routes = dict(streams.routes)
        self._outlets = list(streams.routes.values())
        self._master = streams.master
        self._tap = tap
        self._may_give_up = may_give_up

    @property
    def open_master(self) -> int | None:
        """Our end of the pseudo-terminal, if there is one and it is still open."""
        if self._master in self._routes:
            return self._master
        return None

    @property
    def is_open(self) -> bool:
        return bool(self._routes)

    def descriptors(self) -> list[int]:
        """The descriptors that become readable when `pass_on` has work: a source has bytes, or a reader has left."""
        pipes = [outlet.descriptor for outlet in self._routes.values() if outlet.is_pipe]
        return [*self._routes, *pipes]

    def pass_on(self, readable: list[int]) -> None:
        for source, outlet in list(self._routes.items()):
            reader_has_left = outlet.is_pipe and outlet.descriptor in readable
            if reader_has_left:
                self._end_route(source)
        for source in self._routes.keys() & readable:
            self._copy(source)

    def drain(self) -> None:
        """Copy what has been written so far, without waiting for more."""
        for source in list(self._routes):
            for _ in range(_MAX_LAST_READS):
                if not self._copy(source):
                    break

    def drop_terminal(self) -> None:
        if self._master is not None:
            self._routes.pop(self._master, None)

    def pump(self) -> None:
        """Copy until every source has ended, and hold no standard stream open that is not needed for that."""
        needed = {outlet.descriptor for outlet in self._routes.values()}
        for descriptor in set(STANDARD_STREAMS) - needed:
            let_go(descriptor)
        while self._routes:
            readable, _, _ = select.select(list(self._routes), [], [])
            for source in readable:
                self._copy(source)

    def status_after(self, status: int) -> int:
        """The command's exit status, or one that tells of output that was lost."""
        for outlet in self._outlets:
            status = outlet.status_after(status)
        return status

    def _copy(self, source: int) -> bool:
        """Returns whether more may be waiting."""
        data, has_ended = _read_available(source)
        if data and not self._write(source, data):
            has_ended = True
        if has_ended:
            self._end_route(source)
            return False
        return bool(data)

    def _write(self, source: int, data: bytes) -> bool:
        outlet = self._routes[source]
        was_written = outlet.write(data, self._may_give_up)
        is_beside_warnings = outlet.descriptor == STDERR or self._master is not None
        if is_beside_warnings:
            self.is_mid_line = not data.endswith(b"\n")
        self._tap.put(_FRAME_KINDS[outlet.descriptor], data)
        return was_written

    def _end_route(self, source: int) -> None:
        """Close both ends, so that the command learns that its reader has gone, or the reader that the output ended."""
        outlet = self._routes.pop(source)
        os.close(source)
        if outlet.failure:
            tell(f"loopwarden: cannot write the command's output: {outlet.failure.strerror}\n")
        if outlet.descriptor == STDOUT and self._master is None:  # standard error is still needed, for warnings
            let_go(STDOUT)


def _read_available(source: int) -> tuple[bytes, bool]:
    """The bytes that are waiting, and whether the source has ended. A pseudo-terminal gives only 4 kB a read."""
    data = b""
    while len(data) < _READ_SIZE:
        try:
            chunk = os.read(source, _READ_SIZE)
        except BlockingIOError:
            break
        except OSError:
            return data, True
        if not chunk:
            return data, True
        data += chunk
    return data, False
