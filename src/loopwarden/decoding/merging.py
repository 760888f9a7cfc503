"""Put the records of a run's agents, which each have a file, into one order."""

import heapq
from collections.abc import Callable, Iterable, Iterator
from operator import itemgetter
from typing import TypeVar

from loopwarden.decoding.fields import time_of

Item = TypeVar("Item")


def merged_by_time(files: Iterable[Iterable[Item]], stamp_of: Callable[[Item], object]) -> Iterator[Item]:
    """Each file keeps its own order, and a record without a time stays behind the one before it."""

    def timed(file: Iterable[Item]) -> Iterator[tuple[float, Item]]:
        latest = 0.0
        for item in file:
            latest = max(latest, time_of(stamp_of(item)) or 0)
            yield latest, item

    return (item for _, item in heapq.merge(*map(timed, files), key=itemgetter(0)))
