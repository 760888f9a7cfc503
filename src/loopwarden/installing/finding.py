"""One line of what `doctor` prints."""

import time
from typing import Literal, NamedTuple

from loopwarden.views.quantities import counted, duration

DAY = 86_400


class Finding(NamedTuple):
    level: Literal["ok", "note", "problem"]
    text: str
    fix: str = ""


def ago(moment: float) -> str:
    seconds = max(time.time() - moment, 1)
    return f"{counted(int(seconds // DAY), 'day') if seconds >= 2 * DAY else duration(seconds)} ago"
