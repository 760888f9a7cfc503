"""One line of what `doctor` prints."""

import time
from typing import Literal, NamedTuple

from loopwarden.units import DAY
from loopwarden.views.quantities import counted, duration


class Finding(NamedTuple):
    level: Literal["ok", "note", "problem"]
    text: str
    fix: str = ""


def ago(when: float) -> str:
    seconds = max(time.time() - when, 1)
    if seconds >= 2 * DAY:
        return f"{counted(int(seconds // DAY), 'day')} ago"
    return f"{duration(seconds)} ago"
