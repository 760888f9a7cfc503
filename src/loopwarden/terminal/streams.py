"""Choose what the command gets in place of each standard stream."""

import os
import termios
from typing import NamedTuple

from loopwarden.terminal.inherited import STANDARD_STREAMS, STDERR, STDOUT
from loopwarden.terminal.outlet import Outlet


class Streams(NamedTuple):
    replacements: dict[int, int]  # from a standard descriptor to what the command gets there
    routes: dict[int, Outlet]  # from our end of a replacement to where its bytes go
    master: int | None = None  # the two ends of the pseudo-terminal, if there is one
    slave: int | None = None


def open_streams(closed: frozenset[int]) -> Streams:
    """A stream that is closed or broken is not replaced, so that the command meets the very same error."""
    streams = _with_pseudo_terminal() if os.isatty(STDOUT) else Streams({}, {})
    for standard in (STDOUT, STDERR):
        if standard in streams.replacements or standard in closed:
            continue
        outlet = Outlet(standard)
        if not outlet.is_broken():
            _add_pipe(streams, outlet)
    for source in streams.routes:
        os.set_blocking(source, False)
    return streams


def _with_pseudo_terminal() -> Streams:
    master, slave = os.openpty()
    termios.tcsetattr(slave, termios.TCSANOW, termios.tcgetattr(STDOUT))
    termios.tcsetwinsize(slave, termios.tcgetwinsize(STDOUT))
    replacements = {standard: slave for standard in STANDARD_STREAMS if os.isatty(standard)}
    return Streams(replacements, {master: Outlet(STDOUT)}, master, slave)


def _add_pipe(streams: Streams, outlet: Outlet) -> None:
    joins_output = STDOUT in streams.replacements and os.path.sameopenfile(STDOUT, outlet.descriptor)
    if joins_output:  # as with 2>&1, where their order matters
        streams.replacements[outlet.descriptor] = streams.replacements[STDOUT]
        return
    source, replacement = os.pipe()
    streams.replacements[outlet.descriptor] = replacement
    streams.routes[source] = outlet
