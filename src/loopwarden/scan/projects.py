"""Which project a folder belongs to, and what to call it."""

import os
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from loopwarden.files import text_in
from loopwarden.places import repository_root
from loopwarden.regexes import regex

UNKNOWN = "Unknown project"

_SEPARATOR = regex(r"[\\/]")
_LONGEST_NAME = 20  # folders
_GIT_FOLDERS = (".git", ".bare")
# Worktrees are soon deleted, and then only their paths tell. The groups are what is kept of one.
_USUAL_PLACES = [
    regex(pattern.replace("/", r"[\\/]").replace("NAME", r"[^\\/]+"))
    for pattern in (
        r"((?:/home/NAME|.*/Users/NAME|/root)/\.?(?:\w{1,40}-)?worktrees/NAME).*",  # in the home, for all
        r"(.+?)/(?:\.claude/|\.git/|\.)worktrees/.+",  # inside the repository
        r"(.+?\w)\.worktrees/.+",  # beside it
        # These name the repository, but not where it is.
        r"(.+?/\.codex/worktrees)/NAME(/NAME).*",
        r"(.+?/(?:worktrees|conductor/workspaces)/NAME)/.+",
    )
]


def projects_of(folders: Iterable[str | None]) -> dict[str | None, str | None]:
    return {folder: project_of_run(folder) for folder in set(folders)}


def project_of_run(folder: str | None) -> str | None:
    """The folder itself or, for one in a worktree, the repository."""
    if not folder:
        return None
    if os.path.isabs(folder) and os.path.isdir(folder):  # noqa: PTH112, PTH117 - `Path.is_dir` can raise
        root = repository_root(Path(folder))
        if root and (main := _main_checkout_of(root)):
            return main
        if root == Path(folder):
            return folder
    for place in _USUAL_PLACES:
        if found := place.fullmatch(folder):
            return "".join(found.groups())
    return folder.rstrip("/\\") or folder


def _main_checkout_of(root: Path) -> str | None:
    """A worktree's `.git` is a file that leads to its repository."""
    with suppress(OSError, ValueError):
        own = root / text_in(root / ".git").removeprefix("gitdir:").strip()
        if own.parent.name == "worktrees":
            common = Path(os.path.normpath(own.parent.parent))
            return str(common.parent if common.name in _GIT_FOLDERS else common)
    return None


def names_of(projects: Iterable[str | None]) -> dict[str | None, str]:
    """For each, the shortest end of its path that no other has."""
    folders = {project: [*filter(None, _SEPARATOR.split(project))][-_LONGEST_NAME:] for project in projects if project}
    endings = Counter(tuple(names[start:]) for names in folders.values() for start in range(len(names)))
    names: dict[str | None, str] = {None: UNKNOWN}
    for project, own in folders.items():
        unique = (own[start:] for start in reversed(range(len(own))) if endings[tuple(own[start:])] == 1)
        names[project] = "/".join(next(unique, ())) or project
    return names
