"""Marks, by which a call or a reply is known again in a fork, or in another record of its run."""

from loopwarden.digests import digest

UNMARKED = 0

_SHORTEST_RANDOM_ID = 20
_FEWEST_DIFFERENT_CHARACTERS = 12


def mark_of(*parts: object) -> int:
    return int(digest(*map(str, parts)), 16)


def if_random(id: str | None) -> str | None:
    """A counter, or a name such as `Bash:0`, is the same in runs that have nothing to do with each other."""
    if id and len(id) >= _SHORTEST_RANDOM_ID and len(set(id)) >= _FEWEST_DIFFERENT_CHARACTERS:
        return id
    return None
