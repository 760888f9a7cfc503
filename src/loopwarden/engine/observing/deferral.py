"""Observations that keep their event's text, and work out a fact only when it is asked for.

Most calls never recur and never fail, so nobody asks for their excerpts, causes or normalised results.
"""

from abc import abstractmethod
from collections import deque
from collections.abc import Callable
from typing import Any, TypeVar, cast
from weakref import ref

from msgspec.structs import asdict

from loopwarden.engine.stored import StoredCall, StoredMessage

Fact = TypeVar("Fact")

_MAX_HELD = 8_000_000  # characters
_SMALLEST_SIZE = 500  # characters that an observation counts for, besides its text


def when_read(work_out: Callable[[Any], Fact]) -> Fact:
    """As `cached_property`, which takes a lock in Python 3.11, and which mypy does not let stand for an attribute."""
    return cast("Fact", _WhenRead(work_out))


class _WhenRead:
    def __init__(self, work_out: Callable[[Any], object]) -> None:
        self._work_out = work_out

    def __get__(self, observation: object, owner: type) -> object:
        fact = self._work_out(observation)
        setattr(observation, self._work_out.__name__, fact)
        return fact


class Deferred:
    """Its public attributes are those of its stored form, masked alike. The private ones are the unmasked event."""

    size: int  # of the text that it holds, in characters

    @abstractmethod
    def stored(self) -> StoredCall | StoredMessage: ...

    def settle(self) -> None:
        """Work out all that is left, and let the text go."""
        self.__dict__ = asdict(self.stored())

    def __reduce__(self) -> str | tuple[Any, ...]:
        """What is pickled may be written to a file, so it is the stored form."""
        return self.stored().__reduce__()


class HeldText:
    """Bounds the text that deferred observations hold. Most are forgotten long before their turn comes."""

    def __init__(self) -> None:
        self._holders: deque[tuple[ref[Deferred], int]] = deque()
        self._size = 0

    def add(self, observation: Deferred) -> None:
        size = observation.size + _SMALLEST_SIZE
        self._holders.append((ref(observation), size))
        self._size += size
        while self._size > _MAX_HELD:
            holder, size = self._holders.popleft()
            self._size -= size
            if oldest := holder():
                oldest.settle()
