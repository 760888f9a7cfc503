"""Make text fit to keep or show: short, printable, and with its secrets masked as far as they can be known."""

import re
from collections.abc import Callable
from functools import lru_cache
from hashlib import blake2b

from loopwarden.masking.spans import MASK, is_plain_id, mask, mask_name

__all__ = ["MASK", "excerpt", "mask", "mask_name", "masked_id", "name_excerpt", "printable", "without_escapes"]

EXCERPT_LENGTH = 160

# How much is read, in lengths of an excerpt. The second is for text that masks and white space make much shorter.
_NEAR, _FAR = 3, 6
_TOO_LITTLE = 30  # characters of a secret, by which it may not be known
_ESCAPES = re.compile(
    r"\x1b(?:\[[0-?]{0,40}[ -/]{0,4}[@-~]|\][^\x07\x1b]{0,2000}(?:\x07|\x1b\\)|[()][0-9A-B]|[=>78MD])"
)
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def without_escapes(text: str) -> str:
    if "\x1b" not in text:
        return text
    return _ESCAPES.sub("", text)


def printable(text: str) -> str:
    """One line that cannot move a terminal's cursor or reorder what is around it."""
    if text.isprintable():
        return text
    return _UNPRINTABLE.sub(" ", without_escapes(text))


def excerpt(text: str, length: int = EXCERPT_LENGTH) -> str:
    """A short, masked line. Masking comes first, so that the cut cannot leave half a secret."""
    return _masked_line(text.lstrip()[: length * _FAR + 1], length, mask)


def name_excerpt(name: str) -> str:
    """An excerpt of a tool's name or a path. A short random part is ordinary there, and stays."""
    return _masked_line(name.lstrip()[: EXCERPT_LENGTH * _FAR + 1], EXCERPT_LENGTH, mask_name)


@lru_cache(maxsize=2048)  # half of a run's commands, paths and last lines are ones that it has had before
def _masked_line(text: str, length: int, masked: Callable[[str], str]) -> str:
    for reach in (length * _NEAR, length * _FAR):
        line = " ".join(printable(masked(without_escapes(text[:reach]))).split())
        is_whole = len(text) <= reach
        has_plenty = len(line) > length * 2
        if is_whole or has_plenty:
            break
    if not is_whole:
        line = _without_cut_word(line, length) + "…"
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
