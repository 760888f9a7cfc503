"""`loopwarden status --line`. Status bars run it often, so it imports little."""

import os
import select
import sys
from contextlib import suppress

from loopwarden.live import messenger

_WAIT_FOR_INPUT = 0.05  # seconds
_MAX_INPUT = 2**20  # bytes


def print_line() -> None:
    request = messenger.pack(["line", os.getcwd()], _piped_input())  # noqa: PTH109
    line = None
    with suppress(OSError, EOFError, ValueError):
        line = messenger.exchange(request)
    if not isinstance(line, bytes):
        from loopwarden.live.rpc import WardenError, work_here

        try:
            line = work_here(request, line)
        except WardenError:
            line = b"loop: unknown; run loopwarden doctor"
    sys.stdout.buffer.write(line + b"\n")


def _piped_input() -> bytes:
    with suppress(OSError, ValueError):
        if not sys.stdin.isatty() and select.select([sys.stdin], [], [], _WAIT_FOR_INPUT)[0]:
            return os.read(sys.stdin.fileno(), _MAX_INPUT)
    return b""
