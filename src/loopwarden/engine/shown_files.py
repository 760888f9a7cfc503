"""What the latest reads showed of files, for a run whose workspace cannot be looked at. It stays in memory."""

import posixpath
import re
from collections import deque
from functools import lru_cache
from typing import NamedTuple

from loopwarden.bounded import remove_where
from loopwarden.digests import checksum
from loopwarden.engine.diagnoses.edit_errors import says_text_is_not_there
from loopwarden.engine.diagnoses.nearest_text import FileText
from loopwarden.engine.observing.parsed import ParsedCall, ParsedResult
from loopwarden.regexes import regex

_MAX_VIEWS = 16
_LONGEST_VIEW = 200_000  # characters
_PRINTERS = frozenset(("cat", "sed", "head", "tail", "nl", "cd"))  # as long as they leave the lines as they are
_ALTERS_LINES = regex(r"\bcat (?:-\w{0,4}[AeEtTv]|--show)|\bs([/|#]).*\1.*\1")
_CHANGE_OF_FOLDER = regex(r"^cd \S{1,300} && ")
_NEXT_COMMAND = regex(r";|&&|\n")
_NUMBERED = regex(r" {0,8}(?:Line )?(\d{1,7})(?:(\t|→|:|\| ?)(.*))?")
_FRAMING = regex(r"\s*|<.*>|\(.*\)")  # what tools put around a listing
_TELLS_OF_A_CUT = regex(r"\btruncated\b", re.IGNORECASE)
_LEAST_NUMBERED = 0.5  # of a listing's lines


class _View(NamedTuple):
    path: str
    output: str
    is_written: bool  # the agent wrote this text as the whole file
    asks_for_all: bool


class TextLeftOutError(Exception):
    """The text of a file is needed that was shown before the texts were left out."""


class ShownFiles:
    def __init__(self) -> None:
        self._views: deque[_View] = deque(maxlen=_MAX_VIEWS)
        self._left_out: set[int] = set()  # checksums of the names of files whose views may still count

    def leave_texts_out(self) -> None:
        self._left_out.update(_checksum_of_name(view.path) for view in self._views)
        self._views.clear()

    def see(self, result: ParsedResult) -> None:
        parsed = result.parsed
        if parsed.rewrites or "." in parsed.written:
            self._views.clear()
            self._left_out.clear()
        if parsed.written and not says_text_is_not_there(result):  # even an edit that failed may have written
            self._forget(parsed.written)
        if result.failed or parsed.call.ending != "finished":
            return
        if _shows_one_file(parsed) and len(parsed.call.output) <= _LONGEST_VIEW:
            self._views.append(_View(parsed.path or "", parsed.call.output, False, _asks_for_all(parsed)))
        for path, old, new in parsed.call.edit.replacements:
            if old is None and len(new) <= _LONGEST_VIEW:
                self._views.append(_View(path, new, is_written=True, asks_for_all=True))
        if len(self._views) == _MAX_VIEWS:  # these have pushed out all the older ones
            self._left_out.clear()

    def texts_of(self, path: str) -> list[FileText]:
        if _checksum_of_name(path) in self._left_out:
            raise TextLeftOutError
        return [_text_in(view) for view in reversed(self._views) if _is_same_file(view.path, path)]

    def _forget(self, written: tuple[str, ...]) -> None:
        remove_where(self._views, lambda view: any(_is_same_file(view.path, path) for path in written))


def _shows_one_file(parsed: ParsedCall) -> bool:
    if parsed.role != "read" or not parsed.path:
        return False
    command = parsed.command
    if command is None:
        return True
    is_one_pipeline = not _NEXT_COMMAND.search(_CHANGE_OF_FOLDER.sub("", parsed.line))
    return is_one_pipeline and _PRINTERS.issuperset(command.programs) and not _ALTERS_LINES.search(parsed.line)


def _asks_for_all(parsed: ParsedCall) -> bool:
    if parsed.command:
        return set(parsed.command.programs) <= {"cat", "cd"}
    return not any(value[-1:].isdigit() or value.endswith("}") for value in parsed.call.arguments.values)


def _is_same_file(one: str, other: str) -> bool:
    one, other = _rooted(one), _rooted(other)
    return one.endswith(other) or other.endswith(one)


@lru_cache(maxsize=256)
def _rooted(path: str) -> str:
    return f"/{posixpath.normpath(path).lstrip('/')}"


def _checksum_of_name(path: str) -> int:
    return checksum(posixpath.basename(_rooted(path)))


def _text_in(view: _View) -> FileText:
    """Tools cut long files short without always saying so, and so a read counts as whole only if it is empty."""
    if view.is_written:
        return FileText(view.output)
    lines = view.output.replace("\r\n", "\n").split("\n")
    numbered = _numbered_run(lines)
    if numbered is None:
        counts_from_the_top = view.asks_for_all and not _TELLS_OF_A_CUT.search(view.output)
        return FileText("\n".join(lines), 1 if counts_from_the_top else None, is_whole=False)
    first, texts = numbered
    is_empty = view.asks_for_all and first == 1 and not any(texts)
    return FileText("\n".join(texts), first, is_whole=is_empty)


def _numbered_run(lines: list[str]) -> tuple[int, list[str]] | None:
    """The number of the first numbered line, and the texts of those that count on from it."""
    run: list[re.Match[str]] = []
    for found in map(_NUMBERED.fullmatch, lines):
        if found and (not run or int(found[1]) == int(run[-1][1]) + 1):
            run.append(found)
        elif run:
            break
    lines_of_text = sum(not _FRAMING.fullmatch(line) for line in lines)
    if len(run) < _LEAST_NUMBERED * lines_of_text:
        return None
    texts = [found[3] or "" for found in run]
    if run and run[0][2] == ":" and _is_padded(texts):
        texts = [text[1:] for text in texts]
    return (int(run[0][1]), texts) if run else None


def _is_padded(texts: list[str]) -> bool:
    """Some tools put a space after the colon, and code is seldom indented by an odd number."""
    indents = [len(text) - len(text.lstrip(" ")) for text in texts if text]
    return min(indents, default=0) % 2 == 1
