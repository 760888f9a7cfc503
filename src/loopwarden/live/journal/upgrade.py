"""Take a long run up again when no checkpoint fits, as after an upgrade.

A whole replay would outlast a hook. So what the last snapshot shows of the older calls stands, and the detectors see
only the latest entries, which are more than any of them remembers.
"""

from loopwarden.engine.observations import SeenCall
from loopwarden.live.journal.database import Journal
from loopwarden.live.journal.dismissals import without_those_taken_back
from loopwarden.live.journal.entries import Began, Entry
from loopwarden.live.journal.state import RunState
from loopwarden.views.snapshot import LiveRun

MAX_REPLAYED = 4000  # entries

# Most entries are of these kinds, and the snapshot or the latest entries tell all that is needed of them.
_PASSED_OVER = ("call", "began", "batch", "heard", "message", "ran", "wrote")


def resumed(journal: Journal, key: int, shown: LiveRun, length: int) -> RunState:
    start = length - MAX_REPLAYED
    latest = without_those_taken_back(list(journal.entries(key, start)))
    cut, first_call = _cut_between_cases(latest, shown)
    state = RunState(shown.format, shown.id)
    state.start_from(shown, first_call)
    for entry in (*journal.entries_before(key, start, except_tags=_PASSED_OVER), *latest[:cut]):
        state.recall(entry)
    for entry in latest[cut:]:
        state.apply(entry)
    return state


def _cut_between_cases(entries: list[Entry], shown: LiveRun) -> tuple[int, int]:
    """Return the index at which to start the replay, and its first call. A case cut in two would be listed twice."""
    calls = [(index, entry.number) for index, entry in enumerate(entries) if isinstance(entry, Began | SeenCall)]
    if not calls:
        return 0, shown.calls + 1
    stretches = [(case.all_calls[0], case.all_calls[-1]) for case in shown.cases if case.calls]
    for index, number in calls[: len(calls) // 2]:
        if not any(first < number <= last for first, last in stretches):
            return index, number
    return calls[0]
