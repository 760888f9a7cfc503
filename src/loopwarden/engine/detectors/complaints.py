"""`complaint`: the person says, prompt after prompt, that it is still broken."""

from collections.abc import Container, Iterator

from loopwarden.engine import patterns
from loopwarden.engine.detectors.history import History
from loopwarden.engine.detectors.streak import Report, Streak
from loopwarden.engine.observations import Observation, SeenPrompt
from loopwarden.engine.rules import Rules

_PASTED_AGAIN = "(the same error, pasted again)"


class Complaints:
    def __init__(self, rules: Rules, history: History) -> None:
        self._rules = rules
        self._history = history
        self._streak: Streak | None = None
        self._complained_at = 0
        self._pasted_error: str | None = None  # in the person's previous prompt

    def forget(self, ended: Container[Streak]) -> None:
        if self._streak in ended:
            self._streak = None

    def see(self, seen: Observation) -> Iterator[Report]:
        if not isinstance(seen, SeenPrompt) or seen.automatic:
            return
        complaint = self._complaint_in(seen)
        self._pasted_error = seen.error_key
        if complaint:
            yield from self._go_round(complaint)
        elif self._streak:
            yield Report(self._streak, "unknown")
            self._streak = None

    def _complaint_in(self, prompt: SeenPrompt) -> str | None:
        if prompt.complaint:
            return prompt.complaint
        if prompt.error_key and prompt.error_key == self._pasted_error:
            return _PASTED_AGAIN
        return None

    def _go_round(self, complaint: str) -> Iterator[Report]:
        if self._streak is None:
            self._streak = Streak(patterns.COMPLAINT)
        else:
            self._streak.add_edits(self._history.edited_since(self._complained_at))
        self._complained_at = self._history.step
        self._streak.add_spoken_round(complaint, self._history.latest_call)
        yield from self._streak.report_if_loop(self._rules)
