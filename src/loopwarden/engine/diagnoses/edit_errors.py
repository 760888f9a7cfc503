"""Why an edit did not apply, by the tool's own answer."""

import re

from loopwarden.engine.diagnoses import catalogue
from loopwarden.engine.diagnoses.rows import Row, first_that_fits
from loopwarden.engine.observations import Diagnosis
from loopwarden.engine.observing.parsed import ParsedResult
from loopwarden.regexes import regex

_EDGE = 400  # characters at either end of an answer, between which the tool quotes the edit

_NOT_FOUND = regex(
    r"(?:string|text|content|lines|block|snippet|context|old_?str\w{0,3})\b.{0,30}\bnot found|did not appear verbatim"
    r"|(?:failed to|could not|couldn't|cannot) find (?:\w{1,12} ){0,3}(?:lines|context|text|string|match|old_?str)"
    r"|\b0 occurrences|no (?:exact )?match (?:was )?found|does not match anything"
    r"|hunk #\d+ failed|patch does not apply",
    re.IGNORECASE,
)
_ROWS = (
    Row(
        catalogue.AMBIGUOUS_TEXT,
        r"multiple (?:occurrences|matches)|found (?:[2-9]|\d{2,6}) (?:matches|occurrences)"
        r"|occurrences? but found [2-9]",
        "The text to replace stands in the file more than once.",
    ),
    Row(
        catalogue.STALE_READ,
        r"has been (?:unexpectedly )?modified since",
        "Something else changes the file between the read and the edit.",
    ),
    Row(
        catalogue.STALE_READ,
        r"has not been read yet|must read (?:the )?file",
        "The tool edits only a file that it has read, and it has no such read of this one.",
    ),
    Row(
        catalogue.EDIT_CHANGED_NOTHING,
        r"old_?str\w{0,3}\W? and \W?new_?str\w{0,3}\W? (?:are|must be) (?:exactly the same|identical|different)",
        "The edit's old and new text are the same.",
    ),
    Row(
        catalogue.EDIT_BREAKS_SYNTAX,
        r"edit (?:has|would) introduced? (?:new )?syntax error",
        "With the edit the file would no longer parse, so the tool did not apply it.",
    ),
)


def says_text_is_not_there(result: ParsedResult) -> bool:
    if not result.failed or result.parsed.call.ending != "finished":
        return False
    return bool(result.parsed.sought) and bool(_NOT_FOUND.search(_edges_of(result)))


def rejected_edit(result: ParsedResult) -> Diagnosis | None:
    if result.parsed.role != "edit":
        return None
    return first_that_fits(_ROWS, _edges_of(result))


def _edges_of(result: ParsedResult) -> str:
    output = result.parsed.call.output
    return f"{output[:_EDGE]}\n{output[_EDGE:][-_EDGE:]}"
