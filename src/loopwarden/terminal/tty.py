"""The person's own terminal."""

import os
import termios
import tty
from contextlib import suppress
from typing import Any

from loopwarden.terminal.supervisor import take_terminal


class RawTerminal:
    """While the command has a pseudo-terminal, this one only carries bytes."""

    def __init__(self, descriptor: int) -> None:
        self.descriptor = descriptor
        self._saved: list[Any] | None = None

    @property
    def is_raw(self) -> bool:
        return self._saved is not None

    def make_raw(self) -> None:
        """Not from the background, where touching the terminal would stop us."""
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
                take_terminal(descriptor, group)
                self._descriptor = descriptor
                return True
            os.close(descriptor)
        return False

    def take_back(self) -> None:
        if self._descriptor is not None:
            take_terminal(self._descriptor, os.getpgrp())
            os.close(self._descriptor)
            self._descriptor = None


def _is_in_front(descriptor: int) -> bool:
    with suppress(OSError):
        return os.tcgetpgrp(descriptor) == os.getpgrp()
    return True  # it is not our controlling terminal, so there is no background
