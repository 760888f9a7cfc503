"""`stuck-terminal`: a terminal that stays busy however often the agent interrupts it. To wait on it is no loop."""

from collections import Counter
from collections.abc import Container, Iterator

from loopwarden.engine import patterns, reasons
from loopwarden.engine.detectors.history import History
from loopwarden.engine.detectors.streak import Report, Streak
from loopwarden.engine.observations import Observation, SeenCall
from loopwarden.engine.rules import Rules


class StuckTerminal:
    def __init__(self, rules: Rules, history: History) -> None:
        self._rules = rules
        self._streak: Streak | None = None

    def forget(self, ended: Container[Streak]) -> None:
        if self._streak in ended:
            self._streak = None

    def see(self, seen: Observation) -> Iterator[Report]:
        if not isinstance(seen, SeenCall) or "allowed" in seen.traits:
            return
        if "interrupts" in seen.traits:
            if self._streak is None:
                self._streak = Streak(patterns.STUCK_TERMINAL, doubts=Counter([reasons.SLOW_TO_INTERRUPT]))
            self._streak.add_round(seen)
            yield from self._streak.report_if_loop(self._rules)
        elif self._streak and _shows_a_free_terminal(seen):
            yield Report(self._streak, "recovered")
            self._streak = None


def _shows_a_free_terminal(call: SeenCall) -> bool:
    return "shell" in call.traits and call.ending in ("finished", "timeout")
