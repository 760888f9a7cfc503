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
    """Links are followed first, since `link/../x` is not `x`."""
    return Path(os.path.realpath(Path(folder, path.replace("\0", ""))))


def allows(patterns: Sequence[str], root: Path, path: Path) -> bool:
    """Only a pattern that starts with a slash can reach outside the root."""
    globs = _usable_globs(patterns)
    if path.is_relative_to(root):
        return includes(globs, path.relative_to(root).parts)
    return includes([glob for glob in globs if glob.is_absolute], path.parts[1:])


def narrows(new: Sequence[str], old: Sequence[str], root: Path) -> bool:
    """Say yes only where it is certain that the new patterns allow nothing that the old ones do not."""
    try:
        asked = globs_of(new)
    except PatternError:
        return False
    in_force = _usable_globs(old)
    return all(_is_within(glob, asked, in_force, root) for glob in asked if not glob.excludes)


def _is_within(glob: Glob, asked: list[Glob], in_force: list[Glob], root: Path) -> bool:
    if _names_one_file(glob, root):
        return includes(in_force, glob.parts)
    exclusions = [other for other in in_force if other.excludes]
    dropped_exclusions = [other for other in exclusions if other not in asked]
    if any(other.may_overlap(glob) for other in dropped_exclusions):
        return False
    if any(other.contains(glob) for other in exclusions):  # it would take a part of that back in
        return False
    return any(other.contains(glob) for other in in_force if not other.excludes)


def _names_one_file(glob: Glob, root: Path) -> bool:
    has_wildcards = glob.fixed_start != glob.parts
    if has_wildcards or glob.is_absolute:
        return False
    return root.joinpath(*glob.parts).is_file()


def _usable_globs(patterns: Sequence[str]) -> list[Glob]:
    """New patterns are checked as they are set. One that was stored unchecked, and is unsound, matches nothing."""
    sound = []
    for pattern in patterns:
        with suppress(PatternError):
            globs_of([pattern])
            sound.append(pattern)
    return globs_of(sound)


def task_scope(state_folder: Path, root: Path, run: str | None) -> Patterns | None:
    """Return what `loopwarden scope` set for this run, or else for the whole worktree."""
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
