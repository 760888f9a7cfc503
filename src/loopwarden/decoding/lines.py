"""A file's lines in UTF-8, whatever its packing and encoding, within limits on their size."""

import io
import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from loopwarden.decoding.packing import Packing, packing_of
from loopwarden.files import encoding_of

if TYPE_CHECKING:
    from loopwarden.decoding.packing import Unpacked

_MB = 2**20
MAX_RECORD_BYTES = 64 * _MB
_MAX_VALUES = 3_000_000  # in one record, counted by their punctuation; each costs some 70 bytes once decoded
_MIN_UNPACKED = 256 * _MB  # bytes that any archive may unpack to, and more if that is at most…
_MAX_RATIO = 100  # …so many times its size
_LINE_COST = 256  # bytes that a line counts for at least, since millions of empty ones take time too
_BUFFER = 2**18  # lines are long, and a small buffer doubles the time to find their ends

_TELLING_BYTES = 4  # the first of a file, which tell its packing or its encoding


class UnreadableError(Exception):
    """A file gives no run. The message names the cause."""


def lines_of(path: Path) -> Iterator[bytes]:
    """Every line, blank ones too. Raises EOFError where an archive is cut off."""
    with io.BufferedReader(io.FileIO(path), _BUFFER) as file:
        packing = packing_of(file.peek(_TELLING_BYTES))
        if packing is None:
            yield from _lines_in(file)
            return
        limit = max(_MIN_UNPACKED, os.fstat(file.fileno()).st_size * _MAX_RATIO)
        try:
            with packing.open(file) as unpacked:
                _check_start(unpacked, packing)
                yield from _within(limit, _lines_in(unpacked))
        except EOFError as error:
            raise EOFError(f"the {packing.name} data is cut off") from error
        except packing.errors as error:
            raise _damaged_archive(packing, error) from error


def check_size(data: bytes | bytearray, what: str) -> None:
    if len(data) > MAX_RECORD_BYTES:
        raise UnreadableError(f"{what} is larger than the limit of {MAX_RECORD_BYTES // _MB} MB")
    if sum(map(data.count, b",[{")) > _MAX_VALUES:
        raise UnreadableError(f"{what} has more than the limit of {_MAX_VALUES:,} commas and brackets")


def _check_start(unpacked: "Unpacked", packing: Packing) -> None:
    try:
        unpacked.peek(_TELLING_BYTES)
    except EOFError as error:
        raise _damaged_archive(packing, error) from error


def _lines_in(stream: "io.BufferedReader[io.FileIO] | Unpacked") -> Iterator[bytes]:
    encoding = encoding_of(stream.peek(_TELLING_BYTES)[:_TELLING_BYTES])
    if encoding == "utf-8":
        while line := stream.readline(MAX_RECORD_BYTES + 1):
            yield _checked(line)
        return
    newline = "\n" if encoding == "utf-8-sig" else None  # a mark alone changes nothing about where lines end
    with io.TextIOWrapper(stream, encoding, "replace", newline) as text:
        while characters := text.readline(MAX_RECORD_BYTES + 1):
            yield _checked(characters.encode())


def _checked(line: bytes) -> bytes:
    if len(line) > _MAX_VALUES:  # a shorter one cannot pass either limit
        check_size(line, "a line")
    return line


def _within(bytes_left: int, lines: Iterator[bytes]) -> Iterator[bytes]:
    for line in lines:
        bytes_left -= len(line) + _LINE_COST
        if bytes_left < 0:
            raise UnreadableError(
                f"it unpacks to over {_MIN_UNPACKED // _MB} MB and {_MAX_RATIO} times its size; unpack it first"
            )
        yield line


def _damaged_archive(packing: Packing, error: Exception) -> UnreadableError:
    return UnreadableError(f"the {packing.name} data is damaged ({error})")
