"""`monologue` and `feedback`: the same message, or the same automatic prompt, with nothing new done in between."""

from collections.abc import Container, Iterator
from typing import NamedTuple

from loopwarden.bounded import BoundedDict
from loopwarden.engine import patterns, reasons
from loopwarden.engine.detectors.excuses import PATIENCE
from loopwarden.engine.detectors.history import History
from loopwarden.engine.detectors.streak import Report, Status, Streak
from loopwarden.engine.observations import Observation, SeenCall, SeenMessage, SeenPrompt
from loopwarden.engine.recent_results import RecentResults
from loopwarden.engine.rules import Rules

_MAX_KEPT = 50


class _Words(NamedTuple):
    """A message or a prompt. It becomes a streak only if it comes again, which few do."""

    seen: SeenMessage | SeenPrompt
    latest_call: int

    def start_streak(self) -> Streak:
        streak = Streak(patterns.MONOLOGUE if isinstance(self.seen, SeenMessage) else patterns.FEEDBACK)
        self.add_to(streak)
        return streak

    def add_to(self, streak: Streak) -> None:
        streak.add_spoken_round(self.seen.excerpt if isinstance(self.seen, SeenMessage) else "", self.latest_call)


class RepeatedProse:
    def __init__(self, rules: Rules, history: History) -> None:
        self._rules = rules
        self._history = history
        self._streaks: BoundedDict[str, Streak | _Words] = BoundedDict(_MAX_KEPT)  # by the digest of their words
        self._results = RecentResults(_MAX_KEPT)
        self._previous_prompt: tuple[str, int] | None = None  # its digest and its step
        self._is_waiting = False  # the latest call left something under way

    def forget(self, ended: Container[Streak]) -> None:
        for digest, streak in list(self._streaks.items()):
            if isinstance(streak, Streak) and streak in ended:
                del self._streaks[digest]

    def see(self, seen: Observation) -> Iterator[Report]:
        if isinstance(seen, SeenCall):
            yield from self._see_call(seen)
        elif isinstance(seen, SeenMessage):
            yield from self._see_message(seen)
        else:
            yield from self._see_prompt(seen)

    def _see_call(self, call: SeenCall) -> Iterator[Report]:
        self._is_waiting = _waits(call)
        is_new = self._results.add(call)
        if is_new or self._is_work_though_known(call):
            yield from self._close_all("recovered")

    def _is_work_though_known(self, call: SeenCall) -> bool:
        if call.edited or "allowed" in call.traits:
            return True
        return _waits(call) and self._rules.heeds(reasons.STILL_UNDER_WAY)

    def _see_message(self, message: SeenMessage) -> Iterator[Report]:
        if streak := self._loop_within(message):
            self._streaks[f"within {message.digest}"] = streak
            yield Report(streak)
        elif message.digest:
            yield from self._go_round(message.digest, message)

    def _loop_within(self, message: SeenMessage) -> Streak | None:
        if message.repeats == 1:
            return None
        streak = Streak(patterns.MONOLOGUE)
        streak.add_spoken_round(message.excerpt, self._history.latest_call)
        streak.rounds = message.repeats
        streak.doubts[reasons.WITHIN_ONE_MESSAGE] = 1
        return streak if streak.is_loop(self._rules) else None

    def _see_prompt(self, prompt: SeenPrompt) -> Iterator[Report]:
        history = self._history
        this_prompt = prompt.digest, history.step
        # A driver that sends the same words after every reply looks like a person, but is none.
        is_mechanical = this_prompt == self._previous_prompt and not history.is_after_quiet
        self._previous_prompt = this_prompt
        if history.is_new_turn and not is_mechanical:
            yield from self._close_all("unknown")
        elif prompt.automatic:
            yield from self._go_round(prompt.digest, prompt)

    def _go_round(self, digest: str, seen: SeenMessage | SeenPrompt) -> Iterator[Report]:
        words, streak = _Words(seen, self._history.latest_call), self._streaks.get(digest)
        if streak is None:
            self._streaks[digest] = words
            return
        if isinstance(streak, _Words):
            streak = self._streaks[digest] = streak.start_streak()
        if self._may_be_news_of_a_job(streak):
            streak.excuses[reasons.WAITING] += 1
            return
        words.add_to(streak)
        yield from streak.report_if_loop(self._rules)

    def _may_be_news_of_a_job(self, streak: Streak) -> bool:
        """A job that is being watched reports its state unasked, and the agent can only say that it waits."""
        has_patience = streak.excuses[reasons.WAITING] < PATIENCE
        return self._is_waiting and has_patience and self._rules.heeds(reasons.WAITING)

    def _close_all(self, status: Status) -> Iterator[Report]:
        for streak in self._streaks.values():
            if isinstance(streak, Streak):
                yield Report(streak, status)
        self._streaks.clear()


def _waits(call: SeenCall) -> bool:
    return call.ending == "running" or not call.traits.isdisjoint(("sleeps", "pending"))
