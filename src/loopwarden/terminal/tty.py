"""The person's own terminal."""

import os
import signal
import termios
import tty
from contextlib import suppress
from typing import Any

from loopwarden.terminal.inherited import STDIN, STDOUT


class RawTerminal:
    """While the command has a pseudo-terminal, this one only carries bytes."""

    def __init__(self) -> None:
        self.descriptor = STDIN if os.isatty(STDIN) else STDOUT
        self._saved: list[Any] | None = None

    @property
    def is_raw(self) -> bool:
        return self._saved is not None

    def make_raw(self) -> None:
        """This does nothing in the background, where touching the terminal would stop us."""
        with suppress(termios.error):
            if not self.is_raw and _is_in_front(self.descriptor):
                self._saved = termios.tcgetattr(self.descriptor)
                tty.setraw(self.descriptor, termios.TCSADRAIN)

    def restore(self) -> None:
        with suppress(termios.error):
            if self._saved:
                termios.tcsetattr(self.descriptor, termios.TCSADRAIN, self._saved)
        self._saved = None


class LentTerminal:
    """A command behind pipes is in a group of its own, and gets the terminal only when it asks for it."""

    def __init__(self) -> None:
        self._descriptor: int | None = None

    def lend(self, group: int) -> bool:
        with suppress(OSError):
            descriptor = os.open("/dev/tty", os.O_RDWR)
            if _is_in_front(descriptor):
                give_terminal(descriptor, group)
                self._descriptor = descriptor
                return True
            os.close(descriptor)
        return False

    def take_back(self) -> None:
        if self._descriptor is not None:
            give_terminal(self._descriptor, os.getpgrp())
            os.close(self._descriptor)
            self._descriptor = None


def give_terminal(terminal: int, group: int) -> None:
    """Bring the group to the front. Asking for that from the background would stop us with SIGTTOU."""
    handler = signal.signal(signal.SIGTTOU, signal.SIG_IGN)
    with suppress(OSError):
        os.tcsetpgrp(terminal, group)
    signal.signal(signal.SIGTTOU, handler)


def _is_in_front(descriptor: int) -> bool:
    with suppress(OSError):
        return os.tcgetpgrp(descriptor) == os.getpgrp()
    return True  # it is not our controlling terminal, so there is no background
