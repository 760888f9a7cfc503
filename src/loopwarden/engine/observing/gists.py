"""What a result says, without what varies while it says the same: echoes, scores, references, order and copies."""

import json
import re
from collections.abc import Iterable

from loopwarden.engine.failures.noise import normalise
from loopwarden.engine.observations import Role
from loopwarden.engine.observing.parsed import ParsedCall, ParsedResult
from loopwarden.regexes import regex
from loopwarden.stems import has_any

_SHORT_ANSWER = 300  # characters
_MAX_ANSWER = 8000
_MAX_PAGE = 60_000
_PAGE_OPENING = 1500
_OPENING = 500
_SHORTEST_QUOTE = 20  # characters; less is a count or a word such as "none"
_DETAILED_RECORDS = 3
_DETAILED_LENGTH = 120  # characters

# An element's handle in a browser's snapshot, which may be another in the next.
_REFERENCE = regex(
    r"\b(?:ref|uid|element_?[Ii]d|node_?[Ii]d)[\"=:_ ]{1,4}[a-z]{0,2}\d\w{0,12}|@e\d{1,6}\b|\[\d{1,6}\](?= ?<[a-z])"
)
_REFERENCE_STEMS = ("ref=", "ref_", 'ref"', "uid", "element_id", "elementId", "node_id", "nodeId", "@e", "]<", "] <")
_BARE_REFERENCE = regex(r"\b(?:[fs]\d{1,4})?e\d{1,6}\b")
_MAY_REFER = regex(r"e\d")  # which is much quicker to find
_SCORE = regex(
    r"(?:score|relevance|similarity|distance|confidence|rank)\W{1,4}\d[\d.]{0,20}|[(\[]0\.\d{1,20}[)\]]"
    r"|^\W{0,3}\d{1,2}[.)] ",
    re.IGNORECASE | re.MULTILINE,
)
_PHRASE = regex(r"\S \S|[\u3040-\u9fff]{4}")
_RECORD_END = regex(r"[\n{}]")
_LINE_NUMBER = regex(r"^\d{1,7}:", re.MULTILINE)
# A tool that answers through a model has new words for this every time.
_CANNOT_ANSWER = regex(
    r"\b(?:I|we)(?:'m| am| was)? (?:cannot|can't|could not|couldn't|unable to|don't see|do not see)\b", re.IGNORECASE
)


def is_worth_comparing(result: ParsedResult, *, looks_up: bool) -> bool:
    call, role = result.parsed.call, result.parsed.role
    if call.ending != "finished" or role in ("edit", "wait", "nothing") or result.shows_file:
        return False
    if len(call.output) <= _longest_compared(result.parsed, looks_up=looks_up):
        return True
    return (looks_up and _finds_nothing(result)) or (role in ("run", "other") and _is_page(call.output))


def gist_of(result: ParsedResult, arguments: Iterable[str], *, looks_up: bool) -> list[str]:
    """The lines or records of a result that is worth comparing."""
    call, role = result.parsed.call, result.parsed.role
    if looks_up and _finds_nothing(result):
        return []
    if role in ("run", "other") and _is_page(call.output):
        return without_references(_REFERENCE.sub("ref", call.output)).splitlines()
    text = "\n".join(result.lines)
    if role in ("read", "search"):  # these quote files, in which nothing is noise
        return sorted(set(filter(None, _LINE_NUMBER.sub("", text).splitlines())))
    text = _SCORE.sub("", _without_echoes(text, arguments)) if looks_up else without_references(text)
    return sorted({normalise(record) for record in _RECORD_END.split(text) if record.strip(", []")})


def is_detailed(gist: list[str], role: Role) -> bool:
    text = "".join(gist)
    if role in ("read", "search"):
        return len(text) >= _SHORTEST_QUOTE
    is_long = len(gist) >= _DETAILED_RECORDS and len(text) >= _DETAILED_LENGTH
    return is_long and "[]" not in text  # an empty list can come in a large envelope


def without_references(text: str) -> str:
    return _BARE_REFERENCE.sub("", text) if _MAY_REFER.search(text) else text


def _longest_compared(parsed: ParsedCall, *, looks_up: bool) -> int:
    """Most calls run a program or quote a file at length, and it would be slow to compare them all."""
    steps = parsed.command.core.split("; ") if parsed.command else []
    repeats_a_step = len(set(steps)) < len(steps)
    asks_a_service = looks_up and parsed.role in ("run", "other")
    return _MAX_ANSWER if repeats_a_step or asks_a_service else _SHORT_ANSWER


def _finds_nothing(result: ParsedResult) -> bool:
    call = result.parsed.call
    if call.says_nothing_found:
        return True
    return result.parsed.role == "other" and bool(_CANNOT_ANSWER.search(call.output[:_OPENING]))


def _is_page(output: str) -> bool:
    opening = output[:_PAGE_OPENING]
    if len(output) > _MAX_PAGE or not has_any(opening, _REFERENCE_STEMS):
        return False
    return bool(_REFERENCE.search(opening))


def _without_echoes(text: str, arguments: Iterable[str]) -> str:
    """Only phrases are taken out: a single word may as well be part of the answer."""
    for phrase in filter(_PHRASE.search, arguments):
        as_json = json.dumps(phrase)[1:-1]
        text = text.replace(phrase, "").replace(as_json, "")
    return text
