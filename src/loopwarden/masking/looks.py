"""What a value looks like: random, like a password that a person made up, or like something to be read."""

from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from loopwarden.regexes import regex

# For each letter, those that commonly follow it in English and in names from code.
_FOLLOWERS = {
    "a": "bcdfgiklmnprstuvwxyz",
    "b": "aeijlorsuy",
    "c": "acehiklorstuy",
    "d": "abdegilorsuy",
    "e": "abcdefgilmnopqrstuvwxy",
    "f": "aefilorstuy",
    "g": "aeghilmnorsu",
    "h": "aeiortu",
    "i": "abcdefgklmnoprstvxz",
    "j": "aeosu",
    "k": "aeis",
    "l": "adefilopstuvy",
    "m": "abdeilmopsu",
    "n": "acdefgiklmnopstuvy",
    "o": "abcdfgiklmnoprstuvwx",
    "p": "adehiloprstuy",
    "q": "lu",
    "r": "acdefgiklmnoprstuvy",
    "s": "acehiklopqstuwy",
    "t": "acehilmoprstuwy",
    "u": "abcdefgilmnprst",
    "v": "aeio",
    "w": "aehinors",
    "x": "aeipt",
    "y": "eilmnopst",
    "z": "aeio",
}
_COMMON_PAIRS = frozenset(first + second for first, seconds in _FOLLOWERS.items() for second in seconds)

# Words, acronyms and numbers. A name is made of a few long ones, and random text of many short ones.
_PIECE = regex(r"[A-Z]{1,200}(?![a-z])|[A-Z]?[a-z]{1,200}|\d{1,200}")
_CHUNK = regex(r"[A-Za-z0-9]{1,2000}")
_HEX = regex(r"(?:0x)?(?:[0-9a-f]{1,2000}|[0-9A-F]{1,2000})")
_UUID = regex(r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_ULID = regex(r"01[0-9A-HJKMNP-TV-Z]{24}")
_LONG_HEX = regex(r"(?i)(?:[a-z]{1,12}[-_.]|0x)?[0-9a-f]{20,2000}(?:-[a-z]{2}\d{1,2})?")
_PATH = regex(r"(?:~|\.{1,2})?/[\w.@-]{0,100}(?:/|\Z)|[A-Za-z]:\\|\S{0,300}\.[a-z]{1,5}\d?\Z|\w{1,20}://")
_REFERENCE = regex(
    r"\$(?:\{|\(|[A-Z_][A-Z0-9_]{0,100}\Z|[a-z_]{1,100}\Z)"
    r"|\{\{|`|%s\Z|<[\w|/ -]{1,30}>\Z|\*{1,100}\Z|\[masked\]"
)
_LONGEST_PASSWORD = 64  # characters
_MADE_UP = regex(rf"[\w!@#$%^&*+=?~-]{{8,{_LONGEST_PASSWORD}}}")
_PASSWORD_SIGNS = frozenset("!@#$%^&*")
_SEPARATORS = frozenset("-_./\\:()[]<>,=")
# A version, or an escape in a URL.
_ORDINARY_SIGN = regex(r"@[v^~]?\d{1,2}\Z|%(?:2[0-9A-F](?!\d{2})|3[A-F]|5[B-D])")
_CAMEL_CASE = regex(r"(?:[A-Z]?[a-z]{3,20}\d{0,3}(?![a-z])){3,20}")

# Lengths, in characters.
LONG = 32
_SHORTEST_SECRET = 6
_SHORTEST_FOLDER = 3
_SHORTEST_TELLING_PART = 4
_MORE_IF_IN_PARTS = 4

_SURELY_RANDOM = 0.55
_PROBABLY_RANDOM = 0.45
_POSSIBLY_RANDOM = 0.3


class _Bar(NamedTuple):
    """How long and how odd a text has to be to count as random."""

    length: int
    oddness: float


# The more its surroundings say, the lower the bar. The longer a name is, the less its few acronyms and numbers weigh.
_ANYWHERE = _Bar(20, _PROBABLY_RANDOM)
_ANYWHERE_IN_BOTH_CASES = _Bar(14, _SURELY_RANDOM)
_AS_A_VALUE = _Bar(16, _PROBABLY_RANDOM)
_AS_A_VALUE_IN_BOTH_CASES = _Bar(10, _PROBABLY_RANDOM)
_AFTER_A_HINT = _Bar(8, _POSSIBLY_RANDOM)


@lru_cache(maxsize=1024)
def _oddness(text: str) -> float:
    """The share of neighbouring characters that would not be neighbours in a word: 0.75 for random text."""
    odd = neighbours = 0
    for chunk in _CHUNK.findall(text):
        pieces = _PIECE.findall(chunk)
        neighbours += len(chunk) - 1
        odd += len(pieces) - 1
        for piece in filter(str.isalpha, pieces):
            odd += sum(first + second not in _COMMON_PAIRS for first, second in pairwise(piece.lower()))
    return odd / max(neighbours, 1)


def _is_random(text: str, bar: _Bar) -> bool:
    """Is the text random, or a part between its separators? Hex is left out, as most of it is hashes."""
    chunks = [chunk for chunk in _CHUNK.findall(text) if not _HEX.fullmatch(chunk)]
    if any(_oddness(chunk) >= bar.oddness for chunk in chunks if len(chunk) >= bar.length):
        return True
    # Separators can cut random text into short parts. Names have short odd parts too, so it takes more of them.
    telling = [chunk for chunk in chunks if len(chunk) >= _SHORTEST_TELLING_PART]
    if sum(map(len, telling)) < bar.length + _MORE_IF_IN_PARTS:
        return False
    whole = " ".join(telling)
    return _has_both_cases(whole) and _oddness(whole) >= _SURELY_RANDOM


def _has_both_cases(text: str) -> bool:
    return text not in (text.lower(), text.upper())


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


def _is_mixed(text: str) -> bool:
    return _has_both_cases(text) and _has_digit(text)


def is_surely_random(word: str) -> bool:
    """Whether the word is random enough to be masked wherever it stands."""
    is_plain_name = word.islower() and not _has_digit(word)
    if is_plain_name or _ULID.fullmatch(word):
        return False
    if _is_random(word, _ANYWHERE):
        return True
    return _has_both_cases(word) and _is_random(word, _ANYWHERE_IN_BOTH_CASES)


def is_long_and_random(word: str) -> bool:
    """Whether the word is so long that it is masked even in a path or an id."""
    parts = word.split("/")
    folders = list(filter(_is_plain_folder, parts))
    if len(folders) > 1:  # then it is a path, and no base64
        word = max(parts, key=len)
    if len(word) < LONG:
        return False
    return _is_mixed(word) and _oddness(word) >= _PROBABLY_RANDOM


def _is_plain_folder(name: str) -> bool:
    is_in_small_letters = name.isalpha() and name.islower()
    return is_in_small_letters and len(name) >= _SHORTEST_FOLDER


def is_long_hex(value: str) -> bool:
    """Keys look like this, and so do hashes and ids: only the surroundings tell them apart."""
    return bool(_LONG_HEX.fullmatch(value)) and not value.isdecimal()


def is_uuid(value: str) -> bool:
    return bool(_UUID.fullmatch(value))


def is_path(value: str) -> bool:
    return bool(_PATH.match(value))


def is_reference(value: str) -> bool:
    """Whether the value is a variable, a substitution or a placeholder, which stands for a secret and is none."""
    return bool(_REFERENCE.match(value))


def looks_secret(value: str) -> bool:
    """Whether to mask a value whose surroundings say nothing: that of any option or variable."""
    if is_reference(value) or is_path(value):
        return False
    if not _MADE_UP.fullmatch(value[:_LONGEST_PASSWORD].replace("/", "+")):
        return False
    value = _ORDINARY_SIGN.sub("-", value)
    bar = _AS_A_VALUE_IN_BOTH_CASES if _has_both_cases(value) else _AS_A_VALUE
    return _is_random(value, bar) or looks_made_up(value)


def looks_made_up(value: str) -> bool:
    """Whether the value has what a rule for passwords asks for: capitals, small letters, digits and a sign."""
    if not _MADE_UP.fullmatch(value):
        return False
    has_sign = not _PASSWORD_SIGNS.isdisjoint(_ORDINARY_SIGN.sub("", value))
    return has_sign and _is_mixed(value)


def could_be_secret(value: str) -> bool:
    """Whether to mask a value whose surroundings hint at a secret: anything but a plain name, a number or a path."""
    if len(value) < _SHORTEST_SECRET or " " in value:
        return False
    if is_reference(value) or is_path(value):
        return False
    if looks_like_key(value) or _is_random(value, _AFTER_A_HINT):
        return True
    has_letters_and_digits = any(map(str.isalpha, value)) and _has_digit(value)
    is_one_word = _SEPARATORS.isdisjoint(value) and not _CAMEL_CASE.fullmatch(value)
    return has_letters_and_digits and is_one_word


def looks_like_key(value: str) -> bool:
    """Whether the value looks secret, or has one of the shapes that keys share with hashes and ids."""
    has_shared_shape = is_long_hex(value) or is_uuid(value)
    return has_shared_shape or looks_secret(value)
