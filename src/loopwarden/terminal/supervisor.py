"""The command's parent: a small process that reports on it, and ends it if the wrapper dies.

Without a parent in its own session, the command could not be suspended with Ctrl-Z.
"""

import fcntl
import os
import select
import signal
import struct
import termios
import time
from contextlib import suppress
from threading import Thread
from typing import NamedTuple

from loopwarden.terminal.inherited import STANDARD_STREAMS, Inherited
from loopwarden.terminal.launch import become_command
from loopwarden.terminal.streams import Streams

_NUMBER = struct.Struct("i")
_GRACE = 2.0  # seconds between TERM and KILL for a command whose wrapper has died


class RunningCommand(NamedTuple):
    """The wrapper's hold on the command and its supervisor."""

    group: int
    reports: int  # a descriptor, readable when the command has stopped or ended
    lifeline: int  # a descriptor; if it closes with nothing written, the wrapper has died
    supervisor: int

    def has_report(self) -> bool:
        readable, _, _ = select.select([self.reports], [], [], 0)
        return bool(readable)

    def next_status(self) -> int:
        """The command's next wait status. If its supervisor has gone, it counts as killed."""
        data = os.read(self.reports, _NUMBER.size)
        if not data:
            return signal.SIGKILL
        return int(_NUMBER.unpack(data)[0])

    def send(self, number: int) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.group, number)

    def send_to_leader(self, number: int) -> None:
        """Signal the command's own process, and not what it has started."""
        with suppress(ProcessLookupError, PermissionError):
            os.kill(self.group, number)

    def release(self) -> None:
        """Let the supervisor go without ending anything."""
        with suppress(OSError):
            os.write(self.lifeline, b".")
        os.waitpid(self.supervisor, 0)


def start(words: list[str], streams: Streams, inherited: Inherited) -> RunningCommand:
    reports, report_to = os.pipe()
    held, lifeline = os.pipe()
    if (supervisor := os.fork()) == 0:
        try:
            for descriptor in (*streams.routes, reports, lifeline):
                os.close(descriptor)
            _supervise(words, streams, inherited, report_to, held)
        finally:
            os._exit(0)
    for descriptor in {report_to, held, *streams.replacements.values()}:
        os.close(descriptor)
    inherited.leave_to_command()
    [group] = _NUMBER.unpack(os.read(reports, _NUMBER.size))
    return RunningCommand(group, reports, lifeline, supervisor)


def _supervise(words: list[str], streams: Streams, inherited: Inherited, report_to: int, held: int) -> None:
    terminal = streams.slave
    if terminal is None:
        os.setpgid(0, 0)
    else:
        os.setsid()
        fcntl.ioctl(terminal, termios.TIOCSCTTY, 0)
    if (child := os.fork()) == 0:
        become_command(words, streams, inherited)
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    with suppress(OSError):
        os.setpgid(child, child)
    for descriptor in {*STANDARD_STREAMS, *streams.replacements.values(), *inherited.extra_descriptors} - {terminal}:
        with suppress(OSError):
            os.close(descriptor)
    os.write(report_to, _NUMBER.pack(child))
    Thread(target=_report, args=(child, report_to), daemon=True).start()
    was_released = os.read(held, 1)
    if not was_released:
        _end_group(child)


def _report(child: int, report_to: int) -> None:
    with suppress(OSError):
        while True:
            _, wait_status = os.waitpid(child, os.WUNTRACED)
            os.write(report_to, _NUMBER.pack(wait_status))


def _end_group(group: int) -> None:
    with suppress(ProcessLookupError):
        os.killpg(group, signal.SIGTERM)
        os.killpg(group, signal.SIGCONT)  # a stopped process would not act on it
        time.sleep(_GRACE)
        os.killpg(group, signal.SIGKILL)
