"""How sure a case is. It is a rank and no probability. Only at "high" may the ladder refuse a call or end a turn."""

from collections.abc import Iterable
from typing import Literal, get_args

from loopwarden.engine import patterns, reasons
from loopwarden.engine.detectors.streak import Streak
from loopwarden.engine.rules import Rules

Confidence = Literal["low", "medium", "high"]

_RANKS: tuple[Confidence, ...] = get_args(Confidence)

# How far above the threshold a score has to be for high confidence.
_MARGIN_OF_A_PLAIN_LOOP = 2
_MARGIN_OF_ANY_OTHER = 4

# These say only that a time round was none, and nothing against the others.
_HARMLESS = (reasons.SAME_BATCH, reasons.SENT_TOGETHER, reasons.OTHER_LINES)
# An agent that has often had one of these may be doing just what it should, however long it goes on.
_ROUTINES = (reasons.WAITING, reasons.OTHER_WORK_DONE, reasons.PROBING)
_OFTEN = 3


def strongest(streaks: Iterable[Streak], rules: Rules) -> Streak:
    """A case is as sure as this one of its streaks. Another detector's doubts say nothing against it."""

    def strength(streak: Streak) -> tuple[int, float, bool]:
        return _RANKS.index(confidence_in(streak, rules)), _margin(streak, rules), not _is_contested(streak)

    return max(streaks, key=strength)


def confidence_in(streak: Streak, rules: Rules) -> Confidence:
    margin = _margin(streak, rules)
    if _is_sure(streak, margin):
        return "high"
    if margin <= 0 and _is_contested(streak):
        return "low"
    return "medium"


def _is_sure(streak: Streak, margin: float) -> bool:
    may_be_routine = any(streak.excuses[excuse] >= _OFTEN for excuse in _ROUTINES)
    if may_be_routine or reasons.ONLY_A_SYMPTOM in streak.doubts:
        return False
    return margin >= (_MARGIN_OF_A_PLAIN_LOOP if _is_plain(streak) else _MARGIN_OF_ANY_OTHER)


def _is_plain(streak: Streak) -> bool:
    """Different commands that meet one error may be meant to, as when they try out a permission."""
    if streak.pattern == patterns.SAME_ERROR:
        return False
    return all(reason in _HARMLESS for reason in streak.reasons if reason.counts_against)


def _margin(streak: Streak, rules: Rules) -> float:
    return streak.score(rules) - rules.threshold_for(streak.kind)


def _is_contested(streak: Streak) -> bool:
    return any(reason.counts_against for reason in streak.reasons)
