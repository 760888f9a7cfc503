"""What a streak shows of itself: its title, its calls and its quotations, which have to agree with each other."""

from msgspec import Struct

from loopwarden.engine import silencing
from loopwarden.engine.detectors.streak import Streak
from loopwarden.engine.failures.noise import without_placeholders
from loopwarden.engine.observations import SeenCall
from loopwarden.engine.patterns import NO_OP, STEP_SEPARATOR

_MAX_STEPS = 6
_NO_WORDS = "(its words are not kept)"


class Evidence(Struct, frozen=True):
    command: str
    excerpt: str  # the cause as it was printed, or a remark in brackets
    edited: tuple[str, ...]  # activity between the rounds, not the cause
    folder: str | None
    rounds: int
    attempts: int
    # The defaults are for snapshots that the first release stored.
    where: str = ""  # the cause's file, line and test, as far as the excerpt does not give them
    tried: tuple[str, ...] = ()  # the latest attempts
    keys: tuple[str, ...] = ()  # by which its failure is known again; the first is the latest round's


def summary_of(streak: Streak) -> str:
    rounds = _rounds_of(streak)
    fixes = "1 fix" if streak.attempts == 1 else f"{streak.attempts} fixes"
    summary = streak.pattern.summary.format(rounds=rounds, fixes=fixes)
    if streak.latest_rounds and streak.call_count > rounds:
        return f"{summary}, among {streak.call_count} calls that brought nothing new"
    return summary


def _rounds_of(streak: Streak) -> int:
    """Where one call goes round, or none does anything, each call that is listed is a round."""
    has_only_rounds = len(streak.call_keys) == 1 or streak.pattern == NO_OP
    return streak.call_count if has_only_rounds else streak.rounds


def evidence_of(streak: Streak, edited: tuple[str, ...]) -> Evidence:
    latest = streak.latest_rounds[-1] if streak.latest_rounds else None
    return Evidence(
        command=_command_of(streak),
        excerpt=result_shown_by(streak),
        edited=edited,
        folder=streak.folder,
        rounds=_rounds_of(streak),
        attempts=streak.attempts,
        where=latest.shown.where if latest and not _shows_symptom(streak) else "",
        tried=streak.explanation.tried,
        keys=keys_of(streak),
    )


def result_shown_by(streak: Streak) -> str:
    if not streak.latest_rounds:
        return streak.words or _NO_WORDS
    if streak.symptom and _shows_symptom(streak):
        return without_placeholders(streak.symptom.line)
    return result_of(streak.latest_rounds[-1])


def result_of(call: SeenCall) -> str:
    return call.shown.result or without_placeholders(call.excerpt)


def keys_of(streak: Streak) -> tuple[str, ...]:
    latest_first = streak.latest_rounds[::-1]
    keys = [silencing.key_of_symptom(streak.symptom)] if streak.symptom else []
    if not _shows_symptom(streak):
        keys += map(silencing.key_of, latest_first)
        keys += [call.shown.cause_key for call in latest_first if call.shown.cause_key]
    return tuple(dict.fromkeys(keys))


def _shows_symptom(streak: Streak) -> bool:
    """Of a call that failed, the cause says more than the symptom by which it was compared."""
    if streak.symptom is None:
        return False
    latest = streak.latest_rounds[-1]
    return not latest.fingerprint and latest.shown.result != streak.symptom.line


def _command_of(streak: Streak) -> str:
    if streak.pattern.has_steps:
        return STEP_SEPARATOR.join(list(streak.steps)[:_MAX_STEPS])
    if not streak.latest_rounds:
        return ""
    latest = streak.latest_rounds[-1]
    return latest.shown.command or latest.label
