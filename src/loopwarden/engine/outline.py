"""A call in outline: roughly what it asked and what came back. The journal stores this as part of an observation."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct

Sketch = frozenset[int]  # short checksums of some of a text's words, which do not give the text back

NO_WORDS: Sketch = frozenset()

_MOST = 0.5


class PlanState(NamedTuple):
    done: int
    items: int


class SeenOutline:
    """An `Outline` has all of these facts at hand. A `DeferredOutline` works the costly ones out when they are read."""

    __slots__ = ()

    wording: Sketch  # of the arguments
    is_prose: bool  # they put a question in plain words, and not in a pattern or a program
    gist: str | None  # equal for the same result, apart from echoes, scores, references and copies
    is_detailed: bool  # the result says too much to be a stock answer
    looks_up: bool  # the call is made for its answer, and changes nothing
    delegates: bool
    asks_for_review: bool
    keeps_records: bool  # it reads or writes the record of the work: notes, a plan, the commits
    plan: PlanState | None  # of the to-do list that it writes

    @property
    def has_gist(self) -> bool:
        return self.gist is not None


class Outline(SeenOutline, Struct, frozen=True, omit_defaults=True):
    """The defaults say nothing, as is right for the calls that the first release stored."""

    wording: Sketch = NO_WORDS
    is_prose: bool = False
    gist: str | None = None
    is_detailed: bool = False
    looks_up: bool = False
    delegates: bool = False
    asks_for_review: bool = False
    keeps_records: bool = False
    plan: PlanState | None = None


def overlap(one: Sketch, other: Sketch) -> float:
    """The share of the larger sketch's words that the other has too."""
    return len(one & other) / max(len(one), len(other), 1)


def is_sweep(outlines: Sequence[SeenOutline]) -> bool:
    """Do the calls ask about different things?

    A sweep fills one frame with a new name each time. Rewordings keep drawing on the same few words.
    """
    wordings = [outline.wording for outline in outlines]
    if len(set(wordings)) == 1:
        return False
    frame = frozenset.intersection(*wordings)
    fillings = [wording - frame for wording in wordings]
    uses = Counter(word for filling in fillings for word in filling)
    names = frozenset(word for word, times in uses.items() if times == 1)
    latest = outlines[-1]
    if latest.is_prose and latest.is_detailed:  # different questions seldom get one long answer
        return len(names) == len(uses)
    if not frame:
        return True
    with_a_name = [filling for filling in fillings if filling & names]
    if latest.is_prose:  # there, a new word among known ones is a synonym
        with_a_name = [filling for filling in with_a_name if overlap(filling & names, filling) > _MOST]
    return len(with_a_name) / len(fillings) > _MOST
