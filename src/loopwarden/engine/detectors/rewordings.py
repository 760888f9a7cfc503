"""`repeat` in other words: the arguments change, and the answer stays the same."""

from collections import Counter, deque
from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass

from loopwarden.bounded import remove_where
from loopwarden.engine import patterns, reasons
from loopwarden.engine.detectors.excuses import Recurrence, excuse_for, patience_spent
from loopwarden.engine.detectors.history import History
from loopwarden.engine.detectors.streak import Report, Status, Streak
from loopwarden.engine.observations import Observation, SeenCall
from loopwarden.engine.outline import SeenOutline, is_sweep, overlap
from loopwarden.engine.reasons import Reason
from loopwarden.engine.rules import Rules

_MAX_QUESTIONS = 16
_MAX_WORDINGS = 12
_GAP = 4  # replies
_RELATED = 0.3  # the overlap of two wordings
_EXCUSES = (reasons.SAME_BATCH, reasons.SENT_TOGETHER, reasons.WAITING, reasons.ASKED_FOR, reasons.OTHER_REVISION)


@dataclass(eq=False, slots=True)
class _Question:
    """Related calls that got one answer."""

    streak: Streak
    calls: deque[SeenCall]  # its latest rounds
    step: int
    reply: int

    @property
    def outline(self) -> SeenOutline:
        return self.calls[-1].outline

    @property
    def shows_a_state(self) -> bool:
        """The answer is what an action has left, such as a page."""
        return not self.outline.looks_up and self.outline.is_detailed

    def has_wording_of(self, call: SeenCall) -> bool:
        return any(known.outline.wording == call.outline.wording for known in self.calls)

    def is_put_by(self, call: SeenCall) -> bool:
        outline, asked = call.outline, self.outline
        if not outline.has_gist or outline.looks_up != asked.looks_up or outline.gist != asked.gist:
            return False
        is_related = any(overlap(outline.wording, known.outline.wording) >= _RELATED for known in self.calls)
        return is_related or self.has_wording_of(call)

    def has_exactly(self, call: SeenCall) -> bool:
        """`Repeats` judges a call that is made again as it was, but fresh references hide an unchanged page from it."""
        same_calls = [known for known in self.calls if known.call_key == call.call_key]
        if self.shows_a_state:
            return any(known.result_key == call.result_key for known in same_calls)
        return bool(same_calls)


class Rewordings:
    def __init__(self, rules: Rules, history: History) -> None:
        self._rules = rules
        self._history = history
        self._questions: deque[_Question] = deque(maxlen=_MAX_QUESTIONS)
        self._reply = 0  # the calls of one batch count once
        self._batch: str | None = None

    def forget(self, ended: Container[Streak]) -> None:
        remove_where(self._questions, lambda question: question.streak in ended)

    def see(self, seen: Observation) -> Iterator[Report]:
        if self._history.is_new_turn:
            yield from self._close("unknown", lambda _: True)
        if not isinstance(seen, SeenCall):
            return
        if seen.batch is None or seen.batch != self._batch:
            self._reply += 1
        self._batch = seen.batch
        if not (self._questions or seen.outline.has_gist):
            return
        if _may_change_answers(seen):
            yield from self._close("recovered", lambda _: True)
        else:
            yield from self._see_call(seen)

    def _see_call(self, call: SeenCall) -> Iterator[Report]:
        yield from self._close("recovered", lambda question: self._reply - question.reply > _GAP)
        question = next((question for question in self._questions if question.is_put_by(call)), None)
        if _is_new_step(call, question):  # one page again is no wonder, if the agent was elsewhere or entered something
            yield from self._close("recovered", lambda other: other.shows_a_state and other is not question)
        if not _is_comparable(call):
            return
        if question:
            yield from self._see_again(question, call)
            return
        streak = Streak(patterns.REWORDED)
        streak.add_round(call)
        self._questions.append(_Question(streak, deque([call], _MAX_WORDINGS), self._history.step, self._reply))

    def _see_again(self, question: _Question, call: SeenCall) -> Iterator[Report]:
        streak = question.streak
        again = Recurrence(call, question.calls[-1], question.step, self._history, patience_spent(streak.excuses))
        question.step = self._history.step
        question.reply = self._reply
        if question.has_exactly(call):
            return
        if excuse := excuse_for(again, _EXCUSES, self._rules):
            streak.excuses[excuse] += 1
            return
        question.calls.append(call)
        streak.add_round(call)
        streak.doubts = Counter(_doubts_about(question))
        yield from streak.report_if_loop(self._rules)
        if self._is_suspect(question):
            yield from streak.report_suspicion(self._rules)

    def _is_suspect(self, question: _Question) -> bool:
        streak = question.streak
        if reasons.DIFFERENT_THINGS not in streak.doubts:
            return self._rules.reached(streak.kind, streak.rounds)
        # Even different looks that keep getting one answer may all be aimed at the wrong source.
        return question.outline.looks_up and self._rules.reached(streak.kind, streak.rounds - 1)

    def _close(self, status: Status, is_over: Callable[[_Question], bool]) -> Iterator[Report]:
        for question in remove_where(self._questions, is_over):
            if question.streak.is_reported:
                yield Report(question.streak, status)


def _may_change_answers(call: SeenCall) -> bool:
    return any((call.edited, call.role == "edit", "commits" in call.traits, call.outline.delegates))


def _is_new_step(call: SeenCall, question: _Question | None) -> bool:
    if question is None:
        return call.role != "wait"
    return not question.has_wording_of(call)


def _is_comparable(call: SeenCall) -> bool:
    if not call.outline.has_gist or call.outline.plan:
        return False
    is_an_error = call.outcome == "failed" and "silent" not in call.traits  # `Failures` knows these better
    return not is_an_error and "allowed" not in call.traits


def _doubts_about(question: _Question) -> Iterator[Reason]:
    yield reasons.ONLY_IN_OUTLINE
    if is_sweep([call.outline for call in question.calls]):
        yield reasons.DIFFERENT_THINGS
    if not (question.outline.is_detailed or question.outline.looks_up):
        yield reasons.ONLY_A_RECEIPT
