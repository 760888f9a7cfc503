"""Runs' ids, cut to what tells them apart."""

from collections.abc import Iterable
from itertools import pairwise

_SHORTEST = 13  # characters; Codex's ids begin with the time, and the first eight last for a minute


def short_ids(ids: Iterable[str]) -> dict[str, str]:
    lengths = dict.fromkeys(ids, _SHORTEST)
    for neighbours in pairwise(sorted(lengths)):
        needed = _length_in_common(*neighbours) + 1
        for id in neighbours:
            lengths[id] = max(lengths[id], needed)
    return {id: id[:length] for id, length in lengths.items()}


def _length_in_common(id: str, later_id: str) -> int:
    return next((index for index, letter in enumerate(id) if letter != later_id[index]), len(id))
