"""Follow how a run ends, but only once it is known to matter."""

from loopwarden.engine.endings import EndingTracker, RunEnding
from loopwarden.engine.observations import Observation, SeenPrompt
from loopwarden.engine.rules import Rules
from loopwarden.engine.spent import Spent

_MAX_WAITING = 500


class LateEnding:
    """An ending takes the costly facts of each call, and a run in which a person speaks twice has none."""

    def __init__(self) -> None:
        self._tracker = EndingTracker()
        self._waiting: list[Observation] = []
        self._prompts = 0  # of a person

    def see(self, seen: Observation) -> None:
        if isinstance(seen, SeenPrompt) and not seen.automatic:
            self._prompts += 1
        if self._prompts > 1:
            self._waiting.clear()
            return
        self._waiting.append(seen)
        if len(self._waiting) == _MAX_WAITING:
            self._catch_up()

    def of_run(self, id: str, spent: Spent, rules: Rules, *, is_attended: bool | None) -> RunEnding | None:
        if self._prompts != 1 or is_attended:
            return None
        self._catch_up()
        return self._tracker.of_run(id, spent, rules, is_attended=is_attended)

    def _catch_up(self) -> None:
        for seen in self._waiting:
            self._tracker.see(seen)
        self._waiting.clear()
