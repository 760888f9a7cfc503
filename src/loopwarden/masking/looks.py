"""What a value looks like: random, like a password that a person made up, or like something to be read."""

import re
from functools import lru_cache
from itertools import pairwise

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
_PIECE = re.compile(r"[A-Z]{1,200}(?![a-z])|[A-Z]?[a-z]{1,200}|\d{1,200}")
_CHUNK = re.compile(r"[A-Za-z0-9]{1,2000}")
_HEX = re.compile(r"(?:0x)?(?:[0-9a-f]{1,2000}|[0-9A-F]{1,2000})")
_UUID = re.compile(r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_ULID = re.compile(r"01[0-9A-HJKMNP-TV-Z]{24}")
_LONG_HEX = re.compile(r"(?i)(?:[a-z]{1,12}[-_.]|0x)?[0-9a-f]{20,2000}(?:-[a-z]{2}\d{1,2})?")
_PATH = re.compile(r"(?:~|\.{1,2})?/[\w.@-]{0,100}(?:/|\Z)|[A-Za-z]:\\|\S{0,300}\.[a-z]{1,5}\d?\Z|\w{1,20}://")
_REFERENCE = re.compile(
    r"\$(?:\{|\(|[A-Z_][A-Z0-9_]{0,100}\Z|[a-z_]{1,100}\Z)"
    r"|\{\{|`|%s\Z|<[\w|/ -]{1,30}>\Z|\*{1,100}\Z|\[masked\]"
)
_MADE_UP = re.compile(r"[\w!@#$%^&*+=?~-]{8,64}")
_ORDINARY_SIGN = re.compile(
    r"@[v^~]?\d{1,2}\Z|%(?:2[0-9A-F](?!\d{2})|3[A-F]|5[B-D])"
)  # a version, or an escape in a URL
_CAMEL_CASE = re.compile(r"(?:[A-Z]?[a-z]{3,20}\d{0,3}(?![a-z])){3,20}")

LONG = 32  # characters

_SURELY_RANDOM = 0.55
_PROBABLY_RANDOM = 0.45
_POSSIBLY_RANDOM = 0.3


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


def _is_random(text: str, length: int, oddness: float) -> bool:
    """Is the text random, or a part between its separators? Hex is left out, as most of it is hashes."""
    chunks = [chunk for chunk in _CHUNK.findall(text) if not _HEX.fullmatch(chunk)]
    if any(len(chunk) >= length and _oddness(chunk) >= oddness for chunk in chunks):
        return True
    # Separators can cut random text into short parts. Names have short odd parts too, so it takes more of them.
    telling = [chunk for chunk in chunks if len(chunk) > 3]
    whole = " ".join(telling)
    return sum(map(len, telling)) >= length + 4 and _has_both_cases(whole) and _oddness(whole) >= _SURELY_RANDOM


def _has_both_cases(text: str) -> bool:
    return text != text.lower() and text != text.upper()


def is_surely_random(word: str) -> bool:
    """Random enough to be masked wherever it stands."""
    is_plain_name = word.islower() and not any(map(str.isdigit, word))
    if is_plain_name or _ULID.fullmatch(word):
        return False
    # The longer a name is, the less its few acronyms and numbers weigh.
    return _is_random(word, 20, _PROBABLY_RANDOM) or (_has_both_cases(word) and _is_random(word, 14, _SURELY_RANDOM))


def is_long_and_random(word: str) -> bool:
    """So long that it is masked even in a path or an id."""
    folders = word.split("/")
    if sum(folder.isalpha() and folder.islower() and len(folder) > 2 for folder in folders) >= 2:
        word = max(folders, key=len)
    is_mixed = _has_both_cases(word) and any(map(str.isdigit, word))
    return len(word) >= LONG and is_mixed and _oddness(word) >= _PROBABLY_RANDOM


def is_long_hex(value: str) -> bool:
    """Keys look like this, and so do hashes and ids: only the place tells them apart."""
    return bool(_LONG_HEX.fullmatch(value)) and not value.isdecimal()


def is_uuid(value: str) -> bool:
    return bool(_UUID.fullmatch(value))


def is_path(value: str) -> bool:
    return bool(_PATH.match(value))


def is_reference(value: str) -> bool:
    """A variable, a substitution or a placeholder, which stands for a secret and is none."""
    return bool(_REFERENCE.match(value))


def looks_secret(value: str) -> bool:
    """Enough for a value whose place says nothing: that of any option or variable."""
    if is_reference(value) or is_path(value) or not _MADE_UP.fullmatch(value[:64].replace("/", "+")):
        return False
    value = _ORDINARY_SIGN.sub("-", value)
    length = 10 if _has_both_cases(value) else 16
    return _is_random(value, length, _PROBABLY_RANDOM) or looks_made_up(value)


def looks_made_up(value: str) -> bool:
    """What a rule for passwords asks for: capitals, small letters, digits and a sign."""
    has_sign = any(sign in _ORDINARY_SIGN.sub("", value) for sign in "!@#$%^&*")
    return has_sign and _has_both_cases(value) and any(map(str.isdigit, value)) and bool(_MADE_UP.fullmatch(value))


def could_be_secret(value: str) -> bool:
    """Enough for a value whose place hints at a secret: anything but a plain name, a number or a path."""
    if len(value) < 6 or " " in value or is_reference(value) or is_path(value):
        return False
    if is_long_hex(value) or is_uuid(value) or looks_secret(value) or _is_random(value, 8, _POSSIBLY_RANDOM):
        return True
    has_letters_and_digits = any(map(str.isalpha, value)) and any(map(str.isdigit, value))
    is_one_word = not any(separator in value for separator in "-_./\\:()[]<>,=") and not _CAMEL_CASE.fullmatch(value)
    return has_letters_and_digits and is_one_word
