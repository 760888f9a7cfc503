"""Which paths a task may edit."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

from loopwarden.digests import digest
from loopwarden.files import replace_file
from loopwarden.globs import Glob, PatternError, globs_of, includes

Patterns = tuple[str, ...]


def resolved(path: str, folder: str | Path) -> Path:
    """Links first: `link/../x` is not `x`."""
    return Path(os.path.realpath(Path(folder, path.replace("\0", ""))))


def allows(patterns: Sequence[str], root: Path, path: Path) -> bool:
    """Only a pattern that starts with a slash can reach outside the root."""
    globs = _usable_globs(patterns)
    if path.is_relative_to(root):
        return includes(globs, path.relative_to(root).parts)
    return includes([glob for glob in globs if glob.is_absolute], path.parts[1:])


def narrows(new: Sequence[str], old: Sequence[str], root: Path) -> bool:
    """True only where it is certain that the new patterns allow nothing that the old ones do not."""
    try:
        asked = globs_of(new)
    except PatternError:
        return False
    in_force = _usable_globs(old)
    exclusions = [glob for glob in in_force if glob.excludes]
    dropped_exclusions = [glob for glob in exclusions if glob not in asked]

    def is_within(glob: Glob) -> bool:
        file = root.joinpath(*glob.parts)
        if glob.fixed_start == glob.parts and not glob.is_absolute and file.is_file():
            return includes(in_force, glob.parts)
        if any(other.may_overlap(glob) for other in dropped_exclusions):
            return False
        if any(other.contains(glob) for other in exclusions):  # it would take a part of that back in
            return False
        return any(other.contains(glob) for other in in_force if not other.excludes)

    return all(is_within(glob) for glob in asked if not glob.excludes)


def _usable_globs(patterns: Sequence[str]) -> list[Glob]:
    """New patterns are checked as they are set. One that was stored unchecked, and is unsound, matches nothing."""
    sound = []
    for pattern in patterns:
        with suppress(PatternError):
            globs_of([pattern])
            sound.append(pattern)
    return globs_of(sound)


def task_scope(state_folder: Path, root: Path, run: str | None) -> Patterns | None:
    """What `loopwarden scope` set for this run, or else for the whole worktree."""
    for owner in dict.fromkeys((run, None)):
        with suppress(OSError, msgspec.DecodeError):
            return msgspec.json.decode(_file(state_folder, root, owner).read_bytes(), type=Patterns)
    return None


def set_task_scope(state_folder: Path, root: Path, run: str | None, patterns: Patterns | None) -> None:
    if patterns is None:
        _file(state_folder, root, run).unlink(missing_ok=True)
    else:
        replace_file(_file(state_folder, root, run), msgspec.json.encode(patterns))


def _file(state_folder: Path, root: Path, run: str | None) -> Path:
    return state_folder / "scopes" / f"{digest(str(root), run or '')}.json"
