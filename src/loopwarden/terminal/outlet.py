"""The wrapper's own standard output and error, to which it passes the command's."""

import errno
import fcntl
import os
import select
import signal
import stat
from collections.abc import Callable
from contextlib import suppress

from loopwarden.terminal import statuses
from loopwarden.terminal.inherited import STDERR

_STALLED = 1.0  # seconds in which a reader takes nothing


class Outlet:
    def __init__(self, descriptor: int) -> None:
        self.descriptor = descriptor
        self.failure: OSError | None = None  # why output was lost, unless its reader simply left
        mode = os.fstat(descriptor).st_mode
        self._access = fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_ACCMODE
        # `select` calls such a pipe readable once its reader has left.
        self.is_pipe = stat.S_ISFIFO(mode) and self._access == os.O_WRONLY
        self._has_reader = stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode)

    def is_broken(self) -> bool:
        """Whether it is plain, before anything is written, that every write will fail."""
        if self.is_pipe:
            readable, _, _ = select.select([self.descriptor], [], [], 0)
            return bool(readable)
        if self._access == os.O_RDONLY:
            return True
        if self._has_reader or os.isatty(self.descriptor):
            return False  # these can notice even an empty write
        try:
            os.write(self.descriptor, b"")
        except OSError:
            return True
        return False

    def write(self, data: bytes, may_give_up: Callable[[], bool] = lambda: False) -> bool:
        """Returns whether all was written. `may_give_up` is asked while the reader takes nothing."""
        # A larger piece could block, and then nothing could be asked.
        piece = select.PIPE_BUF if self._has_reader else len(data)
        rest = memoryview(data)
        while rest:
            if self._has_reader and not self._wait_for_room(may_give_up):
                return False
            try:
                rest = rest[os.write(self.descriptor, rest[:piece]) :]
            except BlockingIOError:
                select.select([], [self.descriptor], [])
            except OSError as error:
                if not isinstance(error, ConnectionError):
                    self.failure = error
                return False
        return True

    def status_after(self, status: int) -> int:
        """The command's writes to our pipe succeeded, so its exit status knows nothing of a failure here."""
        has_own_failure = status not in (0, statuses.killed_by(signal.SIGPIPE))
        if self.failure is None or has_own_failure:
            return status
        if self.failure.errno == errno.EFBIG:
            return statuses.killed_by(signal.SIGXFSZ)
        return statuses.OUTPUT_LOST

    def _wait_for_room(self, may_give_up: Callable[[], bool]) -> bool:
        while not select.select([], [self.descriptor], [], _STALLED)[1]:
            if may_give_up():
                return False
        return True


def tell(text: str) -> None:
    """Write our own words to standard error. If that is closed or full, the command runs all the same."""
    with suppress(OSError):
        Outlet(STDERR).write(text.encode(errors="replace"))
