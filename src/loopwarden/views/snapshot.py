"""What every live view draws. These shapes are the JSON that `status --json` prints."""

from typing import Literal

from msgspec import Struct

from loopwarden.budget.gauges import Gauge
from loopwarden.engine.cases import Case
from loopwarden.engine.events import MAIN_AGENT
from loopwarden.engine.hints import Hint
from loopwarden.engine.ladder import Action
from loopwarden.engine.rules import Mode
from loopwarden.engine.signals import Signal
from loopwarden.engine.spent import Spent
from loopwarden.gates.entries import RED_STATES, CheckState


class Tracked(Struct, frozen=True):
    """A failure that is being counted, whether or not it has a case yet."""

    command: str
    excerpt: str
    failures: int


class Delivery(Struct, frozen=True):
    action: Action
    case: int
    message: str
    at: int  # the latest call
    time: float


class Stop(Struct, frozen=True):
    case: int
    reason: str
    time: float
    cause: str = "loop"  # or "budget", which has no case


class StageView(Struct, frozen=True):
    name: str
    foreign: bool
    time: float


class CheckView(Struct, frozen=True):
    root: str
    command: str
    state: CheckState
    held: bool  # the end of the turn was refused
    attempts: int
    max_attempts: int
    failure: tuple[str, ...]
    repeated: bool
    note: str
    time: float
    shortcuts: tuple[str, ...] = ()  # what the run did to tests or configuration as the check turned green

    @property
    def is_red(self) -> bool:
        return self.state in RED_STATES

    @property
    def was_left_red(self) -> bool:
        return self.is_red and not self.held


class EditView(Struct, frozen=True):
    path: str
    time: float


class Gates(Struct, frozen=True):
    stage: StageView | None = None
    checks: list[CheckView] = []  # the latest for each repository
    decisions: list[CheckView] = []
    refused_edits: list[EditView] = []
    outside_scope: list[str] = []
    repositories: list[str] = []
    has_unchecked_work: bool = False


class LiveRun(Struct, frozen=True):
    id: str
    format: str  # the host
    project: str | None
    mode: Mode
    calls: int
    cases: list[Case]
    signals: list[Signal]
    tracked: list[Tracked]
    told: list[Delivery]
    stop: Stop | None  # until the person steps in
    started: float
    updated: float
    ended: float | None
    outcomes: str
    gates: Gates = Gates()
    thread: str | None = None
    followed: bool = False  # by `watch` or `run`, and not through hooks
    hints: list[Hint] = []  # those that were given
    transcript: str | None = None
    agent_types: dict[str, str] = {}  # by the id of each subagent
    spent: Spent | None = None  # where its usage is read
    budget: list[Gauge] = []
    is_unmeasured: bool = False  # a limit depends on usage, and the transcript shows none
    job: str | None = None  # the `run --guard` that it is part of
    is_resting: bool = False  # it has had one prompt and no person, and its turn is over
    is_unanswered: bool = False  # the agent has not ended its latest turn with an answer

    @property
    def open_cases(self) -> list[Case]:
        return [case for case in self.cases if case.status == "open"]

    @property
    def needs_attention(self) -> bool:
        if self.stop or self.open_cases:
            return True
        return any(check.was_left_red or check.shortcuts for check in self.gates.checks)

    @property
    def is_in_doubt(self) -> bool:
        """All is not well, though nothing is asked of the person yet: the agent is held on a red check, for one."""
        has_check_not_passed = any(check.state not in ("green", "unchanged") for check in self.gates.checks)
        return has_check_not_passed or self.is_unmeasured or any(gauge.is_near for gauge in self.budget)

    @property
    def main_cases(self) -> list[Case]:
        return [case for case in self.open_cases if case.agent == MAIN_AGENT]


class Status(Struct, frozen=True):
    schema: Literal[1] = 1
    runs: list[LiveRun] = []
