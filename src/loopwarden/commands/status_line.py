"""`loopwarden status --line`. Status bars run it often, so it imports little."""

import os
import select
import sys
from contextlib import suppress

from loopwarden.live import client


def print_line() -> None:
    piped, line = b"", None
    with suppress(OSError, ValueError):
        if not sys.stdin.isatty() and select.select([sys.stdin], [], [], 0.05)[0]:
            piped = os.read(sys.stdin.fileno(), 2**20)
    request = client.pack(["line", os.getcwd()], piped)  # noqa: PTH109
    with suppress(OSError, EOFError, ValueError):
        line = client.exchange(request)
    if not isinstance(line, bytes):
        from loopwarden.live.rpc import WardenError, work_here

        try:
            line = work_here(request, line)
        except WardenError:
            line = b"loop: unknown; run loopwarden doctor"
    sys.stdout.buffer.write(line + b"\n")
