"""Which suspicions earn a hint. One stretch gets at most one, however many detectors suspect it."""

from collections import deque

from msgspec import Struct

from loopwarden.bounded import BoundedDict
from loopwarden.engine.detectors.streak import MAX_LISTED, Streak
from loopwarden.engine.events import OWN_WORDS

_MAX_HINTS = 1000
_MAX_AGENTS = 64
_NEARBY = 5  # calls


class Hint(Struct, frozen=True):
    """A conditional note to the agent, where the evidence is too weak for a case."""

    at: int  # the latest call when it became due
    agent: str
    message: str


class Hints:
    def __init__(self) -> None:
        self.all: deque[Hint] = deque(maxlen=_MAX_HINTS)
        self._suspected: BoundedDict[Streak, None] = BoundedDict(MAX_LISTED)
        self._suspected_at: BoundedDict[str, int] = BoundedDict(_MAX_AGENTS)  # each agent's latest suspicion

    def consider(self, streak: Streak, agent: str, latest_call: int) -> None:
        is_new_stretch = not self._is_in_hinted_stretch(streak, agent, latest_call)
        self._suspected[streak] = None
        self._suspected_at[agent] = latest_call
        if is_new_stretch:
            self.all.append(Hint(latest_call, agent, f"{OWN_WORDS} {streak.pattern.hint}"))

    def _is_in_hinted_stretch(self, streak: Streak, agent: str, latest_call: int) -> bool:
        if streak in self._suspected:
            return True
        began_at = streak.calls[0] if streak.calls else latest_call
        return agent in self._suspected_at and began_at <= self._suspected_at[agent] + _NEARBY
