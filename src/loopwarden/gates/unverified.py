"""Record that a gate could not decide."""

from pathlib import Path

from loopwarden.gates.entries import Checked, Missed
from loopwarden.gates.roots import Roots
from loopwarden.redact import excerpt


def note_missed_call(roots: Roots, folder: Path) -> None:
    for root in roots.gated_roots(folder):
        roots.add(Missed(str(root), roots.now))


def note_missed_turn_end(roots: Roots, folder: Path, note: str) -> None:
    """The turn's work stays open, so the next end of a turn takes it up."""
    for root in dict.fromkeys([*roots.gated_roots(folder), *map(Path, roots.ledger.open_work)]):
        _record(roots, root, note)


def note_unchecked_work(roots: Roots, note: str) -> bool:
    """The run has ended in mid-turn. Says whether that left anything unchecked."""
    unchecked = False
    for root, work in roots.ledger.open_work.items():
        latest = roots.ledger.checks.get(root)
        if latest and latest.held:  # red says more
            continue
        decided_at = latest.time if latest else 0
        worked_since = any(span.may_write and span.began > decided_at for span in work.spans.values())
        if worked_since and roots.ledger.repositories[root].pinned.check:
            _record(roots, Path(root), note)
            unchecked = True
    return unchecked


def _record(roots: Roots, root: Path, note: str) -> None:
    check = roots.declared(root).check
    roots.add(Checked(str(root), "unverified", roots.now, excerpt(check.line) if check else "", note=note))
