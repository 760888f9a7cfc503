"""What the wrapper and the analysing process tell each other: frames go to the analysis, and news comes back."""

import marshal
import struct
from collections.abc import Iterator
from typing import IO, NamedTuple

# The kinds of frame. One for keys is empty, since what the person types is not analysed.
OUTPUT, ERRORS, KEYS, SIZE = range(4)

_HEADER = struct.Struct("!BI")  # a frame's kind and length


class Watching(NamedTuple):
    """The command to watch, and the flags that say what makes a loop."""

    words: list[str]
    threshold: int | None
    window: int
    is_killed_on_loop: bool = False
    is_guarded: bool = False  # the guard keeps the job's record
    judges_output: bool = True  # not of an agent that has hooks


class News(NamedTuple):
    warning: str = ""
    full_screen: bool = False


def encode_frame(kind: int, data: bytes) -> bytes:
    return _HEADER.pack(kind, len(data)) + data


def read_frames(stream: IO[bytes]) -> Iterator[tuple[int, bytes]]:
    while len(header := stream.read(_HEADER.size)) == _HEADER.size:
        kind, length = _HEADER.unpack(header)
        yield kind, stream.read(length)


def encode_news(news: News) -> bytes:
    """The news as one line."""
    return marshal.dumps(tuple(news)).hex().encode() + b"\n"


def decode_news(line: bytes) -> News:
    return News(*marshal.loads(bytes.fromhex(line.decode())))
