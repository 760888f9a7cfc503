"""Pass the person's keys to the command's pseudo-terminal."""

import os
from contextlib import suppress

from loopwarden.terminal import protocol
from loopwarden.terminal.tap import Tap
from loopwarden.terminal.tty import RawTerminal

_READ_SIZE = 65536  # bytes


class Keyboard:
    """Reads more only once the command has taken what was typed, so a long paste cannot hold its output up."""

    def __init__(self, terminal: RawTerminal, tap: Tap) -> None:
        self.unsent = b""
        self._terminal = terminal
        self._tap = tap
        self._is_open = True

    @property
    def wants_keys(self) -> bool:
        is_usable = self._is_open and self._terminal.is_raw
        return is_usable and not self.unsent

    def read(self) -> None:
        with suppress(OSError):
            self.unsent = os.read(self._terminal.descriptor, _READ_SIZE)
        self._is_open = bool(self.unsent)
        self._tap.put(protocol.KEYS)

    def send(self, master: int) -> None:
        with suppress(OSError):
            sent = os.write(master, self.unsent)
            self.unsent = self.unsent[sent:]
