"""A limit on messages in any hour, shared by all processes through a file of times and a count."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from loopwarden.locks import locked
from loopwarden.units import HOUR

_FILE = "notify-rate.json"


class _Tally(msgspec.Struct):
    sent: list[float] = []
    left_out: int = 0


def admit(folder: Path, per_hour: int, now: float) -> int | None:
    """Return None if the message must be left out, else how many were left out before it."""
    with _tally(folder) as tally:
        tally.sent = [time for time in tally.sent if abs(now - time) < HOUR]  # the clock can be set back
        if len(tally.sent) >= per_hour:
            tally.left_out += 1
            return None
        tally.sent.append(now)
        left_out, tally.left_out = tally.left_out, 0
        return left_out


def leave_out(folder: Path, messages: int) -> None:
    with _tally(folder) as tally:
        tally.left_out += messages


@contextmanager
def _tally(folder: Path) -> Iterator[_Tally]:
    with locked(folder / _FILE) as file:
        try:
            tally = msgspec.json.decode(file.read(), type=_Tally)
        except msgspec.DecodeError:
            tally = _Tally()
        yield tally
        file.seek(0)
        file.write(msgspec.json.encode(tally))
        file.truncate()
