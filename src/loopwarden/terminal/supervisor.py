"""The command's parent: a small process that reports on it, and ends it if the wrapper dies.

Without a parent in its own session, the command could not be suspended with Ctrl-Z.
"""

import ctypes
import errno
import fcntl
import os
import select
import signal
import struct
import termios
import time
from contextlib import suppress
from threading import Thread
from typing import NamedTuple, NoReturn

from loopwarden.redact import printable
from loopwarden.terminal.inherited import Inherited
from loopwarden.terminal.outlet import tell
from loopwarden.terminal.streams import Streams

NOT_FOUND, NOT_RUNNABLE = 127, 126

_NUMBER = struct.Struct("i")
_GRACE = 2.0  # seconds between TERM and KILL for a command whose wrapper has died


class Command(NamedTuple):
    group: int
    reports: int  # a descriptor, readable when the command has stopped or ended
    lifeline: int
    supervisor: int

    def has_report(self) -> bool:
        return bool(select.select([self.reports], [], [], 0)[0])

    def next_status(self) -> int:
        data = os.read(self.reports, _NUMBER.size)
        return int(_NUMBER.unpack(data)[0]) if data else signal.SIGKILL

    def send(self, number: int) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.group, number)

    def send_to_leader(self, number: int) -> None:
        """Signal the command's own process, and not what it has started."""
        with suppress(ProcessLookupError, PermissionError):
            os.kill(self.group, number)

    def release(self) -> None:
        with suppress(OSError):
            os.write(self.lifeline, b".")
        os.waitpid(self.supervisor, 0)


def start(words: list[str], streams: Streams, inherited: Inherited) -> Command:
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
    return Command(_NUMBER.unpack(os.read(reports, _NUMBER.size))[0], reports, lifeline, supervisor)


def _supervise(words: list[str], streams: Streams, inherited: Inherited, report_to: int, held: int) -> None:
    terminal = streams.slave
    if terminal is None:
        os.setpgid(0, 0)
    else:
        os.setsid()
        fcntl.ioctl(terminal, termios.TIOCSCTTY, 0)
    if (child := os.fork()) == 0:
        _become(words, streams, inherited)
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    with suppress(OSError):
        os.setpgid(child, child)
    for descriptor in {0, 1, 2, *streams.replacements.values(), *inherited.extra_descriptors} - {terminal}:
        with suppress(OSError):
            os.close(descriptor)
    os.write(report_to, _NUMBER.pack(child))
    Thread(target=_report, args=(child, report_to), daemon=True).start()
    if not os.read(held, 1):
        with suppress(ProcessLookupError):
            for number in (signal.SIGTERM, signal.SIGCONT):
                os.killpg(child, number)
            time.sleep(_GRACE)
            os.killpg(child, signal.SIGKILL)


def _report(child: int, report_to: int) -> None:
    with suppress(OSError):
        while True:
            os.write(report_to, _NUMBER.pack(os.waitpid(child, os.WUNTRACED)[1]))


def _become(words: list[str], streams: Streams, inherited: Inherited) -> NoReturn:
    os.setpgid(0, 0)
    if streams.slave is not None:
        take_terminal(streams.slave, os.getpid())
    for standard, descriptor in streams.replacements.items():
        os.dup2(descriptor, standard)
    inherited.restore()
    error = _execute(words)
    is_missing = error == errno.ENOENT
    cause = "command not found" if is_missing else os.strerror(error)
    tell(f"loopwarden: {printable(words[0])}: {cause}\n")
    os._exit(NOT_FOUND if is_missing else NOT_RUNNABLE)


def _execute(words: list[str]) -> int:
    """Replace this process with the command, or return the number of the error.

    `env` calls the C library's `execvp`. Python's own takes no empty word and runs no script without a `#!` line.
    """
    arguments = (ctypes.c_char_p * (len(words) + 1))(*map(os.fsencode, words), None)
    ctypes.CDLL(None, use_errno=True).execvp(arguments[0], arguments)
    return ctypes.get_errno()


def take_terminal(terminal: int, group: int) -> None:
    usual = signal.signal(signal.SIGTTOU, signal.SIG_IGN)
    with suppress(OSError):
        os.tcsetpgrp(terminal, group)
    signal.signal(signal.SIGTTOU, usual)
