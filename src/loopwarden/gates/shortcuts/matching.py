"""What became of each test that the changed files held: it stayed, was moved, renamed or merged, or is gone."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping
from typing import NamedTuple

from loopwarden.gates.entries import Outline, OutlinedTest

_RENAMED = 2 / 3  # the share of its words that a test keeps under another name
_MERGED = 0.9  # and that one test has to hold of each that it stands for
_MAX_COMPARISONS = 1_000_000


class Located(NamedTuple):
    path: str
    position: int
    test: OutlinedTest


class Fates(NamedTuple):
    gone: list[Located]
    marked: list[Located]  # as they are now; they have more skip marks than before


# From the most certain to the least.
_KEYS: tuple[Callable[[Located], Hashable], ...] = (
    lambda each: (each.path, each.test.name, each.test.words, each.test.marks),
    lambda each: (each.path, each.test.name, each.test.words),
    lambda each: (each.path, each.test.name),
    lambda each: (each.test.name, each.test.words),
    lambda each: each.test.words or each,
)


def fates(before: Mapping[str, Outline], after: Mapping[str, Outline]) -> Fates:
    old, new = _located(before), _located(after)
    pairs: list[tuple[Located, Located]] = []
    for key in _KEYS:
        old, new = _pair_by(key, old, new, pairs)
    old = _pair_by_likeness(old, new, pairs)
    # A test that had a namesake with the same words was there twice.
    staying = {(now.path, now.test.name, now.test.words) for _, now in pairs}
    gone = [each for each in old if (each.path, each.test.name, each.test.words) not in staying]
    return Fates(gone, [now for then, now in pairs if now.test.marks > then.test.marks])


def _located(outlines: Mapping[str, Outline]) -> list[Located]:
    return [Located(path, *each) for path, outline in outlines.items() for each in enumerate(outline.tests)]


def _pair_by(
    key: Callable[[Located], Hashable], old: list[Located], new: list[Located], pairs: list[tuple[Located, Located]]
) -> tuple[list[Located], list[Located]]:
    """Add to the pairs, and return what is left of each side."""
    waiting = defaultdict(list)
    for now in reversed(new):
        waiting[key(now)].append(now)
    unpaired = []
    for then in old:
        if candidates := waiting.get(key(then)):
            pairs.append((then, candidates.pop()))
        else:
            unpaired.append(then)
    return unpaired, [now for candidates in waiting.values() for now in candidates]


def _pair_by_likeness(old: list[Located], new: list[Located], pairs: list[tuple[Located, Located]]) -> list[Located]:
    """Add to the pairs, and return the old tests that are like no new one."""
    if len(old) * len(new) > _MAX_COMPARISONS:  # a rewrite of this size is judged by its count
        return old[len(new) :]
    words = {now: now.test.words | now.test.lead for now in new}
    free = dict.fromkeys(new)
    gone = []
    for then in old:
        shares = {now: _share(then.test, now.test, held) for now, held in words.items()}
        best = max(free, key=shares.__getitem__, default=None)
        if best and shares[best] >= _RENAMED:
            pairs.append((then, best))
            del free[best]
        elif max(shares.values(), default=0) < _MERGED:
            gone.append(then)
    return gone


def _share(then: OutlinedTest, now: OutlinedTest, held: frozenset[int]) -> float:
    if then.name == now.name:  # it was moved, and changed on the way
        return max(_RENAMED, len(then.words & held) / (len(then.words) + 1))
    return len(then.words & held) / max(len(then.words), 1)
