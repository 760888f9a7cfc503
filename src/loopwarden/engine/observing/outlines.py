"""Outline a call: what it is for, and its arguments as a sketch that a rewording leaves much the same."""

import posixpath
import re
from functools import lru_cache

from loopwarden.digests import checksum, digest
from loopwarden.engine.observing.deferral import when_read
from loopwarden.engine.observing.gists import gist_of, is_detailed, is_worth_comparing, without_references
from loopwarden.engine.observing.parsed import ParsedCall, ParsedResult
from loopwarden.engine.outline import NO_WORDS, SeenOutline, Sketch
from loopwarden.regexes import regex

_MAX_ARGUMENTS = 40
_MAX_TEXT = 1000  # characters of a call's arguments
_SKETCH_SIZE = 32  # words
_CHECKSUMS = 1 << 16  # so few that many words share each
_STEM = 5  # letters
_BRIEF_OPENING = 120  # characters; further into a brief, a review is only one of its steps

# A path is one word. Chinese and Japanese, which have no spaces, are taken a character at a time.
_WORD = regex(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+(?:-?[./]{1,3}[\w@~-]+)*")
_WORD_OF_CODE = regex(r"\w{2,}")
_ROUND = regex(r"\b(?:round|attempt|iteration|pass|try)\W{0,2}\d{1,4}\b", re.IGNORECASE)
_PROSE = regex(r"[\w'\"?,.:-]+(?: [\w'\"?,.:-]+)+|[\u3040-\u9fff]{4}.*")
_SEARCHING_ACTION = regex(r"\b(?:search|query|find|lookup)\b")
_REVIEWING_NAME = regex(r"(?<![a-z])review(?:er)?(?:\.\w{1,3})?\Z")
_REVIEW = regex(r"(?<![a-z])(?:review(?:er)?|audit(?:or)?|critique|critic)(?![a-z])", re.IGNORECASE)
_REPAIR = regex(r"(?:\A|\band |\bthen )(?:fix|address|apply|implement|resolve)\b", re.IGNORECASE)
_TEXT_FILES = (".md", ".txt", ".log")
_NOTES = regex(
    r"(?<![a-z])(?:progress|notes?|journal|(?:work|dev)?log|status|plan|todos?|tasks|handoff|scratchpad|activity)"
    r"\.\w+\Z",
    re.IGNORECASE,
)
_RECORDING_ACTIONS = ("git add", "git commit", "git push", "git log", "git status", "git diff")


class DeferredOutline(SeenOutline):
    """It holds the call's text, so it may be kept only as a part of its `DeferredCall`."""

    def __init__(self, result: ParsedResult) -> None:
        parsed = result.parsed
        looks_up = _looks_up(parsed)
        self._result = result
        self.delegates = parsed.call.tool_delegates
        self.asks_for_review = _asks_for_review(parsed)
        self._is_brief = self.asks_for_review or self.delegates
        self._has_gist = not self._is_brief and is_worth_comparing(result, looks_up=looks_up)
        self.looks_up = looks_up and (self._is_brief or self._has_gist or bool(parsed.edited))
        self.keeps_records = _keeps_records(parsed)
        self.plan = parsed.call.arguments.plan

    @property
    def has_gist(self) -> bool:
        return self._has_gist

    @when_read
    def wording(self) -> Sketch:
        parsed = self._result.parsed
        if self._is_brief:
            return _sketch(_ROUND.sub("", _question(parsed)))
        if parsed.edited:
            return _sketch(_editing_script(parsed), _WORD_OF_CODE)
        return _sketch(without_references(_question(parsed))) if self._has_gist else NO_WORDS

    @when_read
    def is_prose(self) -> bool:
        parsed = self._result.parsed
        is_lookup_by_words = self.looks_up and parsed.role in ("run", "other")
        return self._is_brief or (is_lookup_by_words and _has_prose(_arguments_of(parsed)))

    @when_read
    def gist(self) -> str | None:
        return digest(*self._records) if self._has_gist else None

    @when_read
    def is_detailed(self) -> bool:
        return self._has_gist and is_detailed(self._records, self._result.parsed.role)

    @when_read
    def _records(self) -> list[str]:
        return gist_of(self._result, _arguments_of(self._result.parsed), looks_up=self.looks_up)


def _arguments_of(parsed: ParsedCall) -> tuple[str, ...]:
    return (parsed.command.operands if parsed.command else parsed.call.arguments.values)[:_MAX_ARGUMENTS]


def _question(parsed: ParsedCall) -> str:
    """The arguments, without what all calls of the tool or the program have."""
    command = parsed.command
    if command is None:
        return " ".join(parsed.call.arguments.values)
    words = [word for word in dict.fromkeys(command.core.split()) if word not in command.programs]
    if parsed.role in ("read", "search"):  # their options only shape the answer
        words = [word for word in words if not word.startswith("-")]
    return " ".join([command.folder or "", *command.inputs, *words])


def _editing_script(parsed: ParsedCall) -> str:
    """A command that changes a file in place, which may match nothing and not say so."""
    if parsed.call.kind != "shell" or parsed.states_its_changes:
        return ""
    script = parsed.line or parsed.call.arguments.code
    words = script.replace(parsed.edited[0], "").split()
    programs = parsed.command.programs if parsed.command else ()  # the same aim may be tried with another one
    return " ".join(word for word in words if word not in programs and not word.startswith("-"))


def _sketch(text: str, word: re.Pattern[str] = _WORD) -> Sketch:
    """The rest of a long text counts as one word, so that two which differ only there are not taken for the same."""
    if not text:
        return NO_WORDS
    stems = list(dict.fromkeys(map(_stem, word.findall(text[:_MAX_TEXT]))))
    kept = stems[:_SKETCH_SIZE]
    if rest := "".join(stems[_SKETCH_SIZE:]) + text[_MAX_TEXT:]:
        kept.append(rest)
    return frozenset(checksum(stem) % _CHECKSUMS for stem in kept)


@lru_cache(maxsize=4096)
def _stem(word: str) -> str:
    """Names in code are left whole: their endings tell them apart."""
    is_plain = word.isalpha() and word[1:].islower()
    return word[:_STEM].lower().removesuffix("s") if is_plain else word


def _has_prose(arguments: tuple[str, ...]) -> bool:
    return any(_PROSE.fullmatch(argument[:_MAX_TEXT]) for argument in arguments)


def _looks_up(parsed: ParsedCall) -> bool:
    if parsed.role in ("read", "search"):
        return True
    if parsed.command:
        return bool(_SEARCHING_ACTION.search(parsed.command.action))
    return parsed.call.tool_looks_up


def _asks_for_review(parsed: ParsedCall) -> bool:
    call = parsed.call
    if call.tool_delegates:
        openings = [value[:_BRIEF_OPENING] for value in call.arguments.values]
        return any(map(_REVIEW.search, openings)) and not any(map(_REPAIR.search, openings))
    if parsed.role not in ("run", "other") or call.tool_looks_up:
        return False
    name = parsed.command.action if parsed.command else call.tool
    return bool(_REVIEWING_NAME.search(name))


def _keeps_records(parsed: ParsedCall) -> bool:
    if parsed.call.arguments.plan:
        return True
    if parsed.edited:
        return all(map(_holds_notes, parsed.edited))
    if parsed.command and parsed.command.action in _RECORDING_ACTIONS:
        return True
    return _holds_notes(parsed.path or "")


def _holds_notes(path: str) -> bool:
    return path.endswith(_TEXT_FILES) and bool(_NOTES.search(posixpath.basename(path)))
