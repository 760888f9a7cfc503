"""What an application's own tool returned, as the result of a call."""

import json
import re
from collections.abc import Callable, Iterable
from typing import Any

from msgspec.structs import replace

from loopwarden.decoding.envelopes import near_end
from loopwarden.decoding.neutral import neutral
from loopwarden.decoding.results import completed
from loopwarden.digests import digest
from loopwarden.engine.events import ToolCall
from loopwarden.engine.observing.parsed import ParsedCall, ParsedResult
from loopwarden.regexes import regex

# Given a tool's name and its result. None leaves the question to the result's text.
IsFailure = Callable[[str, Any], bool | None]

_EXIT_LINE = r"[\[(]?(?:exit|return)[ _]?(?:code|status)[:=]? ?(-?\d{1,10})[\])]?"
_FIRST_LINE = regex(rf"\A{_EXIT_LINE}(?:\n|\Z)", re.IGNORECASE)
_LAST_LINE = regex(rf"\n{_EXIT_LINE}\s*\Z", re.IGNORECASE)
_AS_A_WORD = str.maketrans("0123456789abcdef", "ghijklmnopqrstuv")  # results that differ only in a hash are the same


def finished(call: ToolCall, text: str, *, has_failed: bool | None) -> ToolCall:
    """The call with its result. `has_failed` wins over whatever the text says."""
    text, exit_code = _without_exit_line(call, text)
    call = completed(call, text, exit_code=exit_code, is_error=has_failed)
    if has_failed is None:
        return call
    code_agrees = bool(call.exit_code) == has_failed
    call = replace(call, is_error=has_failed, exit_code=call.exit_code if code_agrees else None)
    if not has_failed and ParsedResult(ParsedCall(neutral(call))).failed:
        # The engine trusts a text over a flag, so it learns only whether this one is the same as another.
        return replace(call, output=f"[result {_name_of(text)}]", ending="finished")
    return call


def text_with_media(text: str, media: Iterable[object]) -> str:
    """Each picture or file adds a line that differs when it does, so that two screenshots are not one result."""
    names = [_name_of(json.dumps(item, default=repr)) for item in media]
    return "\n".join(filter(None, [text, *(f"[attachment {name}]" for name in names)]))


def _name_of(text: str) -> str:
    return digest(text).translate(_AS_A_WORD)


def _without_exit_line(call: ToolCall, text: str) -> tuple[str, int | None]:
    may_run_a_program = call.kind in ("shell", "other")  # in a file that is read, such a line is only content
    if not may_run_a_program:
        return text, None
    line = _FIRST_LINE.match(text) or near_end(_LAST_LINE, text)
    if not line:
        return text, None
    return text[: line.start()] + text[line.end() :], int(line[1])
