"""Turn a forked process into the command, as `env` would."""

import ctypes
import errno
import os
from typing import NoReturn

from loopwarden.redact import printable
from loopwarden.terminal import statuses
from loopwarden.terminal.inherited import Inherited
from loopwarden.terminal.outlet import tell
from loopwarden.terminal.streams import Streams
from loopwarden.terminal.tty import give_terminal


def become_command(words: list[str], streams: Streams, inherited: Inherited) -> NoReturn:
    os.setpgid(0, 0)
    if streams.slave is not None:
        give_terminal(streams.slave, os.getpid())
    for standard, descriptor in streams.replacements.items():
        os.dup2(descriptor, standard)
    inherited.restore()
    error = _execute(words)
    if error == errno.ENOENT:
        cause, status = "command not found", statuses.NOT_FOUND
    else:
        cause, status = os.strerror(error), statuses.NOT_RUNNABLE
    tell(f"loopwarden: {printable(words[0])}: {cause}\n")
    os._exit(status)


def _execute(words: list[str]) -> int:
    """Replace this process with the command, or return the number of the error.

    `env` calls the C library's `execvp`. Python's own takes no empty word and runs no script without a `#!` line.
    """
    arguments = (ctypes.c_char_p * (len(words) + 1))(*map(os.fsencode, words), None)
    ctypes.CDLL(None, use_errno=True).execvp(arguments[0], arguments)
    return ctypes.get_errno()
