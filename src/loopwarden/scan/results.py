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


class ScannedCase(Case, frozen=True, kw_only=True):
    spent: Spent
    would_block_at: int | None = None  # the call after which those modes would have stepped in
    would_stop_at: int | None = None


class RunFailure(Struct, frozen=True):
    """The calls of one run that failed of one cause."""

    key: str
    excerpt: str
    command: str
    times: int
    spent: Spent
    remedies: list[Remedy]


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


class Run(Struct, frozen=True):
    path: str
    format: str
    calls: int
    cases: list[ScannedCase]
    signals: list[Signal]
    id: str | None
    project: str | None
    ended: float | None  # seconds since the epoch
    damaged_lines: int
    outcomes: str  # a letter for each call: "f" failed, "e" edited, "." anything else
    damage: list[str] = []  # the position and cause of the first few damaged lines
    hints: list[Hint] = []
    failures: list[RunFailure] = []
    started: float | None = None
    spent: Spent | None = None  # by the whole run, without what a fork has copied
    ending: RunEnding | UnsetType = UNSET  # for joining runs that follow one another, and not printed


def outcome_mark(call: SeenCall) -> str:
    if call.fingerprint:
        return "f"
    return "e" if call.edited else "."


class Step(Struct, frozen=True):
    """One call, for a timeline."""

    number: int
    agent: str
    label: str
    excerpt: str
    mark: str

    @staticmethod
    def of(call: SeenCall) -> "Step":
        said = "Refused by loopwarden" if call.ending == "blocked" else result_of(call)
        return Step(call.number, call.agent, call.shown.command or call.label, said, outcome_mark(call))


class Problem(Struct, frozen=True):
    path: str
    message: str


class Totals(Struct, frozen=True):
    runs: int
    calls: int
    loops: int
    spent: Spent  # by all runs, as far as it is known


def totals_of(runs: list[Run]) -> Totals:
    spent = total_of([run.spent for run in runs if run.spent])
    return Totals(len(runs), sum(run.calls for run in runs), sum(len(run.cases) for run in runs), spent)


class Findings(Struct):
    schema: Literal[1] = 1
    runs: list[Run] = []
    errors: list[Problem] = []
    skipped: int = 0  # files in folders that are no transcripts
    recurring: list[Recurring] = []
    totals: Totals | None = None
