"""Hints between becoming due and reaching their agent. A hint is about the moment, so a late one is dropped."""

from dataclasses import dataclass

from loopwarden.bounded import BoundedDict
from loopwarden.engine.hints import Hint
from loopwarden.engine.observations import Observation, SeenCall, SeenPrompt

_MAX_AGENTS = 64
_MAX_CALLS_LATE = 2


@dataclass(slots=True)
class _Waiting:
    hint: Hint
    batch: str | None  # of the call that it came with
    calls_late: int = 0


class WaitingHints:
    """Each agent has at most one."""

    def __init__(self) -> None:
        self._by_agent: BoundedDict[str, _Waiting] = BoundedDict(_MAX_AGENTS)

    def add(self, hint: Hint, cause: Observation) -> None:
        batch = cause.batch if isinstance(cause, SeenCall) else None
        self._by_agent[hint.agent] = _Waiting(hint, batch)

    def for_agent(self, agent: str) -> Hint | None:
        waiting = self._by_agent.get(agent)
        return waiting.hint if waiting else None

    def see(self, seen: Observation) -> None:
        waiting = self._by_agent.get(seen.agent)
        if waiting is None:
            return
        if _is_later_call(seen, waiting):
            waiting.calls_late += 1
        starts_turn = isinstance(seen, SeenPrompt)
        if starts_turn or waiting.calls_late > _MAX_CALLS_LATE:
            self.drop(seen.agent)

    def drop(self, agent: str) -> None:
        self._by_agent.pop(agent, None)

    def clear(self) -> None:
        self._by_agent.clear()


def _is_later_call(seen: Observation, waiting: _Waiting) -> bool:
    """The calls of one reply were made at one moment."""
    if not isinstance(seen, SeenCall):
        return False
    return seen.batch is None or seen.batch != waiting.batch
