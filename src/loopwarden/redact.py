"""Make text fit to keep or show: short, printable, and with its secrets masked as far as they can be known."""

import json
import re
from collections.abc import Callable
from functools import lru_cache
from hashlib import blake2b

from loopwarden.masking.spans import MASK, is_plain_id, mask, mask_name
from loopwarden.regexes import regex

__all__ = [
    "MASK",
    "excerpt",
    "excerpt_around",
    "mask",
    "mask_name",
    "masked_id",
    "masked_lines",
    "name_excerpt",
    "printable",
    "quoted",
    "without_escapes",
]

EXCERPT_LENGTH = 160

# How much is read, in lengths of an excerpt. The second is for text that masks and white space make much shorter.
_NEAR, _FAR = 3, 6
_WHOLE_LINE = 1000  # characters within which the part that matters is looked for
_EARLY_ENOUGH = 0.7  # of an excerpt's length; a match that ends by then shows with some of what follows it
_OPENING = 28  # characters that stay in front of a cut
_LEAD_IN = 50  # characters that stay in front of a match
_LONG_PATH = regex(r"(?<![\w:/.~-])(?:/[^\s/'\"]{1,80}){2,40}((?:/[^\s/'\"]{1,80}){2})")
_JAVA_PACKAGE = regex(r"(?<![\w.])(?:[a-z]\w{0,40}\.){3,12}(?=[A-Z])")
_TOO_LITTLE = 30  # characters of a secret, by which it may not be known
_ESCAPES = regex(r"\x1b(?:\[[0-?]{0,40}[ -/]{0,4}[@-~]|\][^\x07\x1b]{0,2000}(?:\x07|\x1b\\)|[()][0-9A-B]|[=>78MD])")
_UNPRINTABLE = regex("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def without_escapes(text: str) -> str:
    if "\x1b" not in text:
        return text
    return _ESCAPES.sub("", text)


def printable(text: str) -> str:
    """One line that cannot move a terminal's cursor or reorder what is around it."""
    if text.isprintable():
        return text
    return _UNPRINTABLE.sub(" ", without_escapes(text))


def quoted(text: str) -> str:
    """Other people's text within a sentence of ours. It cannot close its own quotation marks."""
    return json.dumps(text, ensure_ascii=False)


def masked_lines(text: str) -> list[str]:
    """Text of several lines, masked as a whole and printable. Indents stay as they are, tabs included."""
    lines = mask(without_escapes(text)).replace("\r\n", "\n").split("\n")
    return ["\t".join(map(printable, line.split("\t"))) for line in lines]


def excerpt(text: str, length: int = EXCERPT_LENGTH) -> str:
    """A short, masked line. Masking comes first, so that the cut cannot leave half a secret."""
    return _masked_line(text.lstrip()[: length * _FAR + 1], length, mask)


def name_excerpt(name: str) -> str:
    """An excerpt of a tool's name or a path. A short random part is ordinary there, and stays."""
    return _masked_line(name.lstrip()[: EXCERPT_LENGTH * _FAR + 1], EXCERPT_LENGTH, mask_name)


def excerpt_around(text: str, matters: re.Pattern[str], length: int = EXCERPT_LENGTH) -> str:
    """An excerpt that keeps the first match. Long paths and names give way first, then what is far from the match."""
    if len(text) <= length:
        return excerpt(text, length)
    line = _cut_line(text.lstrip()[: _WHOLE_LINE * _FAR + 1], _WHOLE_LINE, mask)
    if len(line) > length:
        line = _JAVA_PACKAGE.sub("…", _LONG_PATH.sub(r"…\1", line))
    found = matters.search(line)
    if len(line) > length and found and found.end() > length * _EARLY_ENOUGH:
        opening = line[:_OPENING].rpartition(" ")[0]
        start = min(found.start() - _LEAD_IN, len(line) - length + len(opening) + len(" … "))
        if start > _OPENING:
            start = line.find(" ", start - 1, found.start()) + 1 or start
            line = f"{opening} … {line[start:]}".lstrip()
    return _no_longer_than(line, length)


def _cut_line(text: str, length: int, masked: Callable[[str], str]) -> str:
    for reach in (length * _NEAR, length * _FAR):
        line = " ".join(printable(masked(without_escapes(text[:reach]))).split())
        is_whole = len(text) <= reach
        has_plenty = len(line) > length * 2
        if is_whole or has_plenty:
            break
    if not is_whole:
        line = _without_cut_word(line, length) + "…"
    return _no_longer_than(line, length)


# Half of a run's commands, paths and last lines are ones that it has had before.
_masked_line = lru_cache(maxsize=2048)(_cut_line)


def _no_longer_than(line: str, length: int) -> str:
    if len(line) > length:
        return line[: length - 1] + "…"
    return line


def _without_cut_word(line: str, length: int) -> str:
    """Reading only the start of a text may have left too little of a secret to know it by."""
    last_space = min(line.rfind(" "), length)
    return line[: max(len(line) - _TOO_LITTLE, last_space)]


@lru_cache(maxsize=256)
def masked_id(id: str) -> str:
    """The id itself where it is fit to keep, or else a stand-in that only this id has. A stand-in stays as it is."""
    if id.isprintable() and is_plain_id(id):
        return id
    return f"{MASK}-{blake2b(id.encode('utf-8', 'surrogatepass'), digest_size=8).hexdigest()}"
