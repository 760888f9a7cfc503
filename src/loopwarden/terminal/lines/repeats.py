"""Loops in plain output, for programs of which only the printed lines are known.

A round is the stretch between two sightings of one line. Rounds count only while they deal with the same subjects.
"""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from loopwarden.bounded import BoundedDict
from loopwarden.redact import excerpt
from loopwarden.regexes import regex
from loopwarden.terminal.lines.kinds import Kind, kind_of
from loopwarden.terminal.lines.runs import RepeatedRuns
from loopwarden.terminal.lines.subjects import clues_in, has_succeeded, is_one_report, subjects_of

_LOOK_BACK = 1000  # lines
_WINDOWS_IN_A_RUN = 10  # a failed run that comes back whole may be this much longer than the window

# Far less than a fingerprint drops, since this runs on every line. Each choice starts with a digit, for speed.
_VARYING = regex(
    r"\d(?:\d{3}[-/]\d\d[-/]\d\d[T ]?|\d?:\d\d:\d\d(?:[.,]\d{1,9})?(?:Z|[+-]\d\d:?\d\d)?|\d{9,18}(?:\.\d{1,9})?"
    r"|\d{0,6}(?:\.\d{1,9})? ?m?s\b|x[0-9a-f]{6,16}|(?:(?<=ttempt \d)|(?<=etry \d))\d{0,5}(?: ?(?:/|of) ?\d{1,6})?)",
    re.ASCII,
)


class Repeat(NamedTuple):
    line: str
    times: int
    new_episode: bool


class _Sighting(NamedTuple):
    """When a line was seen, by the lines so far."""

    distinct: int
    total: int


@dataclass(slots=True)
class _Line:
    sightings: list[_Sighting]
    kind: Kind | None = None
    subjects: frozenset[str] | None = None  # of its latest round
    times: int = 0  # once it is part of an episode


class RepeatedLines:
    """Most lines never come back, so what a line says is looked at only once it has."""

    def __init__(self, threshold: int, window: int) -> None:
        self._threshold, self._window = threshold, window
        self._lines: BoundedDict[str, _Line] = BoundedDict(window)
        self._recent: deque[str] = deque(maxlen=_LOOK_BACK)
        self._runs = RepeatedRuns(self._recent, threshold, min(window * _WINDOWS_IN_A_RUN, _LOOK_BACK // 2))
        self._distinct = self._total = 0
        self._episode_at = -1  # the latest line that was part of one

    def see(self, lines: Iterable[str]) -> Iterator[Repeat]:
        for text in lines:
            key = _VARYING.sub("∅", text)
            self._total += 1
            self._recent.append(key)
            ends_of_runs = self._runs.see(key, self._total)
            if repeat := self._see_line(key, text):
                yield repeat
            elif len(ends_of_runs) == self._threshold:
                yield self._repeat(text, self._threshold, since=ends_of_runs[0])

    def forget(self) -> None:
        """The program is about to print its history again. An episode goes on."""
        for key, line in list(self._lines.items()):
            if not line.times:
                del self._lines[key]
        self._runs.forget()

    def _see_line(self, key: str, text: str) -> Repeat | None:
        line = self._lines.get(key)
        if line is None:
            self._distinct += 1
            self._lines[key] = _Line([_Sighting(self._distinct, self._total)])
            return None
        self._lines.move_to_end(key)
        return self._see_again(key, text, line)

    def _see_again(self, key: str, text: str, line: _Line) -> Repeat | None:
        if line.times:
            line.times += 1
            self._episode_at = self._total
            return Repeat(text, line.times, new_episode=False)
        if line.kind is None:
            line.kind = kind_of(key)
        if line.kind == "furniture":
            return None
        self._count(line)
        if len(line.sightings) < self._threshold or self._is_excused(line):
            return None
        line.times = len(line.sightings)
        return self._repeat(text, line.times, since=line.sightings[0].total)

    def _repeat(self, text: str, times: int, since: int) -> Repeat:
        new_episode = since > self._episode_at
        self._episode_at = self._total
        return Repeat(excerpt(text), times, new_episode)

    def _count(self, line: _Line) -> None:
        """Add this sighting, and drop those that progress has made irrelevant."""
        length = self._total - line.sightings[-1].total
        latest_round = [clues_in(key) for key in self._looking_back(0, length)]
        subjects = subjects_of(latest_round)
        if has_succeeded(latest_round) or self._has_news_for(line, length):
            line.sightings.clear()
        elif subjects != line.subjects:
            del line.sightings[:-1]
        line.subjects = subjects
        line.sightings = [seen for seen in line.sightings if self._distinct - seen.distinct < self._window]
        line.sightings.append(_Sighting(self._distinct, self._total))

    def _has_news_for(self, line: _Line, length: int) -> bool:
        """Whether the latest round's new lines excuse this one. The less a line says, the less that takes."""
        if len(line.sightings) == 1:  # all is new in a loop's first round too, so it counts if the next one repeats it
            return False
        if line.kind == "remark":
            return self._distinct > line.sightings[-1].distinct
        if line.kind == "stage":
            news = set(self._looking_back(0, length)).difference(self._looking_back(length, 2 * length))
            return any(not clues_in(key).is_narration for key in news)
        return False

    def _is_excused(self, line: _Line) -> bool:
        """The last checks before an alarm, which look further back than the latest round."""
        length = self._total - line.sightings[0].total
        if is_one_report(map(clues_in, reversed(self._recent)), length):
            return True
        if len(line.sightings) > 2 or not line.subjects:
            return False
        # At a threshold of 2 there is no second round to compare with, only the lines before the first.
        return not line.subjects <= subjects_of(map(clues_in, self._looking_back(length, 2 * length)))

    def _looking_back(self, start: int, stop: int) -> Iterator[str]:
        """Recent lines, the latest first. The current one is number 0."""
        return islice(reversed(self._recent), start, stop)
