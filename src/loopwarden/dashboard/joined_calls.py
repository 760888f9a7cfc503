"""A run's calls from both of its records, each call once."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable
from operator import attrgetter

from msgspec import Struct
from msgspec.structs import replace

from loopwarden.dashboard.pairs import TRANSCRIPT_ONLY
from loopwarden.scan.results import Step
from loopwarden.units import MINUTE
from loopwarden.views.snapshot import LiveRun

_NO_RESULT = "(no hook brought its result)"
_CLOCKS_DIFFER_BY = 2 * MINUTE

Feature = Callable[[Step], object]

# What two records of one call have in common, the surest first. Some hosts give hooks no ids, or other ones.
_FEATURES: tuple[Feature, ...] = (
    lambda step: step.id,
    lambda step: step.label and (step.label, step.excerpt),
    lambda step: step.key,
    lambda step: step.label,
)


class TranscriptStep(Step, frozen=True, kw_only=True, omit_defaults=True):
    """A call that no hook heard of. Its number is the transcript's."""

    before: int  # the number of the next call that the hooks did hear of


class JoinedCalls(Struct, frozen=True):
    steps: list[Step]  # of the record that leads
    transcript_only: list[TranscriptStep]
    numbers_in_transcript: dict[int, int]  # by the number in the record that leads

    def refs_by_transcript_number(self) -> dict[int, str]:
        refs = {step.number: f"{TRANSCRIPT_ONLY}{step.number}" for step in self.transcript_only}
        return refs | {recorded: str(number) for number, recorded in self.numbers_in_transcript.items()}


def joined_calls(live: LiveRun | None, hooked: list[Step], recorded: list[Step]) -> JoinedCalls:
    if live is None:
        return JoinedCalls(list(map(_bare, recorded)), [], {step.number: step.number for step in recorded})
    if live.followed:
        hooked = _as_followed(recorded)[: live.calls]
    twins = _twins(hooked, recorded)
    counted = [step for step in hooked if step.number <= live.calls]  # `status` has a call once it has a result
    return JoinedCalls(
        steps=[_bare(step) if step.label else _completed(step, twins.get(step.number)) for step in counted],
        transcript_only=_unheard(recorded, twins),
        numbers_in_transcript={number: twin.number for number, twin in twins.items()},
    )


def _as_followed(recorded: list[Step]) -> list[Step]:
    """A follower stores no calls. It numbers those of the transcript as their results come."""
    is_dated = all(step.time for step in recorded)
    arrived = sorted(recorded, key=attrgetter("time")) if is_dated else recorded
    return [replace(step, number=number) for number, step in enumerate(arrived, 1)]


def _twins(hooked: list[Step], recorded: list[Step]) -> dict[int, Step]:
    """By the hooks' number."""
    twins: dict[int, Step] = {}
    recorded = _since_the_hooks(hooked, recorded)
    for feature in _FEATURES:
        taken = {twin.number for twin in twins.values()}
        others = _grouped([step for step in recorded if step.number not in taken], feature)
        for value, own in _grouped([step for step in hooked if step.number not in twins], feature).items():
            twins |= _in_order(own, others.get(value, []))
    return twins


def _since_the_hooks(hooked: list[Step], recorded: list[Step]) -> list[Step]:
    """An earlier call must not stand in for one that is not written yet. If all are earlier, the dates are no help."""
    earliest = min((step.time for step in hooked if step.time), default=0) - _CLOCKS_DIFFER_BY
    return [step for step in recorded if (step.time or earliest) >= earliest] or recorded


def _grouped(steps: list[Step], feature: Feature) -> dict[object, list[Step]]:
    groups = defaultdict(list)
    for step in steps:
        if value := feature(step):
            groups[value].append(step)
    return groups


def _in_order(hooked: list[Step], recorded: list[Step]) -> dict[int, Step]:
    """Calls that look alike keep their order. Of the record that has more, the nearest in time are taken."""
    pairs = zip(_nearest(hooked, recorded), _nearest(recorded, hooked), strict=True)
    return {step.number: twin for step, twin in pairs}


def _nearest(steps: list[Step], others: list[Step]) -> list[Step]:
    """As many of the steps as there are others. Without times they are the last, as in a run resumed with hooks."""
    times = sorted(other.time for other in others if other.time)

    def distance(step: Step) -> float:
        if not (step.time and times):
            return 0
        after = bisect_left(times, step.time)
        return min(abs(time - step.time) for time in times[max(after - 1, 0) : after + 1])

    nearest_first = sorted(steps, key=lambda step: (distance(step), -step.number))
    return sorted(nearest_first[: len(others)], key=attrgetter("number"))


def _unheard(recorded: list[Step], twins: dict[int, Step]) -> list[TranscriptStep]:
    hooks_numbers = {twin.number: number for number, twin in twins.items()}
    unheard = []
    before = max(twins, default=0) + 1  # a transcript can be behind the hooks, or from before them
    for step in reversed(recorded):
        if step.number in hooks_numbers:
            before = hooks_numbers[step.number]
        else:
            unheard.append(TranscriptStep(step.number, step.agent, step.label, step.excerpt, step.mark, before=before))
    return unheard[::-1]


def _completed(step: Step, twin: Step | None) -> Step:
    """The hooks heard only that the call began."""
    if twin is None:
        return Step(step.number, step.agent, "A call", _NO_RESULT, step.mark)
    return Step(step.number, step.agent, twin.label, twin.excerpt, twin.mark)


def _bare(step: Step) -> Step:
    """Ids and checksums have done their work, and stay out of a page that may be passed on."""
    return Step(step.number, step.agent, step.label, step.excerpt, step.mark)
