"""How streaks join cases. One stretch of being stuck is one case, however many detectors see it."""

from collections import deque

from loopwarden.bounded import remove_where
from loopwarden.engine.cases import CaseFile
from loopwarden.engine.detectors.streak import MAX_LISTED, Report, Status, Streak
from loopwarden.engine.observations import SeenCall
from loopwarden.engine.rules import Rules

EXPIRY = 200  # calls without activity
_NEARBY = 10  # calls
_MAX_CASES = 1000


class Casebook:
    def __init__(self, rules: Rules, opened: int = 0) -> None:
        self.files: deque[CaseFile] = deque(maxlen=_MAX_CASES)
        self.opened = opened
        self._rules = rules
        self._live: deque[CaseFile] = deque(maxlen=MAX_LISTED)
        self._ended: deque[CaseFile] = deque(maxlen=MAX_LISTED)  # lately, by a new task or a dismissal
        self._ended_streaks: set[Streak] = set()
        self._prompted_at = 0  # the latest call before the person's latest prompt

    @property
    def live(self) -> list[CaseFile]:
        """The cases whose stretch goes on."""
        return list(self._live)

    @property
    def open_files(self) -> list[CaseFile]:
        return [case for case in self._live if case.status == "open"]

    @property
    def intended_files(self) -> list[CaseFile]:
        return [case for case in self._ended if case.is_intended]

    def file(self, report: Report, agent: str, latest_call: int) -> None:
        streak, status = report.streak, report.status
        case = next((case for case in reversed(self._live) if streak in case.streaks), None)
        if status == "open":
            self._file_round(streak, case, agent, latest_call)
        elif case and streak is case.lead:
            case.move(status)

    def covers(self, streak: Streak, agent: str, latest_call: int) -> bool:
        """Has this streak's stretch a case already, or did the person say that it is intended?"""
        return bool(self._case_of_same_stretch(streak, agent, latest_call) or self._intended_case(streak, agent))

    def see_prompt(self, latest_call: int, *, new_task: bool) -> None:
        """The person has spoken. A new task ends all stretches but a complaint's, and what they said was intended."""
        self._prompted_at = latest_call
        for case in self._live:
            case.has_prompt_since = True
        if new_task:
            for case in self._ended:
                case.is_intended = False
            for case in self.live:
                if case.lead.pattern.spans_tasks:
                    self._ended_streaks.update(case.streaks.keys() - {case.lead})
                else:
                    self._end_stretch(case, "unknown")

    def end_all_stretches(self) -> None:
        for case in self.live:
            self._end_stretch(case, "unknown")

    def see_success(self, call: SeenCall) -> None:
        """Detectors no longer follow a stretch that has ended, so its failing command's success is noted here."""
        for case in self._ended:
            if _was_failing(case, call):
                case.move("recovered")
                case.is_intended = False

    def dismiss(self, case_id: int) -> None:
        for case in self.open_files:
            if case.id == case_id:
                case.is_intended = True
                self._end_stretch(case, "dismissed")

    def take_ended_streaks(self) -> set[Streak]:
        """The streaks that the detectors have yet to forget."""
        ended, self._ended_streaks = self._ended_streaks, set()
        return ended

    def expire_quiet_cases(self, latest_call: int) -> None:
        if not (self._live or self._ended):
            return

        def is_quiet(case: CaseFile) -> bool:
            return latest_call - case.active_at >= EXPIRY

        remove_where(self._ended, is_quiet)
        for case in remove_where(self._live, is_quiet):
            case.close("expired")

    def _file_round(self, streak: Streak, case: CaseFile | None, agent: str, latest_call: int) -> None:
        if case is None and (intended := self._intended_case(streak, agent)):
            intended.active_at = latest_call
            self._ended_streaks.add(streak)
            return
        if case is None or case.is_solved:
            case = self._case_of_same_stretch(streak, agent, latest_call) or self._open(streak, agent, latest_call)
            if len(case.streaks) < MAX_LISTED:
                case.streaks.setdefault(streak, streak.rounds)
        takes_case_up_again = case.status != "open" and streak in case.streaks
        if takes_case_up_again:
            case.lead = streak
        case.active_at = latest_call
        case.has_prompt_since = False
        case.move("open")

    def _end_stretch(self, case: CaseFile, status: Status) -> None:
        case.close(status)
        self._live.remove(case)
        self._ended.append(case)
        self._ended_streaks.update(case.streaks)

    def _intended_case(self, streak: Streak, agent: str) -> CaseFile | None:
        for case in self.intended_files:
            if case.agent == agent and case.is_same_loop(streak):
                return case
        return None

    def _case_of_same_stretch(self, streak: Streak, agent: str, latest_call: int) -> CaseFile | None:
        for case in reversed(self._live):
            if case.agent != agent or _is_over(case, latest_call):
                continue
            if self._continues(case, streak):
                return case
        return None

    def _continues(self, case: CaseFile, streak: Streak) -> bool:
        began_at = streak.calls[0] if streak.calls else 0
        is_parted_by_prompt = case.has_prompt_since and began_at > self._prompted_at
        if is_parted_by_prompt and not case.is_same_loop(streak):
            return False
        if streak.pattern.is_diffuse or case.lead.pattern.is_diffuse:
            return began_at <= case.active_at + _NEARBY
        return began_at <= case.active_at

    def _open(self, streak: Streak, agent: str, latest_call: int) -> CaseFile:
        self.opened += 1
        case = CaseFile(
            self.opened, agent, opened_at=latest_call, active_at=latest_call, lead=streak, rules=self._rules
        )
        self.files.append(case)
        self._live.append(case)
        return case


def _is_over(case: CaseFile, latest_call: int) -> bool:
    recovered_long_ago = case.status == "recovered" and latest_call - case.active_at > _NEARBY
    return case.is_solved or recovered_long_ago


def _was_failing(case: CaseFile, call: SeenCall) -> bool:
    """Is this the call that kept failing in the case?"""
    pattern = case.lead.pattern
    if pattern.is_diffuse or not pattern.counts_failures:
        return False
    return case.agent == call.agent and call.call_key in case.lead.call_keys
