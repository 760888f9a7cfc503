"""What the wrapper inherited from its caller, and must hand to the command as it came."""

import os
import signal
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

STDIN, STDOUT, STDERR = 0, 1, 2
STANDARD_STREAMS = (STDIN, STDOUT, STDERR)


class Inherited(NamedTuple):
    ignored_signals: frozenset[int]
    blocked_signals: frozenset[int]
    closed_streams: frozenset[int]
    extra_descriptors: tuple[int, ...]

    def restore(self) -> None:
        """Undo what Python and the wrapper changed, in the process that is about to become the command."""
        _restore_locale()
        self.restore_handlers([signal.SIGINT, signal.SIGCHLD, signal.SIGPIPE, signal.SIGXFSZ])
        signal.pthread_sigmask(signal.SIG_SETMASK, self.blocked_signals)

    def restore_handlers(self, numbers: Iterable[int]) -> None:
        for number in numbers:
            signal.signal(number, signal.SIG_IGN if number in self.ignored_signals else signal.SIG_DFL)

    def with_interrupts(self) -> "Inherited":
        """A script's background job ignores SIGINT, so `-kill` could not stop it."""
        return self._replace(
            ignored_signals=self.ignored_signals - {signal.SIGINT},
            blocked_signals=self.blocked_signals - {signal.SIGINT},
        )

    def leave_to_command(self) -> None:
        """Close our copies of the command's descriptors, so that their other ends notice when it closes them."""
        for descriptor in self.extra_descriptors:
            os.close(descriptor)
        if not os.isatty(STDIN):
            let_go(STDIN)


def take_over() -> Inherited:
    """Record the caller's state, then change the parts of it under which the wrapper cannot work."""
    ignored = {number for number in signal.valid_signals() if signal.getsignal(number) == signal.SIG_IGN}
    # Python ignores these two as it starts, and keeps no record of how they were.
    ignored -= {signal.SIGPIPE, signal.SIGXFSZ}
    inherited = Inherited(
        ignored_signals=frozenset(ignored),
        blocked_signals=frozenset(signal.pthread_sigmask(signal.SIG_BLOCK, [])),
        closed_streams=frozenset(stream for stream in STANDARD_STREAMS if not _is_inherited(stream)),
        extra_descriptors=_extra_descriptors(),
    )
    # While SIGCHLD is ignored, the system throws a child's exit status away.
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    # Our next pipe would take a closed stream's number. These stand-ins close themselves when the command starts.
    for _ in inherited.closed_streams:
        os.open(os.devnull, os.O_RDWR | os.O_CLOEXEC)
    return inherited


def let_go(descriptor: int) -> None:
    """Close a descriptor's file, but keep its number taken."""
    null = os.open(os.devnull, os.O_RDWR)
    os.dup2(null, descriptor)
    os.close(null)


def _is_inherited(descriptor: int) -> bool:
    """Whatever Python opens itself is not inheritable."""
    try:
        return os.get_inheritable(descriptor)
    except OSError:
        return False


def _extra_descriptors() -> tuple[int, ...]:
    try:
        numbers = [int(entry.name) for entry in Path("/dev/fd").iterdir()]
    except OSError:
        return ()
    return tuple(number for number in numbers if number not in STANDARD_STREAMS and _is_inherited(number))


def _restore_locale() -> None:
    """In the C locale, Python sets LC_CTYPE as it starts (PEP 538). Linux still has the environment from before."""
    with suppress(OSError):
        for entry in Path("/proc/self/environ").read_bytes().split(b"\0"):
            if entry.startswith(b"LC_CTYPE="):
                os.putenv(b"LC_CTYPE", entry.removeprefix(b"LC_CTYPE="))
                return
        os.unsetenv(b"LC_CTYPE")
