"""Take a dismissal back.

The detectors forget a dismissed case, so it cannot simply be opened again. The run is replayed without the dismissal.
"""

from collections.abc import Iterable

from loopwarden.live.journal.entries import Dismissed, Entry, Undismissed


def takes_one_back(entries: Iterable[Entry]) -> bool:
    return any(isinstance(entry, Undismissed) for entry in entries)


def without_those_taken_back(entries: list[Entry]) -> list[Entry]:
    kept: list[Entry] = []
    undone: list[Undismissed] = []
    for entry in reversed(entries):
        if isinstance(entry, Undismissed):
            undone.append(entry)
        elif not any(_takes_back(later, entry) for later in undone):
            kept.append(entry)
    return kept[::-1]


def _takes_back(later: Undismissed, entry: Entry) -> bool:
    if not isinstance(entry, Dismissed):
        return False
    has_same_calls = bool(entry.calls) and entry.calls == later.calls  # an upgrade can renumber the cases
    return has_same_calls or entry.case == later.case
