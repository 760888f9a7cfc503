"""Count each call once, however many files hold it: as a copy, in another format, or as a fork's past."""

import os
from collections import Counter
from collections.abc import Iterable, MutableMapping
from itertools import chain
from typing import NamedTuple

from msgspec.structs import replace

from loopwarden.bounded import BoundedDict
from loopwarden.decoding.marks import UNMARKED, mark_of
from loopwarden.decoding.packing import PACKED_ENDINGS
from loopwarden.engine.cases import pattern_of
from loopwarden.scan.forks import Past, without_past
from loopwarden.scan.results import Inherited, Run, ScannedCase
from loopwarden.scan.trace import Marks, Trace
from loopwarden.scan.trials import Trials, trial_of


def counted_once(runs: list[Run]) -> list[Run]:
    """The runs in their order, with copies and forks marked. A file that was read as a part of another is left out."""
    runs = _without_parts(runs)
    ends: dict[str | None, float] = {}
    for run in runs:
        ends[run.id] = max(ends.get(run.id, 0), run.ended or 0)

    def originals_first(index: int) -> tuple[float, ...]:
        """A fork ends later than its parent did. Of one run's records, the fullest is the original."""
        run = runs[index]
        is_fork = bool(run.trace and run.trace.is_fork)
        ended = ends[run.id] if run.id and not trial_of(run) else 0
        tokens = (run.spent and run.spent.tokens) or 0
        has_no_usage, is_undated, is_packed = not tokens, not run.ended, run.path.endswith(PACKED_ENDINGS)
        return is_fork, ended, has_no_usage, is_undated, -run.calls, -tokens, is_packed

    originals = Originals()
    marked = {index: originals.marked(runs[index]) for index in sorted(range(len(runs)), key=originals_first)}
    return [marked[index] for index in range(len(runs))]


def _without_parts(runs: list[Run]) -> list[Run]:
    """Of files that refer to each other in a circle, the first stays."""
    with_parts = [(run.path, run.trace.parts) for run in runs if run.trace and run.trace.parts]
    if not with_parts:
        return runs
    parts: set[str] = set()
    for path, its_parts in sorted(with_parts, key=lambda each: -len(each[1])):
        if os.path.realpath(path) not in parts:
            parts.update(os.path.realpath(os.path.join(os.path.dirname(path), part)) for part in its_parts)  # noqa: PTH118, PTH120
    return [run for run in runs if os.path.realpath(run.path) not in parts]


class _Original(NamedTuple):
    path: str
    id: str | None
    folder: str | None
    started: float | None
    ended: float | None
    is_fork: bool

    def may_share_with(self, other: "_Original") -> bool:
        """Ids can be alike by design, as a test's are, so the runs have to be akin in some other way too."""
        if self.is_fork or other.is_fork or self.id == other.id or not (self.id and other.id):
            return True
        if not (self.started and self.ended and other.started and other.ended):
            return self.folder == other.folder
        return self.folder == other.folder and self.started <= other.ended and other.started <= self.ended


class Originals:
    """Remembers the runs that it is shown. What a later one repeats of them is marked as counted already."""

    def __init__(self, limit: int | None = None) -> None:
        """With a limit, only so many calls, replies and runs are remembered."""
        self._by_mark: MutableMapping[int, _Original] = BoundedDict(limit) if limit else {}
        self._by_content: MutableMapping[str, _Original] = BoundedDict(limit) if limit else {}
        self._trials = Trials(limit)

    def marked(self, run: Run) -> Run:
        if not (trace := run.trace):
            return run
        this = _Original(run.path, run.id, run.folder, run.started, run.ended, trace.is_fork)
        if path := self._same_content(this, trace) or self._trials.other_record_of(run):
            return _as_copy(run, path)
        calls, replies = marks = trace.marks
        of_cases = [_marks_of(case, marks) for case in run.cases]
        call_owners, reply_owners = self._owners(calls, this), self._owners(replies, this)
        looped_before = [bool(self._owners(of_case, this)) for of_case in of_cases]
        source = _commonest([*call_owners.values(), *reply_owners.values()])
        has_no_own_call = len(call_owners) == len(calls)
        if source and has_no_own_call:
            is_same_run = bool(calls) and source.id == this.id
            if is_same_run or len(reply_owners) == len(replies):
                return _as_copy(run, source.path)
        self._remember(this, trace.content, chain(calls, replies, *of_cases))
        if source is None:
            return run
        past = Past({position + 1 for position in call_owners}, set(reply_owners), looped_before)
        return replace(without_past(run, trace, past), inherited=Inherited(source.path, source.id, len(past.calls)))

    def _same_content(self, this: _Original, trace: Trace) -> str | None:
        """A script that is run twice can leave two files alike, but hardly one of them packed."""
        original = self._by_content.get(trace.content or "")
        if original is None:
            return None
        is_packed_differently = original.path.endswith(PACKED_ENDINGS) != this.path.endswith(PACKED_ENDINGS)
        return original.path if trace.is_distinctive or is_packed_differently else None

    def _owners(self, marks: Iterable[int], this: _Original) -> dict[int, _Original]:
        """By the position of each mark that an earlier run has."""
        found = {position: self._by_mark[mark] for position, mark in enumerate(marks) if mark in self._by_mark}
        akin = {owner for owner in set(found.values()) if owner.may_share_with(this)}
        return {position: owner for position, owner in found.items() if owner in akin}

    def _remember(self, this: _Original, content: str | None, marks: Iterable[int]) -> None:
        if content:
            self._by_content.setdefault(content, this)
        for mark in marks:
            if mark != UNMARKED:
                self._by_mark.setdefault(mark, this)


def _marks_of(case: ScannedCase, of_run: Marks) -> list[int]:
    """Two cases that share a round are one loop. One that came before any call goes by the run's first reply."""
    is_spoken = pattern_of(case).quotes_speech  # its calls then only mark where the words stood
    marks = [of_run.calls[number - 1] for number in case.all_calls] or of_run.replies[:1]
    return [mark_of("case", is_spoken, mark) for mark in marks if mark != UNMARKED]


def _commonest(owners: list[_Original]) -> _Original | None:
    return next((owner for owner, _ in Counter(owners).most_common(1)), None)


def _as_copy(run: Run, path: str) -> Run:
    return replace(run, copy_of=path, cases=[replace(case, inherited=True) for case in run.cases])
