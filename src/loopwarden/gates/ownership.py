"""Whose change is it? Several runs and the person can share one worktree.

An edit is known by its words, for as long as the file holds them. Any other change belongs to the call that ran when
the file last changed.
"""

from collections.abc import Iterable
from contextlib import suppress
from enum import IntEnum
from pathlib import Path, PurePosixPath
from typing import Literal, NamedTuple
from zlib import crc32

from loopwarden.gates.file_names import path_of
from loopwarden.gates.work import Span, Work
from loopwarden.regexes import regex

Owner = Literal[
    "own",  # this turn's
    "shared",  # this turn's, or that of another run whose command ran at the same time
    "inherited",  # an interrupted turn's
    "doubtful",  # no call is known to have made it, but one of this run's could have
    "foreign",
]

_SLACK = 0.005  # seconds by which a file's time can lag the clock
_WORD = regex(rb"\w{2,}")
_SAMPLED_WORDS = 16
_MAX_READ = 2**21  # bytes


class _Claim(IntEnum):
    """How strong a claim a call has on a file that has changed."""

    NONE = 0
    MIGHT_WRITE = 1
    WRITES = 2
    NAMES_IT = 3


class _Change(NamedTuple):
    path: str
    time: float  # for a deletion, that of its folder, which any later change there moves on
    is_deletion: bool


def sample_of_words(new_text: str, old_text: str) -> frozenset[int]:
    """Return checksums of a few words that an edit brings. They outlast a formatter, and hide the text's order."""
    added = _checksums(new_text.encode("utf-8", "replace")) - _checksums(old_text.encode("utf-8", "replace"))
    return frozenset(sorted(added)[:_SAMPLED_WORDS])


def owner_of(path: str, content: str, root: Path, work: Work, others: list[Span]) -> Owner:
    """`others` are the calls that other runs made in the repository meanwhile."""
    if work.own.get(path) == content:
        return "own"
    file = path_of(root, path)
    if _edit_survives(work.current_spans, path, file):
        return "own"
    if work.inherited.get(path) == content:
        return "inherited"
    spans = list(work.spans.values())
    changed_at = _changed_at(file, root, since=work.began)
    if changed_at is None or changed_at < spans[0].began - _SLACK:  # clocks disagree, or that call is long forgotten
        return _owner_without_time(path, work.current_spans)
    if owner := _owner_by_time(_Change(path, changed_at, is_deletion=not content), spans, others):
        return owner
    if _edit_survives(spans, path, file):
        return "doubtful"
    return "foreign"


def was_touched(file: Path, root: Path, work: Work) -> bool:
    """Did the file last change during one of the run's calls?"""
    changed_at = _changed_at(file, root, since=0)
    if changed_at is None:
        return False
    return any(_ran_at(span, changed_at) for span in work.spans.values())


def _owner_without_time(path: str, current: list[Span]) -> Owner:
    if any(span.is_command or path in span.paths for span in current):
        return "own"
    return "doubtful"


def _owner_by_time(change: _Change, spans: list[Span], others: list[Span]) -> Owner | None:
    """Return None where no call of any run can have made the change."""
    ours = _strongest_claim(change, spans)
    this_turns = _strongest_claim(change, (span for span in spans if span.turn == "current"))
    # Another run's call that never ended may be long dead, so it cannot take a change from a call of ours.
    theirs = _strongest_claim(change, (span for span in others if span.ended or span.paths))
    theirs_running = _strongest_claim(change, (span for span in others if not span.ended))
    only_theirs_ran = ours == _Claim.NONE and theirs_running > _Claim.NONE
    if theirs > ours or only_theirs_ran:
        if theirs < _Claim.NAMES_IT and _may_be_older(change, spans):
            return "doubtful"
        return "foreign"
    if ours == _Claim.NONE:
        return _owner_without_claim(change, spans)
    if ours > this_turns:
        return "inherited"
    if max(theirs, theirs_running) >= ours:
        return "shared"
    return "own"


def _owner_without_claim(change: _Change, spans: list[Span]) -> Owner | None:
    earlier_commands = _commands_before(change, spans)
    calls_then = [span for span in spans if _ran_at(span, change.time)]
    edit_moved_folders_time = bool(calls_then) and _may_be_older(change, spans)
    if edit_moved_folders_time and earlier_commands[-1].turn == "current":
        return "own"
    # A command can leave a process behind that nothing tells of.
    if earlier_commands or any(span.reach for span in calls_then):
        return "doubtful"
    return None


def _may_be_older(change: _Change, spans: list[Span]) -> bool:
    """A file can have been deleted by an earlier command of ours, well before the time that its folder shows."""
    return change.is_deletion and bool(_commands_before(change, spans))


def _commands_before(change: _Change, spans: list[Span]) -> list[Span]:
    return [span for span in spans if span.reach == "writes" and span.began <= change.time]


def _strongest_claim(change: _Change, spans: Iterable[Span]) -> _Claim:
    return max((_claim_of(span, change) for span in spans), default=_Claim.NONE)


def _claim_of(span: Span, change: _Change) -> _Claim:
    if change.time < span.began - _SLACK:
        return _Claim.NONE
    if change.is_deletion and _removes(span, change.path):
        return _Claim.NAMES_IT
    ran_then = _ran_at(span, change.time)
    if ran_then and change.path in span.paths:
        # An edit that was broken off was waiting for the person's consent, and never happened.
        never_ran = span.turn == "abandoned" and span.reach is None
        return _Claim.NONE if never_ran else _Claim.NAMES_IT
    if span.turn == "abandoned":
        return _Claim.NONE
    if ran_then and span.is_command:
        return _Claim.WRITES if span.reach == "writes" else _Claim.MIGHT_WRITE
    if span.left_a_job:
        return _Claim.MIGHT_WRITE
    return _Claim.NONE


def _removes(span: Span, path: str) -> bool:
    return any(PurePosixPath(path).is_relative_to(name) for name in span.removes)


def _edit_survives(spans: list[Span], path: str, file: Path) -> bool:
    """Does the file still hold at least half the sampled words of one of these edits?"""
    named = [span.paths.get(path) for span in spans if span.turn != "abandoned"]
    samples = [words for words in named if words is not None]
    if not samples:
        return False
    present = _words_in(file)
    return any(len(words & present) >= len(words) / 2 for words in samples)


def _words_in(file: Path) -> set[int]:
    with suppress(OSError):
        if file.is_file():
            with file.open("rb") as stream:
                return _checksums(stream.read(_MAX_READ))
    return set()


def _checksums(text: bytes) -> set[int]:
    return set(map(crc32, _WORD.findall(text)))


def _ran_at(span: Span, time: float) -> bool:
    if time < span.began - _SLACK:
        return False
    return span.ended is None or time <= span.ended


def _changed_at(file: Path, root: Path, since: float) -> float | None:
    """A file that was deleted, or moved with its folder, shows the time only on a folder above it."""
    folders = [folder for folder in file.parents if folder.is_relative_to(root)]
    for candidate in (file, *folders):
        with suppress(OSError):
            changed_at = candidate.lstat().st_ctime
            if changed_at >= since - _SLACK:
                return changed_at
    return None
