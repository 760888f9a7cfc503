"""Choose what the command gets in place of each standard stream."""

import os
import termios
from typing import NamedTuple

from loopwarden.terminal.outlet import Outlet


class Streams(NamedTuple):
    replacements: dict[int, int]  # from a standard descriptor to what the command gets there
    routes: dict[int, Outlet]  # from our end of a replacement to where its bytes go
    master: int | None  # the two ends of the pseudo-terminal, if there is one
    slave: int | None


def open_streams(closed: frozenset[int]) -> Streams:
    """A stream that is closed or broken is not replaced, so that the command meets the very same error."""
    replacements: dict[int, int] = {}
    routes: dict[int, Outlet] = {}
    master = slave = None
    if os.isatty(1):
        master, slave = os.openpty()
        termios.tcsetattr(slave, termios.TCSANOW, termios.tcgetattr(1))
        termios.tcsetwinsize(slave, termios.tcgetwinsize(1))
        replacements = {standard: slave for standard in (0, 1, 2) if os.isatty(standard)}
        routes[master] = Outlet(1)
    for standard in (1, 2):
        outlet = Outlet(standard)
        if standard in replacements or standard in closed or outlet.is_broken():
            continue
        joins_output = 1 in replacements and os.path.sameopenfile(1, standard)
        if joins_output:  # as with 2>&1, where their order matters
            replacements[standard] = replacements[1]
        else:
            source, replacements[standard] = os.pipe()
            routes[source] = outlet
    for source in routes:
        os.set_blocking(source, False)
    return Streams(replacements, routes, master, slave)
