"""Marks, by which a call or a reply is known again in a fork, or in another record of its run."""

from functools import lru_cache

from loopwarden.digests import digest
from loopwarden.regexes import regex

UNMARKED = 0

_UUID = regex(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_LONG_WORD = regex(r"[A-Za-z0-9]{16,}")
_FEWEST_DIFFERENT_CHARACTERS = 8


def mark_of(*parts: object) -> int:
    return int(digest(*map(str, parts)), 16)


@lru_cache(maxsize=16)  # a reader and its recording ask about the same id
def if_random(id: str | None) -> str | None:
    """A counter, or a name such as `functions.exec_command:0`, is the same in unrelated runs."""
    if not id:
        return None
    word = (_UUID.search(id) if "-" in id else None) or _LONG_WORD.search(id)
    if word is None or word[0].isalpha() or word[0].isdigit():
        return None
    return id if len(set(word[0])) >= _FEWEST_DIFFERENT_CHARACTERS else None
