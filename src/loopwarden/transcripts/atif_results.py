"""Where Harbor's converters put a result's text, its failure and its exit code."""

import ast
import warnings

from loopwarden.decoding.fields import Record, integer, mapping, text_of
from loopwarden.regexes import regex

_FAILURE_MARK = "[error] tool reported failure"
_COPIES = regex(r"(?:\n|\A)\[(?:stdout\]\n|stderr\]\n|metadata\] \{|error\] tool reported)")
_CODE_IN_MESSAGE = regex(r"` executed with exit code (-?\d{1,10})\.\s*\Z")
_CODE_REACH = 100  # characters from the message's end
_MAX_REPR = 2_000_000


def text_and_error(result: Record, extra: Record) -> tuple[str, bool | None]:
    """The text without the copies that a converter adds, and whether the call failed, if that is known."""
    text = _flattened(text_of(result.get("content")))
    is_flagged = mapping(result, "extra").get("error") or extra.get("is_error")
    is_marked = text.rstrip().endswith(_FAILURE_MARK)
    copies = _COPIES.search(text)
    if copies:
        text = text[: copies.start()]
    if is_flagged or is_marked:
        return text, True
    if copies:  # this converter marks every failure
        return text, False
    return text, None


def exit_code(message: str, extra: Record) -> int | None:
    if told := _CODE_IN_MESSAGE.search(message[-_CODE_REACH:]):
        code: int | None = int(told[1])
    else:
        code = integer(extra.get("exec_exit_code", extra.get("exit_code")))
    if code == 0 and extra.get("exec_status") == "failed":  # killed by a signal
        return None
    return code


def _flattened(text: str) -> str:
    """One converter writes a list of text blocks as Python would print it."""
    if not text.startswith("[{'type': ") or len(text) > _MAX_REPR:
        return text
    try:
        with warnings.catch_warnings(action="ignore"):
            return text_of(ast.literal_eval(text))
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return text
