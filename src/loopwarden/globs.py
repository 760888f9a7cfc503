"""Patterns of paths, as a scope has them. docs/gates.md gives their meaning."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from loopwarden.regexes import regex

MAX_ALTERNATIVES = 1000  # that the braces of one pattern may stand for

# Other round brackets are parts of names, as in `app/(shop)`.
_GROUP = regex(r"[@+!]\(|[*?]\([^()]{0,200}\|")
_WILDCARD = regex(r"[*?]|[@+!]\(")


class PatternError(ValueError):
    """The message names the pattern, and what is wrong with it."""


class Glob(NamedTuple):
    """One alternative of a pattern."""

    parts: tuple[str, ...]
    excludes: bool
    is_absolute: bool

    @property
    def covers_folders(self) -> bool:
        """`src/*.py` names files, and `src/*` the things directly in src. Other patterns take in all beneath."""
        return not self.parts or "*" not in self.parts[-1].replace("**", "")

    @property
    def fixed_start(self) -> tuple[str, ...]:
        return tuple(takewhile(lambda part: not _WILDCARD.search(part), self.parts))

    def matches(self, path: Sequence[str]) -> bool:
        return _matcher(self)("/".join(("root", *path)))

    def contains(self, other: "Glob") -> bool:
        """True only where it is certain that this matches all that the other does."""
        if other.is_absolute and not self.is_absolute:
            return False
        if (self.parts, self.covers_folders) == (other.parts, other.covers_folders):
            return True
        return self.covers_folders and self.matches(other.fixed_start)

    def may_overlap(self, other: "Glob") -> bool:
        return all(mine == theirs for mine, theirs in zip(self.fixed_start, other.fixed_start, strict=False))


_EVERYTHING = Glob((), excludes=False, is_absolute=False)


def globs_of(patterns: Sequence[str]) -> list[Glob]:
    """A list that only excludes starts from the whole repository."""
    globs = [glob for pattern in patterns for glob in _alternatives(pattern)]
    if globs and all(glob.excludes for glob in globs):
        return [_EVERYTHING, *globs]
    return globs


def includes(globs: Sequence[Glob], path: Sequence[str]) -> bool:
    """An exclusion holds wherever it stands in the list, except against a later pattern for a part of it."""
    matching = [glob for glob in globs if glob.matches(path)]
    for position, glob in enumerate(matching):
        excluded_later = any(other.excludes for other in matching[position:])
        earlier_exclusions = [other for other in matching[:position] if other.excludes]
        if not excluded_later and all(other.contains(glob) for other in earlier_exclusions):
            return True
    return False


@lru_cache(maxsize=256)
def _alternatives(pattern: str) -> tuple[Glob, ...]:
    excludes = pattern.startswith("!") and not pattern.startswith("!(")
    if excludes:
        pattern = pattern.removeprefix("!")
    texts = filter(None, _without_braces(pattern))
    return tuple(Glob(_parts_of(text), excludes=excludes, is_absolute=text.startswith("/")) for text in texts)


def _parts_of(text: str) -> tuple[str, ...]:
    return tuple(part for part in text.split("/") if part not in ("", "."))


def _without_braces(pattern: str) -> list[str]:
    if "{" not in pattern:
        return [pattern]
    import bracex

    if pattern.count("{") != pattern.count("}"):
        raise PatternError(f"{pattern!r} has a brace without its partner")
    try:
        expanded = bracex.expand(pattern.replace("\\", "\\\\"), limit=MAX_ALTERNATIVES)
    except (bracex.ExpansionLimitException, RecursionError) as error:
        raise PatternError(f"the braces of {pattern!r} make more than {MAX_ALTERNATIVES} patterns") from error
    return list(expanded)


@lru_cache(maxsize=2048)
def _matcher(glob: Glob) -> Callable[[str], bool]:
    """Pattern and path both get a folder in front, so that the root itself can be matched."""
    from wcmatch import glob as wcmatch  # slow to import, and most hooks need no scope

    parts = glob.parts
    while parts and parts[-1] == "**":  # covering a folder says the same, and takes in the folder itself
        parts = parts[:-1]
    text = re.sub(r"[\[\]\\]", r"\\\g<0>", "/".join(("root", *parts)))
    flags = wcmatch.GLOBSTAR | wcmatch.DOTGLOB | wcmatch.FORCEUNIX
    if _GROUP.search(text):
        flags |= wcmatch.EXTGLOB
    patterns = [text]
    if glob.covers_folders:
        patterns.append(f"{text}/**")
    return wcmatch.compile(patterns, flags=flags).match
