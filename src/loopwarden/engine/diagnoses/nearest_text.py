"""An edit did not find its text: the closest passage in the file, and how it differs."""

import posixpath
from collections.abc import Callable, Sequence
from typing import NamedTuple

from loopwarden.engine.diagnoses import catalogue
from loopwarden.engine.diagnoses.differences import first_difference
from loopwarden.engine.diagnoses.edit_errors import says_text_is_not_there
from loopwarden.engine.diagnoses.matching import closest_start
from loopwarden.engine.diagnoses.rows import named
from loopwarden.engine.events import Replacement
from loopwarden.engine.observations import Diagnosis
from loopwarden.engine.observing.parsed import ParsedResult
from loopwarden.redact import masked_lines
from loopwarden.regexes import regex

MAX_FILE = 1_000_000  # characters

_MAX_FILES = 4  # of one patch
_MAX_SOUGHT = 400  # lines
_LINES_BEFORE, _LINES_AFTER = 2, 5  # shown around the first difference
_LINE_LENGTH = 240
_SHORTEST_NEW_TEXT = 30  # characters; less may stand in the file by chance
_LINE_NUMBER = regex(r" {0,8}(\d{1,7})(?:\t|→|: ?|\| ?)")


class FileText(NamedTuple):
    """Lines of a file that follow one another."""

    text: str
    first_line: int | None = 1  # None where they were shown without their numbers
    is_whole: bool = True


class Miss(NamedTuple):
    """Why an edit missed. Only the diagnosis may be stored: the rest is the file's content."""

    diagnosis: Diagnosis
    passage: tuple[str, ...] = ()  # masked
    sent_line: str = ""  # the edit's line that differs, masked


TextsOf = Callable[[str], Sequence[FileText]]  # what is known of the file at a path, the freshest first


def why_it_missed(result: ParsedResult, texts_of: TextsOf) -> Miss | None:
    if result.parsed.role != "edit" or not says_text_is_not_there(result):
        return None
    sought = result.parsed.sought
    for path in list(dict.fromkeys(edit.path for edit in sought))[:_MAX_FILES]:
        edits = [edit for edit in sought if edit.path == path]
        if miss := _miss_in_file(edits, texts_of(path), is_patch=bool(result.parsed.patch)):
            return miss
    return None


def _miss_in_file(edits: list[Replacement], texts: Sequence[FileText], *, is_patch: bool) -> Miss | None:
    name = named(posixpath.basename(edits[0].path))
    for index, edit in enumerate(edits):
        old = edit.old or ""
        follows_own_change = not is_patch and any(old in earlier.new for earlier in edits[:index])
        if follows_own_change or any(_holds(file, old, is_patch=is_patch) for file in texts):
            continue
        if _has_line_numbers(old):
            return Miss(catalogue.PASTED_LINE_NUMBERS.says("The edit's text has the line numbers of a listing in it."))
        misses = (_miss_in_text(edit, file, name, is_patch=is_patch) for file in texts)
        if miss := next(filter(None, misses), None):
            return miss
    if is_patch and any(_are_out_of_order(edits, file) for file in texts):
        return Miss(
            catalogue.HUNKS_OUT_OF_ORDER.says(f"Each hunk matches {name}, but in another order than the file's.")
        )
    return None


def _holds(file: FileText, old: str, *, is_patch: bool) -> bool:
    """A patch matches whole lines, and forgives the white space around them."""
    if is_patch:
        return _stripped(old) in _stripped(file.text)
    return old in file.text


def _stripped(text: str) -> str:
    return "".join(f"\n{line.strip()}" for line in text.split("\n")) + "\n"


def _are_out_of_order(hunks: list[Replacement], file: FileText) -> bool:
    text, position = _stripped(file.text), 0
    passages = [_stripped(hunk.old or "") for hunk in hunks]
    if not all(passage in text for passage in passages):
        return False
    for passage in passages:
        position = text.find(passage, position)
        if position < 0:
            return True
    return False


def _has_line_numbers(old: str) -> bool:
    numbers = [int(found[1]) for found in map(_LINE_NUMBER.match, old.split("\n")) if found]
    return len(numbers) > 1 and numbers == list(range(numbers[0], numbers[0] + len(numbers)))


def _miss_in_text(edit: Replacement, file: FileText, name: str, *, is_patch: bool) -> Miss | None:
    old = edit.old or ""
    if not file.text.strip():
        return Miss(catalogue.TEXT_ABSENT.says(f"The file {name} is empty.")) if file.is_whole else None
    if len(edit.new.strip()) >= _SHORTEST_NEW_TEXT and edit.new in file.text and edit.new.strip() not in old:
        return Miss(
            catalogue.ALREADY_APPLIED.says(f"The edit's new text is in {name} already, and its old text is gone.")
        )
    as_meant = old.replace("\\n", "\n").replace("\\t", "\t")
    has_literal_escapes = as_meant != old and as_meant in file.text
    sought = (as_meant if has_literal_escapes else old).strip("\n").split("\n")[:_MAX_SOUGHT]
    lines = file.text.split("\n")
    start = closest_start(sought, lines)
    if start is None:
        fact = f"Nothing in {name} is close to the edit's text."
        return Miss(catalogue.TEXT_ABSENT.says(fact)) if file.is_whole else None
    if has_literal_escapes:
        how = "the edit has a literal `\\n` or `\\t` where the file has a line break or a tab"
        return _nearest(file, name, start, how, old.partition("\n")[0])
    difference = first_difference(sought, lines, start, is_patch=is_patch)
    is_cut_off = difference is not None and difference.line >= len(lines) and not file.is_whole
    if difference is None or is_cut_off:
        return None
    return _nearest(file, name, difference.line, difference.how, difference.sent)


def _nearest(file: FileText, name: str, line: int, how: str, sent: str) -> Miss:
    place = f"at line {file.first_line + line}" if file.first_line else "there"
    diagnosis = catalogue.NEAREST_TEXT.says(f"The closest passage in {name} differs {place}: {how}.")
    lines = file.text.split("\n")[max(line - _LINES_BEFORE, 0) : line + _LINES_AFTER + 1]
    return Miss(diagnosis, _fit_to_show(lines), "".join(_fit_to_show([sent])))


def _fit_to_show(lines: list[str]) -> tuple[str, ...]:
    """A line that had to be cut ends in an ellipsis, so that it is not copied for the whole."""
    masked = masked_lines("\n".join(line[: _LINE_LENGTH * 4] for line in lines).rstrip())
    return tuple(line if len(line) <= _LINE_LENGTH else f"{line[:_LINE_LENGTH]}…" for line in masked)
