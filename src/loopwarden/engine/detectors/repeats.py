"""`repeat`, `reread`, `no-op`, `dead-poll` and `cycle`: calls that tell the agent nothing that it did not know."""

from collections import deque
from collections.abc import Container, Iterator

from loopwarden.digests import digest
from loopwarden.engine import patterns, reasons
from loopwarden.engine.detectors.history import History
from loopwarden.engine.detectors.known_results import KnownResults, Sighting, repeat_key
from loopwarden.engine.detectors.streak import Report, Streak
from loopwarden.engine.observations import Observation, SeenCall
from loopwarden.engine.patterns import STEP_SEPARATOR, Pattern
from loopwarden.engine.rules import Rules

_NOTHING_REMOVED = digest()
_WINDOW = 12  # calls looked back over
_NEWS_TO_RECOVER = 4  # calls in a row

# Where news stands between the repeats, a case needs so many of them.
_REPEATS_OF_ONE_CALL = 3
_REPEATS_OF_SEVERAL_CALLS = 4
_REPEATS_AT_THE_THRESHOLD = 2


class Repeats:
    def __init__(self, rules: Rules, history: History) -> None:
        self._rules = rules
        self._history = history
        self._known = KnownResults(rules, history)
        self._recent: deque[Sighting] = deque(maxlen=_WINDOW)
        self._streak: Streak | None = None

    def forget(self, ended: Container[Streak]) -> None:
        # Without a streak of ours, another detector's calls would count towards the next cycle.
        if self._streak is None or self._streak in ended:
            self._start_afresh()

    def see(self, seen: Observation) -> Iterator[Report]:
        if self._history.is_new_turn:
            if self._streak:
                yield Report(self._streak, "unknown")
            self._start_afresh()
        if not isinstance(seen, SeenCall) or not _can_bring_news(seen):
            return
        sighting = self._known.see(seen)
        if sighting is None:
            return
        if sighting.is_news:
            yield from self._see_news(sighting)
        else:
            yield from self._see_repeat(sighting)

    def _start_afresh(self) -> None:
        self._streak = None
        self._known.clear()
        self._recent.clear()

    def _see_news(self, news: Sighting) -> Iterator[Report]:
        if news.call.edited or news.call.rewrites:  # any result may be another now
            self._known.clear_all_but(news.call)
            self._recent.clear()
        self._recent.append(news)
        if self._streak and all(sighting.is_news for sighting in self._latest(_NEWS_TO_RECOVER)):
            yield Report(self._streak, "recovered")
            self._streak = None

    def _see_repeat(self, repeat: Sighting) -> Iterator[Report]:
        self._recent.append(repeat)
        if self._streak is None:
            self._streak = self._loop_of_repeats(repeat) or self._loop_of_one_look(repeat)
        elif repeat.times > self._streak.rounds:
            self._streak.add_round(repeat.call)
        else:
            self._streak.add_call(repeat.call)  # another step of the same round
        if self._streak:
            yield Report(self._streak)

    def _loop_of_repeats(self, latest: Sighting) -> Streak | None:
        repeats = self._latest_repeats()
        if all(repeat.call.outcome == "failed" for repeat in repeats):
            return None  # `Failures` knows these better
        streak = Streak(_pattern_of(repeats), rounds=latest.times)
        if self._are_amid_news(repeats, streak.pattern):
            streak.doubts[reasons.AMID_NEWS] = 1
        if not streak.is_loop(self._rules):
            return None
        _fill(streak, repeats, latest)
        return streak

    def _loop_of_one_look(self, latest: Sighting) -> Streak | None:
        """One look, again and again among other looks or between restarts of one program."""
        repeats = [look for look in self._latest_looks() if look.first is latest.first and look.repeats_a_call]
        streak = Streak(patterns.REPEAT, rounds=len(repeats) + 1)
        if "silent" not in latest.call.traits:
            streak.doubts[reasons.MAY_BE_REFERENCE] = 1
        if not streak.is_loop(self._rules):
            return None
        _fill(streak, repeats, latest)
        return streak

    def _latest(self, count: int) -> list[Sighting]:
        return list(self._recent)[-count:]

    def _latest_repeats(self) -> list[Sighting]:
        """The repeats among the latest calls, back to where news outweighs them."""
        repeats: list[Sighting] = []
        news = 0
        for sighting in reversed(self._recent):
            if sighting.is_news:
                news += 1
            else:
                repeats.insert(0, sighting)
            if news > len(repeats):
                break
        return repeats

    def _latest_looks(self) -> list[Sighting]:
        """The calls since the agent last did anything but look, or start a job's program."""
        jobs = {sighting.call.action_key for sighting in self._recent if "starts_job" in sighting.call.traits}
        looks: list[Sighting] = []
        for sighting in reversed(self._recent):
            only_looks = sighting.call.role in ("read", "search")
            if not only_looks and sighting.call.action_key not in jobs:
                break
            looks.insert(0, sighting)
        return looks

    def _are_amid_news(self, repeats: list[Sighting], pattern: Pattern) -> bool:
        """A healthy agent repeats a call now and then, such as `git status` between real work."""
        latest = repeats[-1]
        if _only_inserts(latest.call):  # what looks like news between its copies is the file growing
            return False
        is_unbroken = not any(sighting.is_news for sighting in self._latest(latest.times - 1))
        if is_unbroken and pattern in (patterns.REPEAT, patterns.DEAD_POLL):
            return False
        at_the_threshold = [repeat for repeat in repeats if self._rules.reached(pattern.kind, repeat.times)]
        if len(at_the_threshold) < _REPEATS_AT_THE_THRESHOLD:
            return True
        if pattern in (patterns.REREAD, patterns.CYCLE):
            return len(repeats) < _REPEATS_OF_SEVERAL_CALLS
        return len(repeats) < _REPEATS_OF_ONE_CALL


def _can_bring_news(call: SeenCall) -> bool:
    if call.ending in ("running", "cancelled"):
        return False
    return call.role != "wait" and "allowed" not in call.traits


def _only_inserts(call: SeenCall) -> bool:
    return bool(call.changes) and all(change.before == _NOTHING_REMOVED for change in call.changes)


def _pattern_of(repeats: list[Sighting]) -> Pattern:
    calls = [repeat.call for repeat in repeats]
    if all(call.role == "nothing" for call in calls):
        return patterns.NO_OP
    is_one_call = len({repeat_key(call) for call in calls}) == 1
    if is_one_call:
        return patterns.DEAD_POLL if "job_over" in calls[-1].traits else patterns.REPEAT
    is_one_file = len({call.path for call in calls}) == 1
    if is_one_file and all(call.lines for call in calls):
        return patterns.REREAD
    return patterns.CYCLE


def _fill(streak: Streak, repeats: list[Sighting], latest: Sighting) -> None:
    """Give a new streak its evidence: the repeats, and the calls that first gave their results."""
    calls = {call.number: call for repeat in repeats for call in (repeat.first, repeat.call)}
    for number in sorted(calls):
        streak.add_call(calls[number])
        if repeat_key(calls[number]) == repeat_key(latest.call) or number == latest.call.number:
            streak.show_round(calls[number])
    streak.rounds = latest.times
    streak.excuses.update(latest.excuses)
    if streak.pattern.has_steps:
        streak.own_command = STEP_SEPARATOR.join(dict.fromkeys(repeat.call.label for repeat in repeats))
