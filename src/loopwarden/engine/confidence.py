"""How sure a case is. It is a rank and no probability."""

from collections.abc import Iterable
from typing import Literal

from loopwarden.engine.detectors.streak import Streak
from loopwarden.engine.rules import Rules

Confidence = Literal["low", "medium", "high"]

_CLEAR_MARGIN = 2


def strongest(streaks: Iterable[Streak], rules: Rules) -> Streak:
    """A case is as sure as this one of its streaks. Another detector's doubts say nothing against it."""
    return max(streaks, key=lambda streak: (_margin(streak, rules), not _is_contested(streak)))


def confidence_in(streak: Streak, rules: Rules) -> Confidence:
    margin = _margin(streak, rules)
    if margin >= _CLEAR_MARGIN:
        return "high"
    if margin <= 0 and _is_contested(streak):
        return "low"
    return "medium"


def _margin(streak: Streak, rules: Rules) -> float:
    return streak.score(rules) - rules.threshold_for(streak.kind)


def _is_contested(streak: Streak) -> bool:
    return any(reason.counts_against for reason in streak.reasons)
