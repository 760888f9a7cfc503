"""`feedback` in an outer loop: the agent is started again and again, and only writes down that nothing was done."""

from collections.abc import Container, Iterator
from dataclasses import dataclass

from loopwarden.engine import patterns
from loopwarden.engine.detectors.history import History
from loopwarden.engine.detectors.streak import Report, Status, Streak
from loopwarden.engine.observations import Observation, SeenCall, SeenPrompt
from loopwarden.engine.recent_results import RecentResults
from loopwarden.engine.rules import Rules

_MAX_RESULTS = 200


@dataclass(slots=True)
class _Turn:
    """What the agent has done since its latest prompt."""

    record: SeenCall | None = None  # the latest call that wrote notes or made a commit
    has_worked: bool = False
    has_repeated: bool = False  # a look or a check gave what it had given before


class IdleRounds:
    """The notes and the commit make every turn look new to the other detectors."""

    def __init__(self, rules: Rules, history: History) -> None:
        self._rules = rules
        self._history = history
        self._results = RecentResults(_MAX_RESULTS)
        self._streak = Streak(patterns.IDLE_ROUNDS)
        self._turn = _Turn()
        self._previous_prompt: str | None = None

    def forget(self, ended: Container[Streak]) -> None:
        if self._streak in ended:
            self._streak = Streak(patterns.IDLE_ROUNDS)

    def see(self, seen: Observation) -> Iterator[Report]:
        if isinstance(seen, SeenCall):
            yield from self._see_call(seen)
        elif isinstance(seen, SeenPrompt):
            yield from self._see_prompt(seen)

    def _see_call(self, call: SeenCall) -> Iterator[Report]:
        keeps_records = call.outline.keeps_records
        if keeps_records and _changes_something(call):
            self._turn.record = call
            return
        is_new = self._results.add(call)
        if _is_work(call):
            self._turn.has_worked = True
        elif not is_new:
            self._turn.has_repeated = True
            return
        if not keeps_records:  # the record has grown since the last look at it, which is no news
            yield from self._start_afresh("recovered")

    def _see_prompt(self, prompt: SeenPrompt) -> Iterator[Report]:
        turn, self._turn = self._turn, _Turn()
        # A driver that sends the same words after every reply looks like a person, but is none.
        is_from_a_driver = prompt.automatic or prompt.digest == self._previous_prompt
        self._previous_prompt = prompt.digest
        if self._history.is_after_quiet or not is_from_a_driver:
            yield from self._start_afresh("unknown")
            return
        if turn.record is None or turn.has_worked:
            return
        # Notes alone may be of what the prompts bring, such as the reports of subagents.
        if turn.has_repeated or not self._streak.rounds:
            self._streak.add_round(turn.record)
            yield from self._streak.report_if_loop(self._rules)

    def _start_afresh(self, status: Status) -> Iterator[Report]:
        if self._streak.rounds:
            yield Report(self._streak, status)
            self._streak = Streak(patterns.IDLE_ROUNDS)


def _changes_something(call: SeenCall) -> bool:
    return any((call.role == "edit", call.edited, "commits" in call.traits))


def _is_work(call: SeenCall) -> bool:
    """Waiting counts, since the turn may be there to see a job out."""
    if call.edited or call.outline.delegates:
        return True
    return not call.traits.isdisjoint(("allowed", "sleeps", "pending", "starts_job"))
