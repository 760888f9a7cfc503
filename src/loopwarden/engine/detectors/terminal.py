"""A terminal that stays busy however often the agent interrupts it. Merely waiting on it is no loop."""

from collections.abc import Container, Iterator

from loopwarden.engine.detectors.streak import Circumstances, Report, Streak
from loopwarden.engine.observations import Observation, SeenCall
from loopwarden.engine.rules import Rules


class StuckTerminal:
    def __init__(self, rules: Rules, circumstances: Circumstances) -> None:
        self._rules = rules
        self._streak: Streak | None = None

    def forget(self, ended: Container[Streak]) -> None:
        if self._streak in ended:
            self._streak = None

    def see(self, seen: Observation) -> Iterator[Report]:
        if not isinstance(seen, SeenCall) or "allowed" in seen.traits:
            return
        if "interrupts" in seen.traits:
            self._streak = self._streak or Streak("same-error", "stuck-terminal")
            self._streak.add(seen)
            if self._rules.reached("same-error", self._streak.rounds, extra=1):
                yield Report(self._streak)
        elif self._streak and seen.ending == "finished" and "shell" in seen.traits:
            yield Report(self._streak, "recovered")
            self._streak = None
