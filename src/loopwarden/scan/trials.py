"""A trial of Harbor holds one run up to three times: as a trajectory, as the agent's output, and as its transcript."""

import os
from collections.abc import MutableMapping
from pathlib import PurePath
from typing import NamedTuple

from loopwarden.bounded import BoundedDict
from loopwarden.decoding.packing import unpacked_name
from loopwarden.regexes import regex
from loopwarden.scan.results import Run

_IN_A_TRIAL = regex(
    r"(?P<folder>.*/agent)/"
    r"(?:(?P<trajectory>trajectory\.json)|(?P<output>[^/]+\.txt)"
    r"|(?P<export>[^/]+\.trajectory\.jsonl?)|(?P<transcript>sessions/.+))"
)


class Place(NamedTuple):
    folder: str
    kind: str  # which of the records it is


class _Record(NamedTuple):
    kind: str
    path: str
    commands: frozenset[int]


def trial_of(run: Run) -> Place | None:
    path = PurePath(os.path.abspath(run.path)).as_posix()  # noqa: PTH100 - links are to stay as they are
    found = _IN_A_TRIAL.fullmatch(unpacked_name(path))
    if found is None:
        return None
    return Place(found["folder"], kind=str(found.lastgroup))


class Trials:
    """The formats differ in ids, times and even in what counts as a call, so only the commands are compared."""

    def __init__(self, limit: int | None) -> None:
        self._records: MutableMapping[str, list[_Record]] = BoundedDict(limit) if limit else {}

    def other_record_of(self, run: Run) -> str | None:
        """The path of an earlier one. Without one, this run is remembered."""
        place = trial_of(run)
        if place is None or not run.trace:
            return None
        this = _Record(place.kind, run.path, frozenset(run.trace.commands))
        earlier = self._records.setdefault(place.folder, [])
        for other in earlier:
            if other.kind != this.kind and _are_mostly_alike(other.commands, this.commands):
                return other.path
        earlier.append(this)
        return None


def _are_mostly_alike(one: frozenset[int], other: frozenset[int]) -> bool:
    if not (one and other):
        return one == other
    return 2 * len(one & other) >= min(len(one), len(other))
