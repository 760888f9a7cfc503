"""Find the case that a stored nudge or dismissal was about.

Cases are worked out anew from the journal, and other detectors number them otherwise, open them later or not at all.
Calls keep their numbers, so a case is known by its calls. This is the only live module that looks into the casebook.
"""

from collections import deque
from collections.abc import Collection

from msgspec.structs import replace

from loopwarden.bounded import BoundedDict
from loopwarden.engine.cases import Case, CaseFile
from loopwarden.engine.session import Session
from loopwarden.live.journal.entries import Dismissed, Entry, Told, Undismissed

_KEPT_AT_EACH_END = 4  # calls
_MAX_WAITING = 40
_MAX_FORMER = 200
_NEARBY = 12  # calls by which a verdict can come after its case's latest round


def landmarks(case: Case) -> tuple[int, ...]:
    """Return the calls that are stored with a verdict or a dismissal."""
    calls = case.all_calls
    return tuple(dict.fromkeys((*calls[:_KEPT_AT_EACH_END], *calls[-_KEPT_AT_EACH_END:])))


def with_landmarks(entry: Entry, shown: list[Case]) -> Entry:
    """The person dismisses a case by the id that they were shown, which may be from before an upgrade."""
    if isinstance(entry, Dismissed | Undismissed):
        for case in shown:
            if case.id == entry.case:
                return replace(entry, calls=landmarks(case))
    return entry


class CaseLinks:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._cases_opened = 0
        self._waiting: deque[tuple[Told | Dismissed, Collection[int]]] = deque(maxlen=_MAX_WAITING)
        # The first release stored no calls, only its own ids. These are the calls that each id was found to mean.
        self._former: BoundedDict[int, tuple[int, ...]] = BoundedDict(_MAX_FORMER)

    def number_cases_after(self, case_id: int) -> None:
        self._session.casebook.opened = self._cases_opened = case_id

    def apply(self, entry: Told | Dismissed) -> int | None:
        """Return the id that the entry's case has now, or None if that has not opened yet."""
        case, calls = self._find(entry)
        if case is None:
            self._waiting.append((entry, calls))
            return None
        self._carry_out(entry, case)
        return case.id

    def link_new_cases(self) -> None:
        """If a case has just opened, apply the entries that were waiting for it."""
        if self._session.casebook.opened == self._cases_opened:
            return
        self._cases_opened = self._session.casebook.opened
        for waiting in self._waiting.copy():
            entry, calls = waiting
            if case := self._sharing(calls, entry):
                self._waiting.remove(waiting)
                self._carry_out(entry, case)

    @property
    def _live(self) -> list[CaseFile]:
        return self._session.casebook.live

    def _find(self, entry: Told | Dismissed) -> tuple[CaseFile | None, tuple[int, ...]]:
        """Return the entry's case if it is there, and the calls by which it is known."""
        if entry.calls:
            return self._sharing(entry.calls, entry), entry.calls
        if isinstance(entry, Told):
            case = self._case_of_former_verdict(entry)
            self._former[entry.case] = landmarks(case.view()) if case else (entry.at,)
            return case, self._former[entry.case]
        if calls := self._former.get(entry.case):
            return self._sharing(calls, entry), calls
        return next((case for case in self._live if case.id == entry.case), None), ()

    def _case_of_former_verdict(self, told: Told) -> CaseFile | None:
        if case := self._sharing([told.at], told):
            return case
        if case := self._sharing(self._former.get(told.case, ()), told):
            return case
        without_calls = [case for case in self._live if case.id == told.case and not case.calls]
        nearby = [case for case in self._live if case.status == "open" and told.at - case.active_at <= _NEARBY]
        return _likeliest(without_calls or nearby, told.case)

    def _sharing(self, calls: Collection[int], entry: Told | Dismissed) -> CaseFile | None:
        wanted = set(calls)
        sharing = [case for case in self._live if not wanted.isdisjoint(case.calls)]
        return _likeliest(sharing, entry.case)

    def _carry_out(self, entry: Told | Dismissed, case: CaseFile) -> None:
        if isinstance(entry, Told):
            self._session.note_delivery(entry.action, case.id)
        else:
            self._session.dismiss(case.id)


def _likeliest(cases: list[CaseFile], stored_id: int) -> CaseFile | None:
    return max(cases, key=lambda case: (case.status == "open", case.id == stored_id, case.id), default=None)
