"""Apply the rules to a text, and replace what they find."""

import re
from collections.abc import Iterator
from itertools import chain

from loopwarden.masking import looks
from loopwarden.masking.rules import BY_CONTEXT, BY_LOOK, BY_SHAPE, Rule
from loopwarden.regexes import regex

MASK = "[masked]"

_Span = tuple[int, int]

_ONE_WORD = regex(r"[\w-]*")
_LONG_WORD = regex(rf"(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{{{looks.LONG},4000}}={{0,2}}")
_LOOSE_WORD = regex(r"(?<![\w+./\\-])[\w+./\\-]{14,4000}={0,2}", re.ASCII)
_MAX_URL = 300  # characters
_URL_START = regex(rf"://\S{{0,{_MAX_URL}}}\Z")
_URL_PART = regex(r"(?<![\w.-])[\w-]{14,4000}(?![\w.-])")
_CHECKSUM_MARKS = ("sha1-", "sha256-", "sha384-", "sha512-", "SHA256:", "h1:")
_FILE_OR_HOST = regex(r"\.[a-z]{1,5}\d?\.?\Z")
_MAX_ID = 160  # characters
_MAX_ID_NAME = 12  # characters
_ID_NAME = regex(r"""(?:(?<![a-z])(?:u?id|U?ID)|Id)s?["']? ?[:=] ?\[?["']?\Z""")
# What APIs put in front of their ids, and package locks in front of their checksums.
_ID_PREFIX = regex(r"(?:toolu|tooluse|srvtoolu|call|msg|req|resp|ses|prt|run|cus|dpl|prj|chatcmpl|sha\d{1,3})[_-]")
# No secret's shape starts with a digit or in the middle of a word, so the rules need not be tried on such an id.
_NUMBERED_ID = regex(rf"{_ID_PREFIX.pattern}[0-9][A-Za-z0-9]*")


class _RuleSet:
    def __init__(self, *rules: Rule) -> None:
        self._patterns = {rule: regex(rule.pattern, re.ASCII) for rule in rules}
        self._by_stem: dict[str, list[Rule]] = {}
        for rule in rules:
            for stem in rule.stems:
                self._by_stem.setdefault(stem, []).append(rule)

    def spans(self, text: str) -> Iterator[_Span]:
        lowered = text.lower()
        stems = [stem for stem in self._by_stem if stem in lowered]
        if not stems:
            return
        for rule in {rule for stem in stems for rule in self._by_stem[stem]}:
            yield from _spans_of(rule, self._patterns[rule], text)


_FOR_WORDS = _RuleSet(*BY_SHAPE)
_FOR_NAMES = _RuleSet(*BY_SHAPE, *BY_CONTEXT)
_FOR_TEXT = _RuleSet(*BY_SHAPE, *BY_CONTEXT, *BY_LOOK)


def mask(text: str) -> str:
    return _replaced(text, chain(_FOR_TEXT.spans(text), _long_random_words(text), _loose_random_words(text)))


def mask_name(name: str) -> str:
    """Mask a path or an id. Those are often random by nature, so it takes more than that to be masked here."""
    return _replaced(name, chain(_spans_in_name(name), _long_random_words(name)))


def is_plain_id(id: str) -> bool:
    """Is the id free of secrets? One that says what it identifies may be as long and as random as it likes."""
    if _NUMBERED_ID.fullmatch(id):
        return True
    if not _ID_PREFIX.match(id):
        return len(id) <= _MAX_ID and mask_name(id) == id
    return next(_spans_in_name(id), None) is None


def _spans_in_name(name: str) -> Iterator[_Span]:
    """A single word, as most ids are, has no context."""
    return (_FOR_WORDS if _ONE_WORD.fullmatch(name) else _FOR_NAMES).spans(name)


def _spans_of(rule: Rule, pattern: re.Pattern[str], text: str) -> Iterator[_Span]:
    position = harmless_until = 0
    while found := pattern.search(text, position):
        if rule.applies(_unquoted(found["value"]), found):
            yield found.span("value")
            position = found.end()
        elif found.start() < harmless_until:  # looking into every level would take quadratic time
            position = found.end()
        else:  # a harmless value may hold another pair, as in `--env=NAME=value`
            position = max(found.start("value"), found.start() + 1)
            harmless_until = found.end()


def _unquoted(value: str) -> str:
    """The quotes may be escaped, or lack their partner where the text was cut."""
    return value.removeprefix("\\").removeprefix("$'").rstrip("\\\"'").lstrip("\"'")


def _long_random_words(text: str) -> Iterator[_Span]:
    for found in _LONG_WORD.finditer(text):
        if looks.is_long_and_random(found[0]) and not _is_checksum(found):
            yield found.span()


def _loose_random_words(text: str) -> Iterator[_Span]:
    """Random words wherever they stand, but for the names of files, folders and hosts."""
    for word in _LOOSE_WORD.finditer(text):
        for part in _suspect_parts(word):
            if not looks.is_surely_random(part[0]):
                continue
            if not _is_id(part) and not _is_checksum(part):
                yield part.span()


def _suspect_parts(word: re.Match[str]) -> list[re.Match[str]]:
    if _is_in_url(word):
        return list(_URL_PART.finditer(word.string, *word.span()))
    has_folder = "/" in word[0] or "\\" in word[0]
    if has_folder or _FILE_OR_HOST.search(word[0]):
        return []
    return [word]


def _is_in_url(word: re.Match[str]) -> bool:
    end = word.start() + len("//")  # a word can begin with the slashes of `://`
    return bool(_URL_START.search(word.string, max(word.start() - _MAX_URL, 0), end))


def _is_id(found: re.Match[str]) -> bool:
    named_as_id = _ID_NAME.search(found.string, max(found.start() - _MAX_ID_NAME, 0), found.start())
    return bool(named_as_id or _ID_PREFIX.match(found[0]))


def _is_checksum(found: re.Match[str]) -> bool:
    return found.string.endswith(_CHECKSUM_MARKS, 0, found.start())


def _replaced(text: str, spans: Iterator[_Span]) -> str:
    kept: list[str] = []
    position = 0
    for start, end in sorted(spans):
        if start > position or not kept:
            kept += [text[position:start], MASK]
        position = max(position, end)
    return "".join(kept) + text[position:]
