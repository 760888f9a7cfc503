"""Keys by which one result, error, search or edit is known to be like another."""

import re
from array import array
from collections.abc import Callable, Sequence
from zlib import crc32

from loopwarden.digests import checksum, digest
from loopwarden.engine.events import Replacement
from loopwarden.engine.failures.assessment import Assessment
from loopwarden.engine.failures.noise import normalise
from loopwarden.engine.observations import Change, Trait
from loopwarden.engine.observing import phrases
from loopwarden.engine.observing.parsed import ParsedCall, ParsedResult
from loopwarden.redact import name_excerpt
from loopwarden.regexes import regex

_MAX_READ_LINES = 2000
_MAX_OLD_TEXT = 2000  # characters of an edit
_END_LINES = 40  # normalised at each end of a result; between them only digits are dropped
_FEW = 6  # lines or facts

_NO_DIGITS = dict.fromkeys(map(ord, "0123456789"))
_LINE_NUMBER = regex(rb"\n {0,8}(?:Line )?\d{1,7}(?:\xe2\x86\x92|[\t|:-])")
_NAME = regex(r"[/\\]|\w\.[A-Za-z]")
_ABSENT = regex(r"sh: (?:.{0,300}[/ ])?([\w.+-]{1,80}): (?:(?:command )?not found|No such file or directory)$")
_COMMONPLACE = regex(r"No such file or directory|<|.{0,200}exit (?:status|code)", re.IGNORECASE)
_CLOCK = regex(r":\d\d:")
_DATE = regex(r"\b\d{4}[-/]\d\d[-/]\d\d(?=[T ]\d)")  # a clock's stays the same from one call to the next
_POSITION_IN_TIME = regex(
    r"(?:up.?to|through|reached|position|cursor|watermark|checkpoint|offset|replay|processed|synced|applied|latest)"
    r"[^\d\n]{1,24}(\d[\d:TZ ./-]{7,30})",
    re.IGNORECASE,
)
_SEARCHED_WORD = regex(r"\\\w|(\w+)")  # without a pattern's punctuation and escapes
_EDITED_WORD = regex(r"\w{2,}")


def result_key(result: ParsedResult) -> str:
    """Equal for the same output, apart from noise."""
    parsed = result.parsed
    if parsed.command and parsed.command.lists_processes:  # ids, sizes and times differ in every listing
        return digest(*(normalise(line).translate(_NO_DIGITS) for line in result.lines[:_END_LINES]))
    if parsed.role in ("read", "search") and not result.failed:
        return digest(parsed.call.output)
    lines = [line for line in result.lines if line]
    if len(lines) <= 2 * _END_LINES:
        only_says_where = len(lines) <= _FEW and not result.failed  # as a debugger does at each step
        reached = _times_reached(lines) if only_says_where else []
        return digest(*(normalise(line, holds_positions=only_says_where) for line in lines), *reached)
    middle = "\n".join(lines[_END_LINES:-_END_LINES]).translate(_NO_DIGITS)
    return digest(middle, *map(normalise, lines[:_END_LINES] + lines[-_END_LINES:]))


def _times_reached(lines: list[str]) -> list[str]:
    """A timestamp is noise while it tells the time of day. One that says how far something has come is progress."""
    text = "\n".join(lines)
    if not _CLOCK.search(text):
        return []
    return _DATE.findall(text) + _POSITION_IN_TIME.findall(text)


def line_checksums(output: str) -> bytes:
    text = _LINE_NUMBER.sub(b"\n", b"\n" + output[: _MAX_READ_LINES * 100].encode("utf-8", "replace"))
    lines = {line for line in map(bytes.strip, text.split(b"\n")[:_MAX_READ_LINES]) if len(line) > 3}
    return array("I", sorted(map(crc32, lines))).tobytes()


def answer_key(result: ParsedResult, whole_result: Callable[[], str], traits: frozenset[Trait]) -> str | None:
    """Equal for the same gist of what a check said. None where the check is content, or says nothing."""
    role = result.parsed.role
    if result.failed:
        return _main_error_key(result.assessment) if role == "run" else None
    if role == "edit":
        prints_file = "shell" in traits and len(result.lines) >= _FEW  # as `sed -i … && cat …` does
        if prints_file or "sounds_wrong" in traits:
            return whole_result()
        return None
    if role != "run" or traits & {"sounds_right", "silent"}:
        return None
    if "sounds_wrong" in traits:
        return digest(*(normalise(line) for line in result.lines[-_END_LINES:] if phrases.tells_outcome(line)))
    last_line = next(filter(None, reversed(result.lines)))
    is_a_statement = len(last_line.split()) >= 3
    return digest(normalise(last_line)) if is_a_statement else whole_result()


def _main_error_key(failure: Assessment) -> str | None:
    stands_out = failure.tally > failure.findings or "Error" in failure.headline
    if len(failure.facts) > _FEW and not stands_out:
        return None
    return digest(failure.headline, *(fact for fact in failure.facts if fact.startswith(("in ", "at "))))


def error_key(error: str) -> int:
    """Programs put their own name and doings in front of an error that they pass on, so only its end counts."""
    if absent := _ABSENT.search(error):  # wherever it was looked for
        return checksum(f"absent {absent[1]}")
    clauses = error.split(": ")
    last_clause_tells = len(clauses[-1].split()) >= 4 and not _COMMONPLACE.match(clauses[-1])
    return checksum(clauses[-1] if last_clause_tells else ": ".join(clauses[-2:]))


def bare_error_key(error: str) -> str:
    """Equal for the same error, whatever paths and names it mentions."""
    return digest(*(word for word in error.split() if not _NAME.search(word)))


def search_key(parsed: ParsedCall) -> str:
    """Equal for searches that differ only in their options."""
    if parsed.command:
        return digest(*parsed.command.operands, *parsed.command.searched)
    words = filter(None, _SEARCHED_WORD.findall(parsed.call.arguments.search_terms))
    return digest(*words, (parsed.call.path or "") + parsed.call.arguments.search_scope)


def edit_key(replacements: Sequence[Replacement]) -> frozenset[int]:
    """The words that an edit looked for. Edits at one spot share most of them."""
    old_text = " ".join(replacement.old for replacement in replacements if replacement.old)
    return frozenset(map(checksum, _EDITED_WORD.findall(old_text[:_MAX_OLD_TEXT])))


def change_of(replacement: Replacement) -> Change:
    """Only the lines that differ count, so the same change is known with more or less context around it."""
    path, old, new = name_excerpt(replacement.path), replacement.old, replacement.new
    if old is None:
        return Change(path, None, digest(new))
    old_lines, new_lines = old.split("\n"), new.split("\n")
    shared = set(old_lines) & set(new_lines)
    removed = [line for line in old_lines if line not in shared]
    added = [line for line in new_lines if line not in shared]
    if removed or added:
        return Change(path, digest(*removed), digest(*added))
    return Change(path, digest(old), digest(new))
