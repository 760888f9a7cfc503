"""One call with its output and its diff, as `show` has it. It is read when it is asked for, and not kept."""

from msgspec import Struct
from msgspec.structs import replace

from loopwarden.dashboard.joined_calls import JoinedCalls
from loopwarden.dashboard.pairs import Pair
from loopwarden.decoding.source import UnreadableError
from loopwarden.engine.cases import Case
from loopwarden.scan.changes import Line
from loopwarden.scan.rounds import Did, Round, Said, call_in


class OpenedCall(Struct, omit_defaults=True):
    missing: str = ""  # why there is nothing to show
    said: list[Said] = []  # just before it
    command: list[str] = []
    diff: list[Line] = []
    output: list[str] = []
    compared_with: str | None = None  # an earlier round of its loop
    changes: list[Line] = []
    is_identical: bool = False
    miss: str = ""  # why an edit did not find its text
    passage: tuple[str, ...] = ()


def opened_call(pair: Pair, calls: JoinedCalls, ref: str) -> OpenedCall:
    if pair.transcript is None:
        return OpenedCall("Only a transcript holds outputs and diffs, and none of this run was found.")
    refs = calls.refs_by_transcript_number()
    number = next((number for number, known in refs.items() if known == ref), 0)
    try:
        found = call_in(pair.transcript, pair.run.id, number, _case_with(number, pair, calls))
    except UnreadableError as error:
        return OpenedCall(f"The transcript cannot be read: {error}.")
    if found is None:
        return OpenedCall("The transcript does not hold this call, or not yet.")
    return _opened(found, refs)


def _case_with(number: int, pair: Pair, calls: JoinedCalls) -> Case | None:
    cases = [*(_renumbered(case, calls.numbers_in_transcript) for case in pair.run.cases), *pair.transcript_only_cases]
    return next((case for case in cases if number in case.all_calls and case.kind != "complaint"), None)


def _renumbered(case: Case, numbers: dict[int, int]) -> Case:
    def anew(calls: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(numbers[call] for call in calls if call in numbers)

    folded = tuple(replace(each, calls=anew(each.calls)) for each in case.folded)
    return replace(case, calls=anew(case.calls), folded=folded)


def _opened(found: Round, refs: dict[int, str]) -> OpenedCall:
    assert isinstance(found.act, Did)
    return OpenedCall(
        said=[item for item in found.lead_up[-1:] if isinstance(item, Said)],
        command=found.act.command,
        diff=found.act.diff,
        output=found.output,
        compared_with=refs.get(found.compared_with or 0),
        changes=found.changes,
        is_identical=found.is_identical,
        miss=found.miss.diagnosis.fact if found.miss else "",
        passage=found.miss.passage if found.miss else (),
    )
