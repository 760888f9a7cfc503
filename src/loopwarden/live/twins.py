"""Which of a transcript's cases is which live one. The hooks may have missed calls, and then number all otherwise."""

from collections.abc import Sequence

from loopwarden.engine.cases import Case
from loopwarden.scan.results import ScannedCase
from loopwarden.views.snapshot import LiveRun


def twins_of(live: LiveRun, recorded: Sequence[ScannedCase], agent: str | None = None) -> dict[int, ScannedCase]:
    """By the live case's id, for all agents or one. The likeliest pairs are made first, and no case is in two."""
    cases = [case for case in live.cases if agent in (None, case.agent)]
    pairs = [(case, other) for case in cases for other in recorded if _may_be_one(case, other)]
    pairs.sort(key=lambda pair: _likelihood(pair[0], pair[1], live.started), reverse=True)
    twins: dict[int, ScannedCase] = {}
    taken: set[ScannedCase] = set()
    for case, other in pairs:
        if case.id not in twins and other not in taken:
            twins[case.id] = other
            taken.add(other)
    return twins


def _may_be_one(case: Case, other: Case) -> bool:
    if case.runs or other.runs:  # a run has at most one case of restarts
        return bool(case.runs and other.runs)
    is_of_a_kind = case.kind == other.kind or _shared_calls(case, other) > 0
    return is_of_a_kind and (_share_a_failure(case, other) or case.evidence.command == other.evidence.command)


def _likelihood(case: Case, other: ScannedCase, hooked_since: float) -> tuple[bool, bool, bool, int, int]:
    could_be_heard = other.ended is None or other.ended >= hooked_since
    return (
        could_be_heard,
        case.agent == other.agent,
        _share_a_failure(case, other),
        _shared_calls(case, other),
        -abs(case.opened_at - other.opened_at),
    )


def _share_a_failure(case: Case, other: Case) -> bool:
    return not set(case.evidence.keys).isdisjoint(other.evidence.keys)


def _shared_calls(case: Case, other: Case) -> int:
    return len(set(case.all_calls).intersection(other.all_calls))
