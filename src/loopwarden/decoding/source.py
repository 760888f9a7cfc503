"""Turn a file into JSON records, whatever its line habits, and keep count of the damage."""

import os
from collections.abc import Callable, Collection, Iterator
from functools import cache
from pathlib import Path
from zlib import crc32

import msgspec
from msgspec import Struct

from loopwarden.decoding.fields import Record, mappings, one_or_many
from loopwarden.decoding.lines import MAX_RECORD_BYTES, check_size, lines_of
from loopwarden.decoding.lines import UnreadableError as UnreadableError
from loopwarden.decoding.neighbours import Neighbours
from loopwarden.files import lenient_json_at
from loopwarden.redact import name_excerpt, without_escapes
from loopwarden.regexes import regex

_MAX_DAMAGED = 1000  # lines before the first record, or spots in one record
_MAX_CAUSES = 5  # damaged lines whose cause is kept
_PREAMBLE_LINES = 100  # stray log lines that may stand above a document

_NEXT_VALUE = regex("[^ \t\r\n\0\ufeff]")
_NOT_STRICT_JSON = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)
_strict_json = msgspec.json.Decoder().decode


class CannotReadOnError(Exception):
    """A file has not simply grown since it was read."""


class Progress(Struct, frozen=True):
    """How much of a file has been read, and the damage in that."""

    lines: int
    checksum: int
    damaged_lines: int
    damage: list[str]


class Source:
    """The records of JSON Lines or of one JSON document. A top-level list gives its items."""

    def __init__(
        self, path: Path, neighbours: Neighbours | None = None, *, with_parts: bool = True, notes_progress: bool = False
    ) -> None:
        self.path = path
        self.neighbours = neighbours or Neighbours()
        self.parts: list[Path] = []  # the other files that have been read as parts of its runs
        self._with_parts = with_parts
        self.line: int | None = None  # where the latest record stands; unknown inside a document
        self.damaged_lines = 0
        self.damage: list[str] = []  # the position and cause of the first few
        self.too_deep = False
        self.progress: Progress | None = None  # once a file of lines has been read to its end, if that is noted
        self._notes_progress = notes_progress
        self._checksum = 0  # of the lines so far
        self._is_cut_off = False
        self._other_values = 0  # sound JSON, but no object
        self._decode = _strict_json
        self._after_skipped: Iterator[bytes] | None = None  # the lines that follow those that were passed over

    def records(self) -> Iterator[Record]:
        lines = self._lines()
        if self._after_skipped is None:
            first_values = self._first_values(lines)
            for value in first_values:
                yield from self._records_among(value)
            if not first_values:
                return
        for line in lines:
            try:
                value = self._decode(line)
            except _NOT_STRICT_JSON:
                for value in self._values_in(line):
                    yield from self._records_among(value)
                continue
            if type(value) is dict:
                yield value
            else:
                yield from self._records_among(value)
        if self._notes_progress and self.line and not self._is_cut_off:
            self.progress = Progress(self.line, self._checksum, self.damaged_lines, list(self.damage))

    def decode_only(self, fields: type | None) -> None:
        """From here on, a record need have no more than the fields of this `TypedDict`."""
        if fields:
            self._decode = _decoder_of(fields).decode

    def skip_to(self, progress: Progress, wanted_lines: Collection[int]) -> list[Record]:
        """Pass over the lines that were read before, if they are the same. Returns the records of those wanted."""
        wanted, records, checksum = set(wanted_lines), [], 0
        lines = lines_of(self.path)
        for number, line in enumerate(lines, 1):
            if number in wanted:
                records += Source(self.path).records_in(line)
            before, checksum = checksum, crc32(line, checksum)
            if number < progress.lines:
                continue
            has_only_got_its_end = progress.checksum == crc32(line.rstrip(b"\r\n"), before)
            if checksum != progress.checksum and not has_only_got_its_end:
                break
            self.line, self._checksum, self._after_skipped = number, checksum, lines
            self.damaged_lines, self.damage = progress.damaged_lines, list(progress.damage)
            return records
        raise CannotReadOnError("the lines that were read have changed")

    @property
    def names(self) -> list[Path]:
        """Its path and, if that is a link, the one that it leads to. Its neighbours may lie beside either."""
        path = self.path.absolute()
        return [path, Path(os.path.realpath(path))] if path.is_symlink() else [path]

    def has_part(self, path: Path) -> bool:
        return self._with_parts and self.neighbours.has_file(path)

    def parts_in(self, folder_of: Callable[[Path], Path], pattern: str, *, nested: bool) -> list[Path]:
        """The files whose names fit, in the folder that goes with the transcript's path."""
        if not self._with_parts:
            return []
        found = (self.neighbours.files_in(folder_of(name), pattern, nested=nested) for name in self.names)
        return next(filter(None, found), [])

    def records_of_part(self, path: Path) -> Iterator[Record]:
        part = self.part(path)
        yield from part.records_as_part()
        self.add_damage_of(part)

    def part(self, path: Path) -> "Source":
        self.parts.append(path)
        return Source(path, notes_progress=self._notes_progress)

    def records_as_part(self) -> Iterator[Record]:
        """Trouble with a part is damage to its transcript, whose run is still worth having."""
        try:
            yield from self.records()
        except (OSError, UnreadableError) as error:
            self.line = None
            self.note_damage(str(getattr(error, "strerror", None) or error))

    def add_damage_of(self, part: "Source") -> None:
        self.damaged_lines += part.damaged_lines
        self.damage += [f"{name_excerpt(part.path.name)}: {cause}" for cause in part.damage]
        del self.damage[_MAX_CAUSES:]

    def records_in(self, line: bytes) -> list[Record]:
        return mappings(self._values_in(line))

    def note_damage(self, cause: str, record_number: int | None = None) -> None:
        if self.line:
            cause = f"line {self.line}: {cause}"
        elif record_number:
            cause = f"record {record_number}: {cause}"
        self.damaged_lines += 1
        if len(self.damage) < _MAX_CAUSES:
            self.damage.append(cause)

    def count_other_values_as_damage(self) -> None:
        """A reader whose format has nothing but objects calls this once it has read them all."""
        if self._other_values:
            self.damaged_lines += self._other_values
            self.damage.append("a value is not a JSON object")

    def _lines(self) -> Iterator[bytes]:
        number = self.line or 0
        try:
            for line in self._after_skipped or lines_of(self.path):
                self.line = number = number + 1
                if self._notes_progress:
                    self._checksum = crc32(line, self._checksum)
                if not line.isspace():
                    yield line
        except EOFError as error:  # a cut archive still gives what it has
            self.line, self._is_cut_off = number + 1, True
            self.note_damage(str(error))

    def _first_values(self, lines: Iterator[bytes]) -> list[object]:
        """Until its first value a file may turn out to be one document, or no JSON at all."""
        for line in lines:
            try:
                values = [_strict_json(line)]
            except _NOT_STRICT_JSON:
                if self.damaged_lines < _PREAMBLE_LINES and _opens_document(line):
                    return self._document(line, lines)
                values = self._salvage(line)
            if values:
                return values
            if self.damaged_lines > _MAX_DAMAGED:
                break
        return []

    def _values_in(self, line: bytes) -> list[object]:
        try:
            return [_strict_json(line)]
        except _NOT_STRICT_JSON:
            return self._salvage(line)

    def _records_among(self, value: object) -> Iterator[Record]:
        for item in one_or_many(value):
            if isinstance(item, dict):
                yield item
            else:
                self._other_values += 1

    def _document(self, first: bytes, rest: Iterator[bytes]) -> list[object]:
        data = bytearray(first)
        for line in rest:
            data += line
            if len(data) > MAX_RECORD_BYTES:
                break
        self.line = None
        check_size(data, "the JSON document")
        try:
            return [_strict_json(data)]
        except _NOT_STRICT_JSON as error:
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
                value, position = lenient_json_at(text, start.start())
                if not isinstance(value, dict | list):
                    raise ValueError("not a record")
                values.append(value)
            except (ValueError, RecursionError) as error:
                if isinstance(error, RecursionError):
                    self.too_deep = True
                self.note_damage("not a whole JSON record")
                failures += 1
                position = text.find("\n{", start.start())
                if position < 0 or failures > _MAX_DAMAGED:
                    break
        return values


@cache
def _decoder_of(fields: type) -> msgspec.json.Decoder[object]:
    return msgspec.json.Decoder(fields)


def _opens_document(line: bytes) -> bool:
    return line.strip() in (b"{", b"[") or line.lstrip().startswith(b"[{")
