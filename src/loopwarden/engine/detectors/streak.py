"""The streak, which is what every detector reports."""

from collections import Counter
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Protocol

from loopwarden.engine.diagnoses.stretch import Explanation
from loopwarden.engine.observations import Observation, SeenCall, Symptom
from loopwarden.engine.patterns import Pattern
from loopwarden.engine.reasons import VETO, Reason
from loopwarden.engine.rules import Kind, Rules

Status = Literal["open", "recovered", "changed", "unknown", "expired", "dismissed"]

MAX_LISTED = 200  # calls and paths kept for one streak or case
_KEPT_ROUNDS = 5
_UNEXPLAINED = Explanation()


@dataclass(eq=False, slots=True)
class Streak:
    """Rounds that gained nothing. Its identity ties it to its case."""

    pattern: Pattern
    rounds: int = 0  # a time round that has an excuse is no round
    excuses: Counter[Reason] = field(default_factory=Counter)
    doubts: Counter[Reason] = field(default_factory=Counter)  # those that stand now, vetoes among them
    is_reported: bool = False
    calls: list[int] = field(default_factory=list)
    latest_call: SeenCall | None = None
    own_command: str | None = None  # in place of the latest call's, until the next
    own_excerpt: str | None = None  # likewise
    folder: str | None = None
    attempts: int = 0  # rounds that followed an edit or another change
    edited: dict[str, None] = field(default_factory=dict)
    call_keys: set[str] = field(default_factory=set)  # of the calls that go round
    # The rest is only shown.
    call_count: int = 0  # `calls` leaves out the middle of a long streak
    latest_rounds: list[SeenCall] = field(default_factory=list)  # none, if its rounds are spoken
    steps: dict[str, None] = field(default_factory=dict)  # the commands of a cycle
    words: str = ""
    symptom: Symptom | None = None
    explanation: Explanation = _UNEXPLAINED

    @property
    def command(self) -> str:
        if self.own_command is None and self.latest_call:
            return self.latest_call.label
        return self.own_command or ""

    @property
    def excerpt(self) -> str:
        if self.own_excerpt is None and self.latest_call:
            return self.latest_call.excerpt
        return self.own_excerpt or ""

    @property
    def kind(self) -> Kind:
        is_reworded = len(self.call_keys) > 1
        if is_reworded and self.pattern.reworded_kind:
            return self.pattern.reworded_kind
        return self.pattern.kind

    @property
    def reasons(self) -> Counter[Reason]:
        """All that counts for and against the streak, and how often."""
        times_round = self.rounds + self.excuses.total()
        return Counter({self.pattern.evidence: times_round}) + self.excuses + self.doubts

    def score(self, rules: Rules) -> float:
        return sum(reason.weight * times for reason, times in self.reasons.items() if rules.heeds(reason))

    def is_loop(self, rules: Rules) -> bool:
        """Doubts put a case off. Once it has opened, they hide none of its further rounds."""
        if self.is_reported:
            return rules.reached(self.kind, self.rounds)
        return rules.reached(self.kind, self.score(rules))

    def report_if_loop(self, rules: Rules) -> Iterator["Report"]:
        if self.is_loop(rules):
            self.is_reported = True
            yield Report(self)

    def report_suspicion(self, rules: Rules) -> Iterator["Report"]:
        """The detector thinks that the streak is worth a hint. One that is a loop gets its case instead."""
        may_hint = rules.hints and rules.detects(self.kind)
        if may_hint and not self.is_reported:
            yield Report(self, is_suspicion=True)

    def report_loop_or_suspicion(self, rules: Rules) -> Iterator["Report"]:
        """A streak that has rounds enough for a case, and that only doubts hold back, is a suspicion."""
        yield from self.report_if_loop(rules)
        is_vetoed = self.score(rules) == VETO
        if rules.reached(self.kind, self.rounds) and not is_vetoed:
            yield from self.report_suspicion(rules)

    def add_round(self, call: SeenCall) -> None:
        self.rounds += 1
        self.add_call(call)
        self.show_round(call)

    def show_round(self, call: SeenCall) -> None:
        self.latest_rounds = [*self.latest_rounds[1 - _KEPT_ROUNDS :], call]

    def add_spoken_round(self, excerpt: str, latest_call: int) -> None:
        """A round of words has no call of its own, so the latest one marks where it stands in the run."""
        self.rounds += 1
        self.own_excerpt = excerpt
        is_only_a_remark = excerpt.startswith("(")
        has_real_words = self.words and not self.words.startswith("(")
        if not (is_only_a_remark and has_real_words):
            self.words = excerpt
        is_listed = latest_call in self.calls[-1:]
        if latest_call and not is_listed:
            self._list_call(latest_call)

    def add_call(self, call: SeenCall) -> None:
        self.latest_call = call
        self.own_command = self.own_excerpt = None
        self.folder = call.folder
        self._list_call(call.number)
        if len(self.call_keys) < MAX_LISTED:
            self.call_keys.add(call.call_key)
        if self.pattern.has_steps and len(self.steps) < MAX_LISTED:
            self.steps[call.label] = None

    def add_edits(self, paths: list[str]) -> None:
        if not paths:
            return
        self.attempts += 1
        room = MAX_LISTED - len(self.edited)
        self.edited.update(dict.fromkeys(paths[:room]))

    def _list_call(self, number: int) -> None:
        if len(self.calls) == MAX_LISTED:
            del self.calls[MAX_LISTED // 2]  # both ends matter, the middle does not
        self.calls.append(number)
        self.call_count += 1


class Report(NamedTuple):
    """News of a streak. With status "open", it has reached its threshold or gone another round."""

    streak: Streak
    status: Status = "open"
    is_suspicion: bool = False  # the streak is too weak for a case, and may earn a hint


class Detector(Protocol):
    def see(self, seen: Observation) -> Iterator[Report]: ...

    def forget(self, ended: Container[Streak]) -> None:
        """These streaks' stretch is over, so the same again is counted from its first round."""
