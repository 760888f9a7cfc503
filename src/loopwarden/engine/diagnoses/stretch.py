"""What the diagnoses see of a loop: its latest rounds and what the agent did around them; and what they say."""

from collections.abc import Sequence
from typing import NamedTuple

from loopwarden.engine.observations import Diagnosis, SeenCall
from loopwarden.engine.patterns import Pattern


class Explanation(NamedTuple):
    diagnosis: Diagnosis | None = None
    tried: tuple[str, ...] = ()
    next_step: str = ""  # where the pattern's own will not do


class Stretch(NamedTuple):
    pattern: Pattern
    rounds: Sequence[SeenCall]  # the latest few, and at least one
    acts: Sequence[SeenCall]  # the agent's latest calls but for looks, with the rounds and what came before them
    edited: Sequence[str]  # between all of its rounds
    is_whole: bool  # `acts` go back to the first of `rounds`, and the person has not spoken since

    @property
    def latest(self) -> SeenCall:
        return self.rounds[-1]

    @property
    def between(self) -> list[SeenCall]:
        return self.between_rounds(self.rounds[0], self.latest)

    def between_rounds(self, earlier: SeenCall, later: SeenCall) -> list[SeenCall]:
        """The acts between these two that are no rounds themselves."""
        rounds = {call.number for call in self.rounds}
        return [call for call in self.acts if earlier.number < call.number < later.number and call.number not in rounds]
