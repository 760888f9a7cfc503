"""What detectors share: the streak that they report, and the agent's circumstances."""

from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Protocol

from loopwarden.engine.observations import Observation, SeenCall, SeenPrompt
from loopwarden.engine.rules import Kind

Status = Literal["open", "recovered", "changed", "unknown", "expired", "dismissed"]

# Finer than a kind: each has its own wording and next check.
Pattern = Literal[
    "retry",
    "edit-retry",
    "same-error",
    "timeout",
    "refusal",
    "stuck-terminal",
    "respawn",
    "same-answer",
    "failed-edit",
    "repeat",
    "reread",
    "no-op",
    "dead-poll",
    "cycle",
    "feedback",
    "oscillation",
    "monologue",
    "complaint",
    "line",
]

MAX_LISTED = 200  # calls and paths kept for one streak or case
PATIENCE = 12  # rounds of waiting that count for nothing
_QUIET = 120.0  # seconds without an event, after which an automatic prompt is a scheduled turn


@dataclass(eq=False, slots=True)
class Streak:
    """Rounds that gained nothing. Its identity ties it to its case."""

    kind: Kind
    pattern: Pattern
    rounds: int = 0
    calls: list[int] = field(default_factory=list)
    command: str = ""
    folder: str | None = None
    excerpt: str = ""
    attempts: int = 0  # rounds that followed an edit
    edited: dict[str, None] = field(default_factory=dict)
    repeated: set[str] = field(default_factory=set)  # digests of the calls that go round

    def add(self, call: SeenCall, *, new_round: bool = True) -> None:
        self.rounds += new_round
        self.command, self.folder, self.excerpt = call.label, call.folder, call.excerpt
        self.list_call(call.number)
        if len(self.repeated) < MAX_LISTED:
            self.repeated.add(call.call_key)

    def list_call(self, number: int) -> None:
        if len(self.calls) == MAX_LISTED:
            del self.calls[MAX_LISTED // 2]  # both ends matter, the middle does not
        self.calls.append(number)

    def note_edits(self, paths: list[str]) -> None:
        self.attempts += bool(paths)
        self.edited.update(dict.fromkeys(paths[: MAX_LISTED - len(self.edited)]))


class Report(NamedTuple):
    """With status "open": the streak has reached its threshold, or gone another round."""

    streak: Streak
    status: Status = "open"


class Circumstances:
    """What one agent has been doing lately. It is updated before the detectors see an observation."""

    def __init__(self) -> None:
        self.steps = 0  # this agent's calls so far
        self.latest_call = 0  # the run's
        self.ran_at = -1
        self.slept_at = -1
        self.job_started_at = -1
        self.revision_moved_at = -1
        self.reruns_asked = 0
        self.asked_at = -1
        self.new_turn = False  # the observation is a prompt from the person, or a scheduled one
        self.after_quiet = False
        self._edits: list[tuple[int, str]] = []
        self._last_time: float | None = None

    def see(self, seen: Observation, latest_call: int) -> None:
        self.latest_call = latest_call
        self.new_turn = False
        if isinstance(seen, SeenCall):
            self._see_call(seen)
        elif isinstance(seen, SeenPrompt):
            self.after_quiet = bool(seen.time and self._last_time and seen.time - self._last_time > _QUIET)
            self.new_turn = self.after_quiet or not seen.automatic
            if not seen.automatic:
                self.reruns_asked, self.asked_at = seen.reruns, self.steps
        self._last_time = seen.time or self._last_time

    def _see_call(self, call: SeenCall) -> None:
        self.steps += 1
        if call.role == "run":
            self.ran_at = self.steps
        if "sleeps" in call.traits:
            self.slept_at = self.steps
        if "starts_job" in call.traits:
            self.job_started_at = self.steps
        if "job_over" in call.traits:
            self.job_started_at = -1
        if "moves_revision" in call.traits:
            self.revision_moved_at = self.steps
        self._edits += [(self.steps, path) for path in call.edited]
        del self._edits[:-MAX_LISTED]

    def edited_since(self, step: int) -> list[str]:
        return list(dict.fromkeys(path for at, path in self._edits if at > step))

    def excuses(self, previous_step: int, rounds: int) -> bool:
        """Is a repeat of the call made at `previous_step` one that was asked for, or about other code?"""
        asked = self.reruns_asked > 0 and (previous_step <= self.asked_at or rounds < self.reruns_asked)
        return asked or self.revision_moved_at > previous_step

    def is_waiting(self, call: SeenCall, previous_step: int) -> bool:
        """Is the agent giving something time that can still finish?"""
        started_again = self.job_started_at > previous_step and call.role == "search"
        if "job_over" in call.traits or started_again or self.edited_since(previous_step):
            return False
        job_may_run = self.job_started_at >= 0 and self.steps - self.job_started_at < 60
        if self.slept_at > previous_step:
            return call.outcome != "failed" or job_may_run or "pending" in call.traits
        return "pending" in call.traits and (call.outcome != "failed" or job_may_run)


class Detector(Protocol):
    def see(self, seen: Observation) -> Iterator[Report]: ...

    def forget(self, ended: Container[Streak]) -> None:
        """These streaks' stretch is over, so the same again is counted from its first round."""
