"""Outline a call: what it is for, and its arguments as a sketch that a rewording leaves much the same."""

import posixpath
import re
from functools import lru_cache

from loopwarden.digests import checksum, digest
from loopwarden.engine.observing.gists import gist_of, is_detailed, without_references
from loopwarden.engine.observing.parsed import ParsedCall, ParsedResult
from loopwarden.engine.outline import Outline, Sketch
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


def outline_of(result: ParsedResult) -> Outline:
    parsed = result.parsed
    call = parsed.call
    arguments = (parsed.command.operands if parsed.command else call.arguments.values)[:_MAX_ARGUMENTS]
    asks_for_review = _asks_for_review(parsed)
    is_brief = asks_for_review or call.tool_delegates
    looks_up = _looks_up(parsed)
    gist = None if is_brief else gist_of(result, arguments, looks_up=looks_up)
    if is_brief:
        wording = _sketch(_ROUND.sub("", _question(parsed)))
    elif parsed.edited:
        wording = _sketch(_editing_script(parsed), _WORD_OF_CODE)
    elif gist is not None:
        wording = _sketch(without_references(_question(parsed)))
    else:
        return Outline(keeps_records=_keeps_records(parsed), plan=call.arguments.plan)
    is_lookup_by_words = looks_up and parsed.role in ("run", "other")
    return Outline(
        wording=wording,
        is_prose=is_brief or (is_lookup_by_words and _has_prose(arguments)),
        gist=None if gist is None else digest(*gist),
        is_detailed=is_detailed(gist or [], parsed.role),
        looks_up=looks_up,
        delegates=call.tool_delegates,
        asks_for_review=asks_for_review,
        keeps_records=_keeps_records(parsed),
        plan=call.arguments.plan,
    )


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
