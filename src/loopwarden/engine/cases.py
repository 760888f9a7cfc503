"""A case: one stretch of being stuck, with its evidence and its status."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from msgspec import Struct
from msgspec.structs import replace

from loopwarden.engine.confidence import Confidence, confidence_in, strongest
from loopwarden.engine.detectors.streak import Status, Streak
from loopwarden.engine.evidence import Evidence, evidence_of, summary_of
from loopwarden.engine.observations import Diagnosis
from loopwarden.engine.patterns import PATTERNS, Pattern, PatternName
from loopwarden.engine.reasons import REASONS
from loopwarden.engine.rules import Kind, Rules
from loopwarden.engine.spent import Spent

# The statuses that may follow each. A failure that comes back takes its old case up again.
_NEXT: dict[Status, tuple[Status, ...]] = {
    "open": ("open", "recovered", "changed", "unknown", "expired", "dismissed"),
    "changed": ("open",),
    "unknown": ("open", "recovered", "changed"),
    "recovered": ("open",),
    "expired": (),
    "dismissed": (),
}


class Folded(Struct, frozen=True):
    """Another pattern in a case's stretch, with calls of its own."""

    pattern: str
    summary: str
    calls: tuple[int, ...]


class Case(Struct, frozen=True):
    id: int
    kind: Kind
    pattern: PatternName
    agent: str
    opened_at: int
    calls: tuple[int, ...]
    status: Status
    summary: str
    evidence: Evidence
    next_check: str
    # The defaults are for snapshots that the first release stored.
    reasons: tuple[str, ...] = ()  # the names of what counted for it, and then against it
    confidence: Confidence = "medium"
    diagnosis: Diagnosis | None = None
    folded: tuple[Folded, ...] = ()
    agent_type: str = ""  # of a subagent, where the host gives it
    runs: tuple[str, ...] = ()  # the latest of them, in a case whose rounds are whole runs
    spent: Spent | None = None  # on its rounds and the work that belongs to them, where usage is read

    @property
    def all_calls(self) -> tuple[int, ...]:
        """Its own calls, and those of the patterns that were folded in."""
        return tuple(sorted(set(self.calls).union(*(folded.calls for folded in self.folded))))


def pattern_of(case: Case) -> Pattern:
    return PATTERNS[case.pattern]


def with_agent_type(case: Case, types: Mapping[str, str]) -> Case:
    return replace(case, agent_type=types[case.agent]) if case.agent in types else case


@dataclass(eq=False, slots=True)
class CaseFile:
    """A case while it can still change."""

    id: int
    agent: str
    opened_at: int
    active_at: int
    lead: Streak  # the streak that names the case and decides its status
    rules: Rules
    status: Status = "open"
    streaks: dict[Streak, int] = field(default_factory=dict)  # with the rounds that each had on joining
    final: Case | None = None  # the case as its stretch left it
    has_prompt_since: bool = False  # the person has spoken since its latest round
    is_intended: bool = False  # it was dismissed, and the same loop may go on

    @property
    def is_solved(self) -> bool:
        return self.status == "recovered" and not self.lead.pattern.is_diffuse

    @property
    def further_rounds(self) -> int:
        """Fruitless rounds since the case opened."""
        return max(streak.rounds - on_joining for streak, on_joining in self.streaks.items())

    @property
    def calls(self) -> tuple[int, ...]:
        if self.final:
            return self.final.all_calls
        return tuple(sorted({call for streak in self.streaks for call in streak.calls}))

    @property
    def call_keys(self) -> set[str]:
        """The keys of all calls that have gone round in it."""
        return {key for streak in self.streaks for key in streak.call_keys}

    def move(self, status: Status) -> None:
        if status in _NEXT[self.status]:
            self.status = status

    def close(self, status: Status) -> None:
        """Its stretch is over, so its evidence stays as it is."""
        self.move(status)
        self.final = self.view()

    def is_same_loop(self, streak: Streak) -> bool:
        has_same_result = any(own.excerpt == streak.excerpt for own in self.streaks)
        has_same_pattern = any(own.pattern == streak.pattern for own in self.streaks)
        is_only_words = not streak.call_keys
        if is_only_words:
            is_same_subject = has_same_result or streak.pattern.spans_tasks
            return has_same_pattern and is_same_subject
        if streak.call_keys <= self.call_keys:
            return has_same_result or streak.pattern.is_diffuse
        has_telling_result = bool(streak.excerpt) and not streak.pattern.is_diffuse
        if not has_telling_result:
            return False
        return has_same_pattern and has_same_result

    def view(self) -> Case:
        if self.final:
            return replace(self.final, status=self.status)
        return self._view_of(self.lead)

    def view_of_latest_round(self) -> Case:
        """What the agent is told is about what it has just done, which may be a pattern that was folded in."""
        latest = max(self.streaks, key=lambda streak: (streak.calls[-1:], streak is self.lead))
        return self._view_of(latest)

    def _view_of(self, streak: Streak) -> Case:
        best = strongest(self.streaks, self.rules)
        edited = tuple(dict.fromkeys(path for each in self.streaks for path in each.edited if path != "."))
        return Case(
            id=self.id,
            kind=streak.kind,
            pattern=streak.pattern.name,
            agent=self.agent,
            opened_at=self.opened_at,
            calls=tuple(sorted(streak.calls)),
            status=self.status,
            summary=summary_of(streak),
            evidence=evidence_of(streak, edited),
            next_check=streak.explanation.next_step or streak.pattern.next_check,
            reasons=self._reason_names(best),
            confidence=confidence_in(best, self.rules),
            diagnosis=streak.explanation.diagnosis,
            folded=tuple(self._folded_into(streak)),
        )

    def _folded_into(self, shown: Streak) -> Iterator[Folded]:
        """A streak that only sees the same calls in another way is not worth a mention."""
        listed = set(shown.calls)
        for streak in sorted(self.streaks, key=lambda streak: -streak.call_count):
            if not listed.issuperset(streak.calls):
                listed.update(streak.calls)
                yield Folded(streak.pattern.name, summary_of(streak), tuple(sorted(streak.calls)))

    def _reason_names(self, best: Streak) -> tuple[str, ...]:
        """The evidence of every streak, and what counts against the best one, in the table's order."""
        evidence = {streak.pattern.evidence for streak in self.streaks}
        counted = filter(self.rules.heeds, evidence.union(best.reasons))
        names = {reason.name for reason in counted}
        return tuple(name for name in REASONS if name in names)
