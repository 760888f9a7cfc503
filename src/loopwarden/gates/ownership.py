"""Whose change is it? Several runs and the person can share one worktree.

An edit is known by its words, for as long as the file holds them. Any other change belongs to the call that ran when
the file last changed.
"""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Literal, NamedTuple
from zlib import crc32

from loopwarden.gates.ledger import Span, Work
from loopwarden.gates.repository import path_of

Owner = Literal[
    "own",  # this turn's
    "shared",  # this turn's, or that of another run whose command ran at the same time
    "inherited",  # an interrupted turn's
    "doubtful",  # no call is known to have made it, but one of this run's could have
    "foreign",
]

_SLACK = 0.005  # seconds by which a file's time can lag the clock
_WORD = re.compile(rb"\w{2,}")
_SAMPLED_WORDS = 16
_MAX_READ = 2**21  # bytes

# How strong a claim a call has on a file that changed while it ran.
_NO_CLAIM, _MIGHT_WRITE, _WRITES, _NAMES_IT = range(4)


def sample_of_words(new_text: str, old_text: str) -> frozenset[int]:
    """Checksums of a few words that an edit brings. They outlast a formatter, and tell nothing of the text's order."""
    added = _checksums(new_text.encode("utf-8", "replace")) - _checksums(old_text.encode("utf-8", "replace"))
    return frozenset(sorted(added)[:_SAMPLED_WORDS])


def owner_of(path: str, content: str, root: Path, work: Work, others: list[Span]) -> Owner:
    if work.own.get(path) == content:
        return "own"
    file = path_of(root, path)
    spans = list(work.spans.values())
    current = [span for span in spans if span.turn == "current"]
    if _edit_survives(current, path, file):
        return "own"
    if work.inherited.get(path) == content:
        return "inherited"
    changed = _changed_at(file, root, since=work.began or 0)
    if changed is None or changed < spans[0].began - _SLACK:  # clocks disagree, or that call is long forgotten
        return "own" if any(span.reach in ("writes", "looks") or path in span.paths for span in current) else "doubtful"
    return _owner_by_time(_Change(path, changed, is_deletion=not content), spans, others) or (
        "doubtful" if _edit_survives(spans, path, file) else "foreign"
    )


def was_touched(file: Path, root: Path, work: Work) -> bool:
    """Did the file last change during one of the run's calls?"""
    changed = _changed_at(file, root, since=0)
    return changed is not None and any(_ran_at(span, changed) for span in work.spans.values())


class _Change(NamedTuple):
    path: str
    time: float  # for a deletion, that of its folder, which any later change there moves on
    is_deletion: bool

    def claim_of(self, span: Span) -> int:
        if self.time < span.began - _SLACK:
            return _NO_CLAIM
        if self.is_deletion and any(PurePosixPath(self.path).is_relative_to(name) for name in span.removes):
            return _NAMES_IT
        during = _ran_at(span, self.time)
        if during and self.path in span.paths:
            # An edit that was broken off was waiting for the person's consent, and never happened.
            never_ran = span.turn == "abandoned" and span.reach is None
            return _NO_CLAIM if never_ran else _NAMES_IT
        if span.turn == "abandoned":
            return _NO_CLAIM
        if during and span.reach == "writes":
            return _WRITES
        return _MIGHT_WRITE if span.left_a_job or (during and span.reach == "looks") else _NO_CLAIM

    def strongest_claim(self, spans: Iterable[Span]) -> int:
        return max(map(self.claim_of, spans), default=_NO_CLAIM)


def _owner_by_time(change: _Change, spans: list[Span], others: list[Span]) -> Owner | None:
    """None where no call of any run can have made the change."""
    this_turns = change.strongest_claim(span for span in spans if span.turn == "current")
    ours = change.strongest_claim(spans)
    # Another run's call that never ended may be long dead, so it cannot take a change from a call of ours.
    theirs = change.strongest_claim(span for span in others if span.ended or span.paths)
    theirs_running = change.strongest_claim(span for span in others if not span.ended)
    earlier_commands = [span for span in spans if span.reach == "writes" and span.began <= change.time]
    may_be_older = change.is_deletion and bool(earlier_commands) and theirs < _NAMES_IT
    if theirs > ours or (theirs_running and not ours):
        return "doubtful" if may_be_older else "foreign"
    if ours > this_turns:
        return "inherited"
    if ours:
        return "shared" if max(theirs, theirs_running) >= ours else "own"
    own_calls_then = [span for span in spans if _ran_at(span, change.time)]
    if may_be_older and own_calls_then and earlier_commands[-1].turn == "current":
        return "own"  # an edit beside it has moved the folder's time on
    # A command can leave a process behind that nothing tells of.
    return "doubtful" if earlier_commands or any(span.reach for span in own_calls_then) else None


def _edit_survives(spans: list[Span], path: str, file: Path) -> bool:
    samples = [words for span in spans if span.turn != "abandoned" and (words := span.paths.get(path)) is not None]
    if not samples:
        return False
    present: set[int] = set()
    with suppress(OSError):
        if file.is_file():
            with file.open("rb") as stream:
                present = _checksums(stream.read(_MAX_READ))
    return any(len(words & present) * 2 >= len(words) for words in samples)


def _checksums(text: bytes) -> set[int]:
    return set(map(crc32, _WORD.findall(text)))


def _ran_at(span: Span, moment: float) -> bool:
    return span.began - _SLACK <= moment and (span.ended is None or moment <= span.ended)


def _changed_at(file: Path, root: Path, since: float) -> float | None:
    """A file that was deleted, or moved with its folder, shows the time only on a folder above it."""
    for candidate in (file, *(folder for folder in file.parents if folder.is_relative_to(root))):
        with suppress(OSError):
            if (changed := candidate.lstat().st_ctime) >= since - _SLACK:
                return changed
    return None
