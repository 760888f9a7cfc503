"""A live run as one round of an outer loop."""

from msgspec.structs import replace

from loopwarden.engine.cases import Case
from loopwarden.engine.detectors.streak import Status
from loopwarden.engine.endings import EndingTracker, RunEnding
from loopwarden.engine.restarts import Restarts, case_of, with_round
from loopwarden.engine.rules import Rules
from loopwarden.live.journal.entries import Restarted


class Round:
    """The case of a row of runs is always in the latest of them, so that there is only one."""

    def __init__(self) -> None:
        self.tracker = EndingTracker()
        self.start: Restarted | None = None
        self.row: Restarts | None = None  # that ends with this run, while it rests
        self.is_followed = False
        self.is_dismissed = False

    @property
    def earlier(self) -> Restarts | None:
        return self.start.earlier if self.start else None

    @property
    def is_over_for_good(self) -> bool:
        return self.is_followed or self.is_dismissed or self.tracker.only_prompt is None

    def end_with(self, ending: RunEnding) -> Restarts:
        self.row = with_round(self.earlier, ending, self.start.pause if self.start else 0)
        return self.row

    def cases(self, rules: Rules, folder: str | None) -> list[Case]:
        if self.is_followed:
            return []
        if self.row and self.row.is_loop(rules):
            case = case_of(self.row, rules, folder, is_own_round=True)
            return [replace(case, status=self._status("open"))]
        if self.earlier and self.earlier.is_loop(rules):
            case = case_of(self.earlier, rules, folder, is_own_round=False)
            return [replace(case, status=self._status("changed" if self.row else "open"))]
        return []

    def _status(self, by_itself: Status) -> Status:
        if by_itself != "open":
            return by_itself
        if self.is_dismissed:
            return "dismissed"
        return "open" if self.tracker.only_prompt else "unknown"
