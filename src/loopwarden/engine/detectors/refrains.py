"""`monologue` between calls: the agent announces the same thing before each small look, and never finds it."""

import re
from array import array
from collections.abc import Container, Iterator
from typing import NamedTuple

from loopwarden.engine import patterns, reasons
from loopwarden.engine.detectors.history import History
from loopwarden.engine.detectors.streak import Report, Status, Streak
from loopwarden.engine.observations import Observation, SeenCall, SeenMessage
from loopwarden.engine.rules import Rules
from loopwarden.regexes import regex

_ROUNDS_TO_SUSPECT = 4
_PAGE = 40  # lines; an agent that takes so many at a time is reading the file
# With such a word the same sentence announces another step each time.
_GOES_ON = regex(r"\b(?:next|continu\w+|more|rest|remaining|further|keep|page|chunk)\b|继续|続|다음", re.IGNORECASE)


class _Announced(NamedTuple):
    words: SeenMessage
    call: SeenCall
    latest_call: int


class Refrains:
    """Each look shows other lines, so `RepeatedProse` takes it for work."""

    def __init__(self, rules: Rules, history: History) -> None:
        self._rules = rules
        self._history = history
        self._streak: Streak | None = None
        self._first: _Announced | None = None  # it is judged only if a second follows, which is rare
        self._words: str | None = None  # the digest of the latest message
        self._announcement: SeenMessage | None = None  # until a call follows it
        self._path: str | None = None

    def forget(self, ended: Container[Streak]) -> None:
        if self._streak in ended:
            self._streak = None

    def see(self, seen: Observation) -> Iterator[Report]:
        if self._history.is_new_turn:
            yield from self._close("unknown")
        if isinstance(seen, SeenMessage):
            if seen.digest != self._words:
                yield from self._close("recovered")
            self._words = seen.digest
            self._announcement = seen if seen.digest else None
        elif isinstance(seen, SeenCall):
            yield from self._see_call(seen)

    def _see_call(self, call: SeenCall) -> Iterator[Report]:
        announcement, self._announcement = self._announcement, None
        if not (announcement or self._streak or self._first):
            return
        stays_in_the_file = call.path is not None and call.path == self._path
        gains_little = stays_in_the_file or "silent" in call.traits
        self._path = call.path
        if (self._streak or self._first) and not (gains_little and _is_small_look(call)):
            yield from self._close("recovered")
        if announcement:
            yield from self._see_announced(_Announced(announcement, call, self._history.latest_call))

    def _see_announced(self, announced: _Announced) -> Iterator[Report]:
        if not (self._streak or self._first):
            self._first = announced
            return
        first, self._first = self._first, None
        if first:
            yield from self._go_round(first)
        yield from self._go_round(announced)

    def _go_round(self, announced: _Announced) -> Iterator[Report]:
        if not _is_small_look(announced.call) or _GOES_ON.search(announced.words.excerpt):
            return
        if self._streak is None:
            self._streak = Streak(patterns.REFRAIN)
            self._streak.doubts[reasons.MAY_BE_PAGING] = 1
        self._streak.add_spoken_round(announced.words.excerpt, announced.latest_call)
        yield from self._streak.report_if_loop(self._rules)
        if self._streak.rounds >= _ROUNDS_TO_SUSPECT:
            yield from self._streak.report_suspicion(self._rules)

    def _close(self, status: Status) -> Iterator[Report]:
        if self._streak:
            yield Report(self._streak, status)
        self._streak = self._first = None


def _is_small_look(call: SeenCall) -> bool:
    if call.role not in ("read", "search") or len(array("I", call.lines)) >= _PAGE:
        return False
    return call.traits.isdisjoint(("allowed", "sleeps", "pending"))
