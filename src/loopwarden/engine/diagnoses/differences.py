"""How an edit's text differs from the closest passage, in words that quote neither."""

import posixpath
import unicodedata
from typing import NamedTuple

from loopwarden.engine.diagnoses.matching import essence

_LINES_AHEAD = 12


class Difference(NamedTuple):
    line: int  # an index into the file's lines
    how: str
    sent: str  # the edit's line


def first_difference(sought: list[str], lines: list[str], start: int, *, is_patch: bool) -> Difference | None:
    start = _aligned(sought, lines, start)
    for offset, sent in enumerate(sought):
        index = start + offset
        if index >= len(lines):
            return Difference(index, "the file ends before the edit's text does", sent)
        found = lines[index]
        if is_patch:
            matches = sent.strip() == found.strip()
        else:
            matches = _fits(sent, found, is_first=offset == 0, is_last=offset == len(sought) - 1)
        if not matches:
            return Difference(index, _how(sought[offset:], lines[index : index + _LINES_AHEAD]), sent)
    return None


def _aligned(sought: list[str], lines: list[str], start: int) -> int:
    """Where one side has lines that the other lacks, the passage's first line stands a little away from the start."""
    opening = essence(sought[0])
    nearby = sorted(
        range(max(start - _LINES_AHEAD, 0), min(start + _LINES_AHEAD, len(lines))), key=lambda at: abs(at - start)
    )
    is_telling = any(map(str.isalnum, opening))
    return next((index for index in nearby if is_telling and essence(lines[index]).endswith(opening)), start)


def _fits(sent: str, found: str, *, is_first: bool, is_last: bool) -> bool:
    """A replacement may begin and end in the middle of a line."""
    if is_first and is_last:
        return sent in found
    if is_first:
        return found.endswith(sent)
    return found.startswith(sent) if is_last else sent == found


def _how(sought: list[str], lines: list[str]) -> str:
    sent, found = sought[0], lines[0]
    if found.endswith("\r") and found.removesuffix("\r").endswith(sent):
        return "the file's lines end in CR LF, and the edit's in LF"
    if sent.strip() == found.strip():
        return _in_white_space(sent, found)
    if essence(sent) == essence(found):
        return _in_backslashes_or_spacing(sent, found)
    if essence(sent) and essence(sent) in map(essence, lines[1:]):
        return "the file has a line there that the edit leaves out"
    if essence(found) and essence(found) in map(essence, sought[1:_LINES_AHEAD]):
        return "the edit has a line there that the file does not"
    return _in_characters(sent.strip(), found.strip(), indent=len(_indent_of(found)))


def _in_white_space(sent: str, found: str) -> str:
    if not sent.strip():
        return "the empty line has other white space in the file than in the edit"
    if _indent_of(sent) == _indent_of(found):
        return "the white space at the end of the line is not the same"
    return f"the file indents the line by {_size_of(_indent_of(found))}, and the edit by {_size_of(_indent_of(sent))}"


def _in_backslashes_or_spacing(sent: str, found: str) -> str:
    in_edit, in_file = sent.count("\\"), found.count("\\")
    if in_edit != in_file:
        return f"the edit has {_counted(in_edit, 'backslash', 'es')} in that line, and the file has {in_file}"
    if sent.strip().count("\t") != found.strip().count("\t"):
        return "one has a tab within the line where the other has spaces"
    return _in_characters(sent.strip(), found.strip(), indent=len(_indent_of(found)))


def _in_characters(sent: str, found: str, indent: int) -> str:
    shared = len(posixpath.commonprefix([sent, found]))
    column = indent + shared + 1
    in_edit, in_file = sent[shared : shared + 1], found[shared : shared + 1]
    is_look_alike = in_edit and in_file and in_edit.isascii() != in_file.isascii() and not (in_edit + in_file).isalnum()
    if is_look_alike:
        names = [unicodedata.name(character, "control character").lower() for character in (in_file, in_edit)]
        return f"column {column} is a {names[0]} in the file, and a {names[1]} in the edit"
    if sent.split() == found.split() or essence(sent) == essence(found):
        return f"the spacing is not the same from column {column} on"
    if sent.lower() == found.lower():
        return f"capitals and small letters are not the same from column {column} on"
    return f"the wording is not the same from column {column} on"


def _indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def _size_of(indent: str) -> str:
    counts = {"tab": indent.count("\t"), "space": len(indent.replace("\t", ""))}
    return " and ".join(_counted(count, noun) for noun, count in counts.items() if count) or "nothing"


def _counted(number: int, noun: str, plural: str = "s") -> str:
    return f"{number} {noun}{'' if number == 1 else plural}"
