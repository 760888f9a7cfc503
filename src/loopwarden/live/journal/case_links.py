"""Find the case that a stored nudge or dismissal was about.

Cases are worked out anew from the journal, and other detectors number them otherwise, open them later or not at all.
Calls keep their numbers, so a case is known by its calls.
"""

from collections import deque
from collections.abc import Collection

from loopwarden.engine.cases import Case, CaseFile
from loopwarden.engine.session import Session
from loopwarden.live.journal.entries import Dismissed, Told

_KEPT_AT_EACH_END = 4  # calls
_MAX_WAITING = 40
_MAX_FORMER = 200
_NEARBY = 12  # calls by which a verdict can come after its case's latest round


def landmarks(case: Case) -> tuple[int, ...]:
    """The calls that are stored with a verdict or a dismissal."""
    return tuple(dict.fromkeys((*case.calls[:_KEPT_AT_EACH_END], *case.calls[-_KEPT_AT_EACH_END:])))


def with_landmarks(dismissed: Dismissed, shown: list[Case]) -> Dismissed:
    """The person names a case by the id that they were shown, which may be from before an upgrade."""
    case = next((case for case in shown if case.id == dismissed.case), None)
    return Dismissed(case.id, landmarks(case)) if case else dismissed


class CaseLinks:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._waiting: deque[tuple[Told | Dismissed, Collection[int]]] = deque(maxlen=_MAX_WAITING)
        self._former: dict[int, tuple[int, ...]] = {}  # the first release stored no calls, only its own ids

    def apply(self, entry: Told | Dismissed) -> int | None:
        """The id that its case has now, or None if that has not opened yet."""
        calls = entry.calls or self._former.get(entry.case, ())
        if isinstance(entry, Told) and not entry.calls:
            case = self._sharing([entry.at], entry) or self._sharing(calls, entry) or self._active_near(entry)
            calls = self._remember(entry.case, landmarks(case.view()) if case else (entry.at,))
        elif calls:
            case = self._sharing(calls, entry)
        else:
            case = next((case for case in self._live if case.id == entry.case), None)
        if case is None:
            self._waiting.append((entry, calls))
            return None
        self._carry_out(entry, case)
        return case.id

    def see_new_case(self) -> None:
        for waiting in self._waiting.copy():
            entry, calls = waiting
            if case := self._sharing(calls, entry):
                self._waiting.remove(waiting)
                self._carry_out(entry, case)

    @property
    def _live(self) -> list[CaseFile]:
        return self._session.casebook.live

    def _carry_out(self, entry: Told | Dismissed, case: CaseFile) -> None:
        if isinstance(entry, Told):
            self._session.note_delivery(entry.action, case.id)
        else:
            self._session.dismiss(case.id)

    def _sharing(self, calls: Collection[int], entry: Told | Dismissed) -> CaseFile | None:
        wanted = set(calls)
        sharing = [case for case in self._live if not wanted.isdisjoint(case.view().calls)]
        return _likeliest(sharing, entry.case)

    def _active_near(self, told: Told) -> CaseFile | None:
        near = [case for case in self._live if case.status == "open" and told.at - case.active_at <= _NEARBY]
        without_calls = [case for case in self._live if case.id == told.case and not case.view().calls]
        return _likeliest(without_calls or near, told.case)

    def _remember(self, former_id: int, calls: tuple[int, ...]) -> tuple[int, ...]:
        self._former[former_id] = calls
        if len(self._former) > _MAX_FORMER:
            del self._former[next(iter(self._former))]
        return calls


def _likeliest(cases: list[CaseFile], stored_id: int) -> CaseFile | None:
    return max(cases, key=lambda case: (case.status == "open", case.id == stored_id, case.id), default=None)
