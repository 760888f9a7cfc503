"""Read a patch: a unified diff, or the form that the `apply_patch` program takes."""

import re

from loopwarden.engine.events import Replacement
from loopwarden.regexes import regex

MAX_REPLACEMENTS = 50

_BEFORE_FILE = r"(?:\*\*\* (?:Update|Add|Delete) File: |\+\+\+ (?:b/)?)"
_PATCHED_FILE = regex(rf"^{_BEFORE_FILE}(\S.{{0,300}})$", re.MULTILINE)
_FILE_LINE = regex(rf"{_BEFORE_FILE}(.+)")
_MOVED_FILE = regex(r"^\*\*\* Move to: (.*\S)", re.MULTILINE)


def holds_whole_patch(text: str) -> bool:
    return "*** Begin Patch" in text


def patched_files(patch: str) -> tuple[str, ...]:
    paths = map(str.rstrip, _PATCHED_FILE.findall(patch))
    return tuple(dict.fromkeys(path for path in paths if path != "/dev/null"))


def moved_files(patch: str) -> tuple[str, ...]:
    """The new name of each file that the patch renames."""
    return tuple(_MOVED_FILE.findall(patch))


def hunks_in(patch: str) -> tuple[Replacement, ...]:
    """A replacement for each hunk that expects some text, with its lines of context."""
    hunks: list[tuple[str, list[str], list[str]]] = []
    for line in patch.split("\n"):
        if name := _FILE_LINE.match(line):
            hunks.append((name[1].strip(), [], []))
        elif hunks and line.startswith(("@@", "*** ")):
            hunks.append((hunks[-1][0], [], []))
        elif hunks and not line.startswith("--- "):
            _, old, new = hunks[-1]
            if line[:1] in ("-", " ", ""):
                old.append(line[1:])
            if line[:1] in ("+", " ", ""):
                new.append(line[1:])
    expecting = [Replacement(path, "\n".join(old).strip("\n"), "\n".join(new).strip("\n")) for path, old, new in hunks]
    return tuple(hunk for hunk in expecting if hunk.old)[:MAX_REPLACEMENTS]


def replacements_in(patch: str) -> tuple[Replacement, ...]:
    """A replacement for each file, made of its removed and its added lines."""
    files: dict[str, tuple[list[str], list[str]]] = {}
    removed: list[str] = []
    added: list[str] = []
    for line in patch.split("\n"):
        if name := _FILE_LINE.match(line):
            removed, added = files.setdefault(name[1].strip(), ([], []))
        elif line.startswith("+"):
            added.append(line[1:])
        elif line.startswith("-") and not line.startswith("--- "):
            removed.append(line[1:])
    replacements = [Replacement(path, "\n".join(old), "\n".join(new)) for path, (old, new) in files.items()]
    return tuple(replacements[:MAX_REPLACEMENTS])
