"""Turn a file into JSON records, whatever its packing, encoding and line habits."""

import codecs
import gzip
import io
import json
import math
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import IO, cast

import msgspec

from loopwarden.decoding.fields import Record, mappings
from loopwarden.redact import without_escapes

MAX_RECORD_BYTES = 64 * 2**20
_MAX_VALUES = 3_000_000  # in one record, counted by their punctuation; each costs some 70 bytes once decoded
_MIN_UNPACKED = 256 * 2**20  # bytes that any archive may unpack to, and more if that is at most…
_MAX_RATIO = 100  # …so many times its size
_LINE_COST = 256  # bytes that a line counts for at least, since millions of empty ones take time too
_MAX_DAMAGED = 1000  # lines before the first record, or places in one record
_BUFFER = 2**18  # lines are long, and a small buffer doubles the time to find their ends
_MAX_CAUSES = 5  # damaged lines whose cause is kept
_PREAMBLE_LINES = 100  # stray log lines that may stand above a document

_GZIP = b"\x1f\x8b"
_NEXT_VALUE = re.compile("[^ \t\r\n\0\ufeff]")
_decode = msgspec.json.Decoder().decode
_lenient = json.JSONDecoder(strict=False)


class UnreadableError(Exception):
    """A file gives no run. The message names the cause."""


class Source:
    """The records of JSON Lines or of one JSON document. A top-level list gives its items."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.line: int | None = None  # where the latest record stands; unknown inside a document
        self.damaged_lines = 0
        self.damage: list[str] = []  # the place and cause of the first few
        self.too_deep = False
        self._other_values = 0  # sound JSON, but no object

    def records(self) -> Iterator[Record]:
        with ExitStack() as stack:
            raw = cast(io.BufferedReader, stack.enter_context(self.path.open("rb", _BUFFER)))
            packed = raw.peek(2)[:2] == _GZIP
            limit = max(_MIN_UNPACKED, os.fstat(raw.fileno()).st_size * _MAX_RATIO) if packed else math.inf
            lines = self._lines(_unpacked(raw, stack), limit)
            for value in self._values(lines):
                if isinstance(value, dict):
                    yield value
                else:
                    items = value if isinstance(value, list) else [value]
                    records = mappings(items)
                    self._other_values += len(items) - len(records)
                    yield from records

    def note_damage(self, cause: str, record_number: int | None = None) -> None:
        if self.line:
            cause = f"line {self.line}: {cause}"
        elif record_number:
            cause = f"record {record_number}: {cause}"
        self.damaged_lines += 1
        if len(self.damage) < _MAX_CAUSES:
            self.damage.append(cause)

    def count_other_values_as_damage(self) -> None:
        """For a reader whose format has nothing but objects, once it has read them all."""
        if self._other_values:
            self.damaged_lines += self._other_values
            self.damage.append("a value is not a JSON object")

    def records_in(self, line: bytes) -> list[Record]:
        try:
            return mappings([_decode(line)])
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            return mappings(self._salvage(line))

    def _lines(self, stream: IO[bytes], limit: float) -> Iterator[bytes]:
        number = 0
        try:
            while line := stream.readline(MAX_RECORD_BYTES + 1):
                self.line = number = number + 1
                if len(line) > _MAX_VALUES:
                    _check_size(line, "a line")
                if (limit := limit - len(line) - _LINE_COST) < 0:
                    raise UnreadableError(
                        f"it unpacks to over {_MIN_UNPACKED >> 20} MB and {_MAX_RATIO} times its size; unpack it first"
                    )
                if not line.isspace():
                    yield line
        except EOFError:  # a cut archive still gives what it has
            self.line = number + 1
            self.note_damage("the gzip data is cut off")
        except (zlib.error, gzip.BadGzipFile) as error:
            raise UnreadableError(f"the gzip data is damaged ({error})") from error

    def _values(self, lines: Iterator[bytes]) -> Iterator[object]:
        may_be_document, begun = True, False
        for line in lines:
            try:
                yield _decode(line)
            except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
                if may_be_document and _opens_document(line):
                    yield from self._document(line, lines)
                    return
                values = self._salvage(line)
                yield from values
                may_be_document &= not values and self.damaged_lines < _PREAMBLE_LINES
                begun |= bool(values)
                if not begun and self.damaged_lines > _MAX_DAMAGED:
                    return
            else:
                may_be_document, begun = False, True

    def _document(self, first: bytes, rest: Iterator[bytes]) -> list[object]:
        data = bytearray(first)
        for line in rest:
            data += line
            if len(data) > MAX_RECORD_BYTES:
                break
        self.line = None
        _check_size(data, "the JSON document")
        try:
            return [_decode(data)]
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            if values := self._salvage(bytes(data)):
                return values
            raise UnreadableError(f"the JSON document is cut off or damaged ({error})") from error

    def _salvage(self, data: bytes) -> list[object]:
        """Take what strict decoding refuses: half an emoji, bad UTF-8, several records in a row."""
        text = without_escapes(data.decode("utf-8", "replace"))
        values: list[object] = []
        position = failures = 0
        while start := _NEXT_VALUE.search(text, position):
            try:
                value, position = _lenient.raw_decode(text, start.start())
                if not isinstance(value, dict | list):
                    raise ValueError("not a record")
                values.append(without_surrogates(value))
            except (ValueError, RecursionError) as error:
                self.too_deep |= isinstance(error, RecursionError)
                self.note_damage("not a whole JSON record")
                failures += 1
                position = text.find("\n{", start.start())
                if position < 0 or failures > _MAX_DAMAGED:
                    break
        return values


def _check_size(data: bytes | bytearray, what: str) -> None:
    if len(data) > MAX_RECORD_BYTES:
        raise UnreadableError(f"{what} is larger than the limit of {MAX_RECORD_BYTES >> 20} MB")
    if sum(map(data.count, b",[{")) > _MAX_VALUES:
        raise UnreadableError(f"{what} has more than the limit of {_MAX_VALUES:,} commas and brackets")


def without_surrogates(value: object) -> object:
    """Replace halves of emoji, which JavaScript leaves when it cuts a string and UTF-8 cannot hold."""
    return json.loads(json.dumps(value, ensure_ascii=False).encode("utf-8", "replace"))


def _opens_document(line: bytes) -> bool:
    return line.strip() in (b"{", b"[") or line.lstrip().startswith(b"[{")


def _unpacked(raw: io.BufferedReader, stack: ExitStack) -> IO[bytes]:
    stream: io.BufferedReader | gzip.GzipFile = raw
    if raw.peek(2)[:2] == _GZIP:
        stream = stack.enter_context(gzip.GzipFile(fileobj=raw))
    try:
        head = stream.peek(4)[:4]
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise UnreadableError(f"the gzip data is damaged ({error})") from error
    if head.startswith(codecs.BOM_UTF8):
        stream.read(len(codecs.BOM_UTF8))
    elif encoding := _wide_encoding(head):
        return io.BufferedReader(_Transcoder(io.TextIOWrapper(stream, encoding, "replace")))
    return cast(IO[bytes], stream)


def _wide_encoding(head: bytes) -> str | None:
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    return {b"{\0": "utf-16-le", b"[\0": "utf-16-le", b"\0{": "utf-16-be", b"\0[": "utf-16-be"}.get(head[:2])


class _Transcoder(io.RawIOBase):
    """Text as a stream of UTF-8."""

    def __init__(self, text: IO[str]) -> None:
        self._text = text

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "memoryview") -> int:  # type: ignore[override]
        data = self._text.read(len(buffer) // 4).encode()  # a character takes four bytes at most
        buffer[: len(data)] = data
        return len(data)
