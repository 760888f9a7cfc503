"""`repeat` and `cycle`: calls that tell the agent nothing that it did not know."""

import posixpath
from array import array
from collections import Counter, deque
from collections.abc import Container, Iterator
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple
from zlib import crc32

from loopwarden.engine.detectors.streak import PATIENCE, Circumstances, Pattern, Report, Streak
from loopwarden.engine.observations import Observation, SeenCall
from loopwarden.engine.rules import Kind, Rules

_MAX_CALLS = 200
_MAX_LINES = 8000
_CHECKSUM_BYTES = array("I").itemsize
_WINDOW = 12  # calls looked back over
_FRESH_TO_RECOVER = 4  # calls in a row that bring something new


@dataclass(slots=True)
class _Known:
    """A call and the result that it last gave."""

    first: SeenCall
    step: int
    batch: str | None
    times: int = 1
    excused: int = 0


class _Turn(NamedTuple):
    call: SeenCall
    times: int  # how often the agent has now had this result; 1 is news
    first: SeenCall


class Stale:
    def __init__(self, rules: Rules, circumstances: Circumstances) -> None:
        self._rules = rules
        self._now = circumstances
        self._known: dict[str, _Known] = {}
        self._lines: Counter[int] = Counter()
        self._recent: deque[_Turn] = deque(maxlen=_WINDOW)
        self._streak: Streak | None = None
        self._moved_at = -1  # when a known call last gave another result
        self._acted_at = -1  # when a tool of unknown effect was last used in a new way

    def forget(self, ended: Container[Streak]) -> None:
        if self._streak is None or self._streak in ended:  # their calls would count towards the next cycle
            self._streak = None
            self._start_afresh()

    def see(self, seen: Observation) -> Iterator[Report]:
        if self._now.new_turn:
            self._start_afresh()
            if self._streak:
                yield Report(self._streak, "unknown")
                self._streak = None
        if not isinstance(seen, SeenCall) or seen.ending in ("running", "cancelled"):
            return
        if seen.role == "wait" or "allowed" in seen.traits:
            return
        turn = self._turn(seen)
        if turn is None:
            return
        changed_something = bool(seen.edited) and turn.times == 1
        if changed_something:
            self._start_afresh(keep=_key(seen))
        self._recent.append(turn)
        latest = list(self._recent)[-_FRESH_TO_RECOVER:]
        if self._streak and (changed_something or all(turn.times == 1 for turn in latest)):
            yield Report(self._streak, "recovered")
            self._streak = None
        elif turn.times > 1:
            yield from self._judge(turn)

    def _start_afresh(self, keep: str | None = None) -> None:
        self._known = {call: known for call, known in self._known.items() if call == keep}
        self._lines.clear()
        self._recent.clear()

    def _turn(self, call: SeenCall) -> _Turn | None:
        """None for a repeat that has a good reason."""
        key = _key(call)
        known = self._known.pop(key, None)
        if (
            known
            and (known.first.result_key == call.result_key or call.role == "nothing")
            and "opaque" not in call.traits
        ):
            counts = self._counts(known, call)
            known.times += counts
            known.step, known.batch = self._now.steps, call.batch
            self._known[key] = known
            return _Turn(call, max(known.times, self._times_read(call)), known.first) if counts else None
        self._known[key] = _Known(call, self._now.steps, call.batch)
        if len(self._known) > _MAX_CALLS:
            del self._known[next(iter(self._known))]
        # The same call with another result is following something that moves.
        if call.outcome != "failed":
            self._moved_at = self._now.steps if known else self._moved_at
            self._acted_at = self._now.steps if call.role == "other" else self._acted_at
        times = self._times_read(call)
        if times > 1 and call.role == "search":  # which lines match is news of a kind
            return None
        return _Turn(call, 1 if known or self._now.slept_at >= self._now.steps - 1 else times, call)

    def _counts(self, known: _Known, call: SeenCall) -> bool:
        if call.batch is not None and call.batch == known.batch:
            return False
        if call.role == "other" and max(self._moved_at, self._acted_at) > known.step:
            return False  # scroll and read, navigate and check: the constant step serves the one that brings news
        waiting = self._now.is_waiting(call, known.step) and known.excused < PATIENCE
        if waiting or self._now.excuses(known.step, known.excused):
            known.excused += 1
            return False
        return True

    def _times_read(self, call: SeenCall) -> int:
        """How often the agent has now seen nearly all of these lines."""
        file = call.path and posixpath.normpath(posixpath.join(call.folder or "", call.path))
        if len(call.lines) < 3 * _CHECKSUM_BYTES or not file:
            return 1
        salt = crc32(file.encode("utf-8", "replace"))
        lines = [salt << 32 | line for line in array("I", call.lines)]
        if len(self._lines) > _MAX_LINES:
            self._lines.clear()
        self._lines.update(lines)
        counts = sorted(map(self._lines.__getitem__, lines))
        has_news = counts[len(counts) // 10] == 1 or counts[min(1, len(counts) // 5)] == 1
        return 1 if has_news else counts[len(counts) // 4]

    def _judge(self, turn: _Turn) -> Iterator[Report]:
        if self._streak:
            self._streak.add(turn.call, new_round=turn.times > self._streak.rounds)
            yield Report(self._streak)
            return
        stale = self._stretch()
        kind, pattern = _name(stale)
        if not self._enough(kind, pattern, stale):
            stale = self._same_look(turn)
            kind, pattern = "repeat", "repeat"
            if not self._rules.reached(kind, len(stale) + 1, extra="silent" not in turn.call.traits):
                return
        self._streak = Streak(kind, pattern)
        for call in sorted(
            {call.number: call for turn in stale for call in (turn.first, turn.call)}.values(), key=_number
        ):
            self._streak.add(call)
        self._streak.rounds = turn.times
        if kind == "cycle":
            self._streak.command = " → ".join(dict.fromkeys(turn.call.label for turn in stale))
        yield Report(self._streak)

    def _stretch(self) -> list[_Turn]:
        """The stale calls among the latest, back to where news outweighs them."""
        stale: list[_Turn] = []
        fresh = 0
        for turn in reversed(self._recent):
            if turn.times > 1:
                stale.insert(0, turn)
            elif (fresh := fresh + 1) > len(stale):
                break
        return stale

    def _same_look(self, latest: _Turn) -> list[_Turn]:
        """The repeats of this look since the agent last did anything but look, or start one program again."""
        jobs = {turn.call.action_key for turn in self._recent if "starts_job" in turn.call.traits}
        looks = takewhile(
            lambda turn: turn.call.role in ("read", "search") or turn.call.action_key in jobs, reversed(self._recent)
        )
        return [turn for turn in looks if turn.first is latest.first and turn.call is not turn.first][::-1]

    def _enough(self, kind: Kind, pattern: Pattern, stale: list[_Turn]) -> bool:
        times = stale[-1].times
        if all(turn.call.outcome == "failed" for turn in stale):
            return False  # another detector knows these better
        if not self._rules.reached(kind, times):
            return False
        unbroken = all(turn.times > 1 for turn in list(self._recent)[1 - times :])
        if pattern in ("repeat", "dead-poll") and unbroken:
            return True
        if pattern == "reread" and not any(turn.first is not turn.call for turn in stale):
            stale = [turn for turn in stale if turn.call.path == stale[-1].call.path]
        late = sum(self._rules.reached(kind, turn.times) for turn in stale)
        return late >= 2 and len(stale) >= (3 if kind == "repeat" and pattern != "reread" else 4)


def _key(call: SeenCall) -> str:
    """All no-ops are one call, and so are searches that find nothing under whichever options."""
    if call.role == "nothing":
        return "nothing"
    if call.search_key and "silent" in call.traits:
        return call.search_key
    return call.call_key + "".join(change.after for change in call.changes)


def _number(call: SeenCall) -> int:
    return call.number


def _name(stale: list[_Turn]) -> tuple[Kind, Pattern]:
    calls = [turn.call for turn in stale]
    if all(call.role == "nothing" for call in calls):
        return "repeat", "no-op"
    if len(set(map(_key, calls))) == 1:
        return "repeat", "dead-poll" if "job_over" in calls[-1].traits else "repeat"
    if all(call.lines for call in calls) and len({call.path for call in calls}) == 1:
        return "repeat", "reread"
    return "cycle", "cycle"
