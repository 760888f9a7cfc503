"""Cases and their lifecycle. One stretch of being stuck is one case, however many detectors see it."""

from dataclasses import dataclass, field

from msgspec import Struct
from msgspec.structs import replace

from loopwarden.engine.advice import WORDING
from loopwarden.engine.detectors.streak import MAX_LISTED, Pattern, Report, Status, Streak
from loopwarden.engine.observations import SeenCall
from loopwarden.engine.rules import Kind
from loopwarden.redact import excerpt

EXPIRY = 200  # calls without activity
_NEARBY = 10  # calls
_MAX_CASES = 1000

# The statuses that may follow each. A failure that comes back takes its old case up again.
_NEXT: dict[Status, tuple[Status, ...]] = {
    "open": ("open", "recovered", "changed", "unknown", "expired", "dismissed"),
    "changed": ("open",),
    "unknown": ("open", "recovered", "changed"),
    "recovered": ("open",),
    "expired": (),
    "dismissed": (),
}

# These have no failure to show, and no passing check to end them: a little news can be a mere pause.
_DIFFUSE: tuple[Pattern, ...] = ("repeat", "reread", "no-op", "cycle", "feedback", "monologue", "same-answer")


class Evidence(Struct, frozen=True):
    command: str
    excerpt: str
    edited: tuple[str, ...]  # activity between the rounds, not the cause
    folder: str | None
    rounds: int
    attempts: int


class Case(Struct, frozen=True):
    id: int
    kind: Kind
    pattern: Pattern
    agent: str
    opened_at: int
    calls: tuple[int, ...]
    status: Status
    summary: str
    evidence: Evidence
    next_check: str


@dataclass(eq=False, slots=True)
class CaseFile:
    """A case while it can still change."""

    id: int
    agent: str
    opened_at: int
    active_at: int
    lead: Streak
    status: Status = "open"
    streaks: dict[Streak, int] = field(default_factory=dict)  # with the rounds that each had on joining
    final: Case | None = None  # the case as its stretch left it
    before_prompt: bool = False  # the person has spoken since its latest round
    is_intended: bool = False  # it was dismissed, and the same loop may go on

    def move(self, status: Status) -> None:
        if status in _NEXT[self.status]:
            self.status = status

    @property
    def solved(self) -> bool:
        return self.status == "recovered" and self.lead.pattern not in _DIFFUSE

    @property
    def further_rounds(self) -> int:
        """Fruitless rounds since the case opened."""
        return max(streak.rounds - on_joining for streak, on_joining in self.streaks.items())

    def is_same_loop(self, streak: Streak) -> bool:
        calls = {call for own in self.streaks for call in own.repeated}
        same_result = any(own.excerpt == streak.excerpt for own in self.streaks)
        if streak.repeated and streak.repeated <= calls:
            return same_result or streak.pattern in _DIFFUSE
        same_pattern = any(own.pattern == streak.pattern for own in self.streaks)
        has_telling_result = bool(streak.excerpt) and streak.pattern not in _DIFFUSE
        return same_pattern and same_result and (has_telling_result or not streak.repeated)

    def view(self) -> Case:
        if self.final:
            return replace(self.final, status=self.status)
        lead = self.lead
        wording = WORDING[lead.pattern]
        edited = tuple(dict.fromkeys(path for streak in self.streaks for path in streak.edited))
        return Case(
            id=self.id,
            kind=lead.kind,
            pattern=lead.pattern,
            agent=self.agent,
            opened_at=self.opened_at,
            calls=tuple(sorted({call for streak in self.streaks for call in streak.calls})),
            status=self.status,
            summary=wording.summary.format(rounds=lead.rounds, attempts=lead.attempts),
            evidence=Evidence(excerpt(lead.command), lead.excerpt, edited, lead.folder, lead.rounds, lead.attempts),
            next_check=wording.next_check,
        )


class Casebook:
    def __init__(self, opened: int = 0) -> None:
        self.files: list[CaseFile] = []
        self.opened = opened
        self.live: list[CaseFile] = []  # those whose stretch goes on
        self._ended: list[CaseFile] = []  # lately, by a new task or a dismissal
        self._ended_streaks: set[Streak] = set()
        self._prompted_at = 0  # the latest call before the person's latest prompt

    @property
    def open_files(self) -> list[CaseFile]:
        return [case for case in self.live if case.status == "open"]

    @property
    def intended_files(self) -> list[CaseFile]:
        return [case for case in self._ended if case.is_intended]

    def file(self, report: Report, agent: str, latest_call: int) -> None:
        streak, status = report
        case = next((case for case in reversed(self.live) if streak in case.streaks), None)
        if status != "open":
            if case and streak is case.lead:
                case.move(status)
            return
        if case is None and (intended := self._intended_case(streak, agent)):
            intended.active_at = latest_call
            self._ended_streaks.add(streak)
            return
        if case is None or case.solved:
            case = self._same_stretch(streak, agent, latest_call) or self._open(streak, agent, latest_call)
            if len(case.streaks) < MAX_LISTED:
                case.streaks.setdefault(streak, streak.rounds)
        if case.status != "open" and streak in case.streaks:
            case.lead = streak
        case.active_at, case.before_prompt = latest_call, False
        case.move("open")

    def see_prompt(self, latest_call: int, *, new_task: bool) -> None:
        """The person has spoken. A new task ends every stretch, and with it what they said was intended."""
        self._prompted_at = latest_call
        for case in self.live:
            case.before_prompt = True
        if new_task:
            for case in self._ended:
                case.is_intended = False
            for case in self.live.copy():
                self._end_stretch(case, "unknown")

    def see_success(self, call: SeenCall) -> None:
        """Detectors no longer follow a stretch that has ended, so its failing command's success is noted here."""
        for case in self._ended:
            was_failing = case.lead.pattern not in (*_DIFFUSE, "oscillation")
            if was_failing and case.agent == call.agent and call.call_key in case.lead.repeated:
                case.move("recovered")
                case.is_intended = False

    def dismiss(self, case_id: int) -> None:
        for case in self.open_files:
            if case.id == case_id:
                case.is_intended = True
                self._end_stretch(case, "dismissed")

    def take_ended_streaks(self) -> set[Streak]:
        """Those that the detectors have yet to forget."""
        ended, self._ended_streaks = self._ended_streaks, set()
        return ended

    def age(self, latest_call: int) -> None:
        for case in self.live:
            if latest_call - case.active_at >= EXPIRY:
                case.move("expired")
                case.final = case.view()
        self.live = [case for case in self.live if not case.final]
        self._ended = [case for case in self._ended if latest_call - case.active_at < EXPIRY]

    def _end_stretch(self, case: CaseFile, status: Status) -> None:
        case.move(status)
        case.final = case.view()
        self.live.remove(case)
        self._ended = [*self._ended[1 - MAX_LISTED :], case]
        self._ended_streaks.update(case.streaks)

    def _intended_case(self, streak: Streak, agent: str) -> CaseFile | None:
        return next((case for case in self.intended_files if case.agent == agent and case.is_same_loop(streak)), None)

    def _same_stretch(self, streak: Streak, agent: str, latest_call: int) -> CaseFile | None:
        began = streak.calls[0] if streak.calls else 0
        for case in reversed(self.live):
            recovered_long_ago = case.status == "recovered" and latest_call - case.active_at > _NEARBY
            if case.agent != agent or case.solved or recovered_long_ago:
                continue
            parted_by_prompt = case.before_prompt and began > self._prompted_at
            if parted_by_prompt and not case.is_same_loop(streak):
                continue
            follows_on = streak.pattern in _DIFFUSE or case.lead.pattern in _DIFFUSE
            if began <= case.active_at + (_NEARBY if follows_on else 0):
                return case
        return None

    def _open(self, streak: Streak, agent: str, latest_call: int) -> CaseFile:
        self.opened += 1
        case = CaseFile(self.opened, agent, latest_call, latest_call, streak)
        self.files = [*self.files[1 - _MAX_CASES :], case]
        self.live = [*self.live[1 - MAX_LISTED :], case]
        return case
