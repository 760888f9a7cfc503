"""Record that a gate could not decide."""

from pathlib import Path

from loopwarden.gates.entries import Checked, Missed
from loopwarden.gates.ledger import Ledger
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
    """Record what a turn that was cut short has left unchecked, and say whether there is any."""
    unchecked = [root for root in roots.ledger.open_work if has_unchecked_work(roots.ledger, root)]
    for root in unchecked:
        _record(roots, Path(root), note)
    return bool(unchecked)


def has_unchecked_work(ledger: Ledger, root: str) -> bool:
    gated, latest = ledger.repositories[root], ledger.checks.get(root)
    if not gated.pinned.check:
        return False
    if latest is None:
        return gated.work.may_have_written
    if latest.held:  # red says more
        return False
    return any(span.may_write and span.began > latest.time for span in gated.work.spans.values())


def _record(roots: Roots, root: Path, note: str) -> None:
    check = roots.declared(root).check
    command = excerpt(check.line) if check else ""
    roots.add(Checked(str(root), "unverified", roots.now, command, note=note))
