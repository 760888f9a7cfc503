"""What a scan finds. These shapes are the JSON that `scan --json` prints."""

from typing import Literal

from msgspec import UNSET, Struct, UnsetType

from loopwarden.engine.cases import Case
from loopwarden.engine.endings import RunEnding
from loopwarden.engine.evidence import result_of
from loopwarden.engine.hints import Hint
from loopwarden.engine.observations import SeenCall
from loopwarden.engine.remedies import Remedy
from loopwarden.engine.signals import Signal
from loopwarden.engine.spent import Spent as Spent
from loopwarden.engine.spent import total_of
from loopwarden.scan.subagents import Subagent
from loopwarden.scan.trace import Trace


class ScannedCase(Case, frozen=True, kw_only=True):
    spent: Spent
    would_block_at: int | None = None  # the first call that the mode `block` would have refused
    would_stop_at: int | None = None  # the call at which the mode `stop` would have ended the turn
    started: float | None = None  # by its own rounds
    ended: float | None = None
    inherited: bool = False  # it is counted in another run, of which this one is a fork or a copy
    spent_in_earlier_runs: Spent | None = None  # by a case of restarts

    @property
    def bill(self) -> Spent:
        return total_of([self.spent, self.spent_in_earlier_runs]) if self.spent_in_earlier_runs else self.spent


class RunFailure(Struct, frozen=True):
    """The calls of one run that failed of one cause."""

    key: str
    excerpt: str
    command: str
    times: int
    spent: Spent
    remedies: list[Remedy]
    started: float | None = None
    ended: float | None = None


class Recurring(Struct, frozen=True):
    """One cause of failure in several runs of a project."""

    project: str
    excerpt: str
    command: str
    times: int
    runs: int
    spent: Spent  # as far as it is known
    runs_without_price: int
    agents_md: str | None  # a line to offer, where one remedy has worked in several runs
    remedied_in: int  # runs


class Inherited(Struct, frozen=True):
    """What a fork repeats of another run."""

    path: str
    id: str | None
    calls: int


class Run(Struct, frozen=True):
    path: str
    format: str
    calls: int
    cases: list[ScannedCase]
    signals: list[Signal]
    id: str | None
    project: str | None  # its folder or, if that is in a worktree, the repository
    ended: float | None  # seconds since the epoch
    damaged_lines: int
    outcomes: str  # a letter for each call: "f" failed, "e" edited, "." anything else
    damage: list[str] = []  # the position and cause of the first few damaged lines
    hints: list[Hint] = []
    failures: list[RunFailure] = []
    started: float | None = None
    spent: Spent | None = None  # by the whole run, without what a fork has copied
    folder: str | None = None  # in which it started
    copy_of: str | None = None  # the path of the file in which all of it is counted
    inherited: Inherited | None = None
    subagents: list[Subagent] = []
    # These are for selecting, joining and comparing runs, and are not printed.
    written: float | UnsetType = UNSET  # when its file was, if it carries no dates
    ending: RunEnding | UnsetType = UNSET
    trace: Trace | UnsetType = UNSET

    @property
    def own_cases(self) -> list[ScannedCase]:
        return [case for case in self.cases if not case.inherited]

    @property
    def inherited_calls(self) -> int:
        return self.inherited.calls if self.inherited else 0


def outcome_mark(call: SeenCall) -> str:
    if call.fingerprint:
        return "f"
    return "e" if call.edited else "."


class Step(Struct, frozen=True, omit_defaults=True):
    """One call, for a timeline."""

    number: int
    agent: str
    label: str
    excerpt: str
    mark: str
    # These are for finding the call in another record of its run.
    id: str | None = None
    key: str = ""
    time: float | None = None

    @staticmethod
    def of(call: SeenCall) -> "Step":
        said = "Refused by loopwarden" if call.ending == "blocked" else result_of(call)
        label = call.shown.command or call.label
        return Step(call.number, call.agent, label, said, outcome_mark(call), call.id, call.call_key, call.time)


class Problem(Struct, frozen=True):
    path: str
    message: str


class Totals(Struct, frozen=True):
    """Copies, forks and overlaps count once. Time, tokens and money are summed as far as they are known."""

    runs: int
    calls: int
    loops: int
    spent: Spent  # in the loops
    spent_in_all: Spent
    loops_without_price: int
    undated_runs: int


class ProjectTotals(Totals, frozen=True):
    project: str | None
    name: str  # as much of the path's end as tells it from the others


class Findings(Struct):
    schema: Literal[1] = 1
    runs: list[Run] = []
    errors: list[Problem] = []
    skipped: int = 0  # files in folders that are no transcripts
    recurring: list[Recurring] = []
    totals: Totals | None = None
    projects: list[ProjectTotals] = []
    undated_left_out: int = 0  # runs that were read, and whose files were not written in the period
    neighbours: dict[str, str] | UnsetType = UNSET  # of one file, for the cache: see `Neighbours.states`
