"""Collections with an entry for each call of a run. Nothing is dropped, but a very long run's take little room.

Until one has many entries it is an ordinary `dict`, so that ordinary runs do not pay for the packing.
"""

import pickle
import zlib
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from typing import Generic, TypeVar, overload

from loopwarden.digests import digest

Value = TypeVar("Value")

_MAX_UNPACKED = 8192  # entries
_PAGE = 128  # numbers
_BUCKET_DIGITS = 3  # of a digest, which leaves a few hundred keys in a bucket for each million
_NUMBER_BYTES = 4


class Numbering:
    """Numbers keys from 0 as they first come. A key's `repr` has to tell it from any other."""

    def __init__(self) -> None:
        self._count = 0
        self._unpacked: dict[object, int] = {}
        self._buckets: defaultdict[str, bytearray] = defaultdict(bytearray)  # digests, each followed by its number

    def __len__(self) -> int:
        return self._count

    def number_of(self, key: object) -> int | None:
        number = self._unpacked.get(key)
        if number is not None or not self._buckets:
            return number
        bucket, mark = self._place_of(key)
        start = bucket.find(mark)
        return None if start < 0 else int.from_bytes(bucket[start + len(mark) :][:_NUMBER_BYTES])

    def add(self, key: object) -> bool:
        """Give the key the next number if it has none, and say whether it was new."""
        if self.number_of(key) is not None:
            return False
        if len(self._unpacked) == _MAX_UNPACKED:
            self._pack()
        self._unpacked[key] = self._count
        self._count += 1
        return True

    def _pack(self) -> None:
        for key, number in self._unpacked.items():
            bucket, mark = self._place_of(key)
            bucket += mark + number.to_bytes(_NUMBER_BYTES)
        self._unpacked.clear()

    def _place_of(self, key: object) -> tuple[bytearray, bytes]:
        name = digest(repr(key))
        return self._buckets[name[:_BUCKET_DIGITS]], bytes.fromhex(name)


class Pages(Generic[Value]):
    """Values by their numbers, which lie close together. A change to a value counts until the pages are next used."""

    def __init__(self) -> None:
        self._unpacked: dict[int, Value] = {}
        self._packed: dict[int, bytes] = {}  # by page; no page has values in both

    def __setitem__(self, number: int, value: Value) -> None:
        if len(self._unpacked) >= _MAX_UNPACKED:
            self._pack()
        if self._packed:
            self._unpack(_page_of(number))
        self._unpacked[number] = value

    @overload
    def get(self, number: int, /) -> Value | None: ...
    @overload
    def get(self, number: int, default: Value, /) -> Value: ...
    def get(self, number: int, default: Value | None = None, /) -> Value | None:
        if self._packed:
            self._unpack(_page_of(number))
        return self._unpacked.get(number, default)

    def items(self) -> Iterator[tuple[int, Value]]:
        """In the order of the numbers."""
        if not self._packed:
            yield from sorted(self._unpacked.items())
            return
        self._pack()
        for _, page in sorted(self._packed.items()):
            yield from _values_in(page).items()

    def values(self) -> Iterator[Value]:
        return (value for _, value in self.items())

    def _pack(self) -> None:
        for page, numbers in groupby(sorted(self._unpacked), _page_of):
            values = {number: self._unpacked.pop(number) for number in numbers}
            self._packed[page] = zlib.compress(pickle.dumps(values), zlib.Z_BEST_SPEED)

    def _unpack(self, page: int) -> None:
        if page not in self._packed:
            return
        if len(self._unpacked) >= _MAX_UNPACKED:
            self._pack()
        self._unpacked.update(_values_in(self._packed.pop(page)))


def _page_of(number: int) -> int:
    return number // _PAGE


def _values_in(page: bytes) -> dict[int, Value]:
    values: dict[int, Value] = pickle.loads(zlib.decompress(page))
    return values
