"""Which of a transcript's cases is which live one. The hooks may have missed calls, and then number all otherwise."""

from collections import defaultdict
from operator import attrgetter

from loopwarden.engine.cases import Case
from loopwarden.scan.results import Run, ScannedCase
from loopwarden.views.snapshot import LiveRun


def twins_of(live: LiveRun, recorded: Run, agent: str | None = None) -> dict[int, ScannedCase]:
    """By the live case's id, for all agents or one. The likeliest pairs are made first, and no case is in two."""
    missed_calls = max(recorded.calls - live.calls, 0)

    def likelihood(pair: tuple[Case, ScannedCase]) -> tuple[bool, bool, bool, int]:
        case, other = pair
        distance = abs(other.opened_at - missed_calls - case.opened_at)
        return _was_within(live, other), case.agent == other.agent, _share_a_failure(case, other), -distance

    cases = [case for case in live.cases if agent in (None, case.agent)]
    pairs = [(case, other) for case in cases for other in recorded.cases if _may_be_one(case, other)]
    twins: dict[int, ScannedCase] = {}
    for case, other in sorted(pairs, key=likelihood, reverse=True):
        if case.id not in twins and other not in twins.values():
            twins[case.id] = other
    return _uncrossed(cases, twins)


def _may_be_one(case: Case, other: Case) -> bool:
    if case.runs or other.runs:  # a run has at most one case of restarts
        return bool(case.runs and other.runs)
    is_of_a_kind = case.kind == other.kind or not set(case.all_calls).isdisjoint(other.all_calls)
    return is_of_a_kind and (_share_a_failure(case, other) or case.evidence.command == other.evidence.command)


def _was_within(live: LiveRun, case: ScannedCase) -> bool:
    if case.started is None or case.ended is None:
        return False
    return case.ended >= live.started and case.started <= live.updated


def _share_a_failure(case: Case, other: Case) -> bool:
    return not set(case.evidence.keys).isdisjoint(other.evidence.keys)


def _uncrossed(cases: list[Case], twins: dict[int, ScannedCase]) -> dict[int, ScannedCase]:
    """Loops that look alike came in the same order in both records, wherever the missed calls lie."""
    alike: defaultdict[object, list[int]] = defaultdict(list)
    for case in cases:
        if case.id in twins:
            alike[case.agent, case.kind, case.evidence.command, case.evidence.keys[:1]].append(case.id)
    in_order: dict[int, ScannedCase] = {}
    for ids in alike.values():
        in_order.update(zip(ids, sorted((twins[id] for id in ids), key=attrgetter("opened_at")), strict=True))
    return in_order
