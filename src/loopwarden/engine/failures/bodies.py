"""An error that a service states in the body of its answer, while the call itself counts as a success.

Only the outermost object speaks for the call. What stands in a list, or among its data, is something that it shows.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

from loopwarden.regexes import regex

_Body = dict[str, Any]

_MAX_BODY = 50_000  # characters; a longer one is data
_MAX_DEPTH = 5
_MAX_PARTS = 12
_SHORTEST_BARE_ECHO = 4  # characters
_LONGEST_ECHO = 200


def _keys(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Keys are compared in small letters, and without `_` and `-`.
_VERDICTS = _keys("ok success successful succeeded")
_STATES = _keys("status result type outcome")
_HTTP_STATUSES = _keys("status statuscode httpstatus httpstatuscode httpcode")
_ERRORS = _keys("error errors err errormessage errormessages errorcode errcode exception")
_MESSAGES = _keys("message msg errmsg detail details reason title errordescription description statustext")
_EXPLANATIONS = _ERRORS | _MESSAGES | _keys("code field loc issues cause text content body stderr stdout output")
_PAYLOADS = _keys("data result results items rows entries total count")
_WRAPPERS = ("result", "structuredcontent", "content", "ok", "response", "body")
# With one of these the object is a log's entry or the record of a job, and its error is that thing's.
_OF_A_RECORD = _keys("level severity logger createdat updatedat startedat finishedat completedat conclusion")
_VARIES = regex(r"id$|time|date|trace|duration|elapsed|^ts$")

_FAILED_STATE = regex(r"error|fail(?:ed|ure)?|denied|forbidden|unauthorized", re.IGNORECASE)
_NO_ERROR = regex(r"|0|none|null|nil|ok|false|success|no errors?", re.IGNORECASE)
_ERROR_STATUS = regex(r"[45]\d\d")
_REFUSAL = regex(
    r"(?:error|bad request|unauthori[sz]ed|not authenticated|forbidden|not found|method not allowed|invalid"
    r"|too many requests|internal server error|service unavailable)\b",
    re.IGNORECASE,
)
_ABSENCE = regex(r"not.?found|no such|does not exist|\b404\b", re.IGNORECASE)
_NEXT_BODY = regex(r"^\s{0,4}\{", re.MULTILINE)
_OPENS_QUOTATION = r"""(?:(?<=['"`=])|(?<=: ))"""


def error_in_body(text: str, depth: int = 0) -> str | None:
    """What went wrong, if the text opens with one JSON value that says so. Ids and the like are left out."""
    text = text.lstrip().removeprefix("```json").lstrip()
    if len(text) > _MAX_BODY or not text.startswith(("{", "[")):
        return None
    try:
        value, end = json.JSONDecoder().raw_decode(text)
    except (ValueError, RecursionError):
        return None
    if _NEXT_BODY.search(text[end:]):  # one object a line is a log
        return None
    return _error_in(value, depth)


def tells_of_absence(error: str) -> bool:
    return bool(_ABSENCE.search(error))


def without_echoes(error: str, arguments: str) -> str:
    """The error without the values that it quotes from the call. What is absent stays: another name is news."""
    if tells_of_absence(error):
        return error
    for value in _values_in(arguments):
        if value in error:
            may_be_plain_prose = value.isalpha() or len(value) < _SHORTEST_BARE_ECHO
            before = _OPENS_QUOTATION if may_be_plain_prose else r"(?<!\w)"
            error = re.sub(rf"{before}{re.escape(value)}(?!\w)", "<argument>", error)
    return error


def _values_in(arguments: str) -> list[str]:
    try:
        values = _leaves(json.loads(arguments[:_MAX_BODY]), 0)
    except (ValueError, RecursionError):
        return []
    return [value for value in values if 0 < len(value) <= _LONGEST_ECHO][:_MAX_PARTS]


def _error_in(value: object, depth: int) -> str | None:
    if depth > _MAX_DEPTH:
        return None
    match value:
        case str():
            return error_in_body(value, depth + 1)
        case [{"type": "text", "text": str(text)}]:
            return text if text.startswith("Error") else error_in_body(text, depth + 1)
        case dict():
            return _error_in_object(_with_plain_keys(value), depth)
        case _:
            return None


def _error_in_object(body: _Body, depth: int) -> str | None:
    if not _OF_A_RECORD.isdisjoint(body):
        return None
    wrapped = (_error_in(body[key], depth + 1) for key in _WRAPPERS if key in body)
    if _says_it_failed(body):
        return next(filter(None, wrapped), None) or _explanation(body)
    if refusal := _refusal_of_mutation(body):
        return refusal
    is_a_file = "path" in body or "encoding" in body
    return None if is_a_file else next(filter(None, wrapped), None)


def _refusal_of_mutation(body: _Body) -> str | None:
    """GraphQL services put a refused change's errors among the data: `{"data": {"save": {"userErrors": […]}}}`."""
    data = body.get("data")
    if not isinstance(data, dict) or len(data) != 1:
        return None
    [answer] = data.values()
    if not isinstance(answer, dict):
        return None
    filled = {key: value for key, value in _with_plain_keys(answer).items() if value}
    if len(filled) != 1:
        return None
    errors = filled.get("usererrors") or filled.get("errors")
    return _explanation({"errors": errors}) if isinstance(errors, list) else None


def _says_it_failed(body: _Body) -> bool:
    verdicts = [body[key] for key in _VERDICTS if isinstance(body.get(key), bool)]
    if verdicts:
        return not all(verdicts)
    if body.get("iserror") is True or _has(body, _STATES, _FAILED_STATE):
        return True
    if _has(body, _HTTP_STATUSES, _ERROR_STATUS):
        return True
    if any(_holds_data(body.get(key)) for key in _PAYLOADS):  # errors beside data are a part of the answer
        return False
    if any(_is_an_error(body.get(key)) for key in _ERRORS):
        return True
    if _MESSAGES.isdisjoint(body):
        return False
    if _ERROR_STATUS.fullmatch(str(body.get("code"))):
        return True
    [first, *others] = body.values()
    return not others and bool(_REFUSAL.match(str(first)))


def _has(body: _Body, keys: frozenset[str], pattern: re.Pattern[str]) -> bool:
    return any(pattern.fullmatch(str(body[key])) for key in keys.intersection(body))


def _holds_data(value: object) -> bool:
    """GraphQL names each field that it could not give, with null for its value."""
    return any(value.values()) if isinstance(value, dict) else bool(value)


def _is_an_error(value: object) -> bool:
    if isinstance(value, str):
        return not _NO_ERROR.fullmatch(value)
    if isinstance(value, dict):
        return _holds_data(value)
    return value is True or (isinstance(value, list) and bool(value))  # a number is a count, or a measurement


def _explanation(body: _Body) -> str:
    parts = list(dict.fromkeys(_explaining(body, 0)))
    if not parts:
        parts = [f"{key}={leaf}" for key in body if not _VARIES.search(key) for leaf in _leaves(body[key], 0)]
    return "; ".join(parts[:_MAX_PARTS]) or "error"


def _explaining(value: object, depth: int) -> Iterator[str]:
    """The texts under the keys that explain an error, at any depth."""
    if depth > _MAX_DEPTH:
        return
    if isinstance(value, list):
        for item in value:
            yield from _explaining(item, depth + 1)
    elif isinstance(value, dict):
        for key, item in _with_plain_keys(value).items():
            lists_faults_of_a_field = depth > 0 and isinstance(item, list) and key not in ("locations", "path")
            if key in _EXPLANATIONS or lists_faults_of_a_field:
                yield from _explaining(item, depth + 1)
    elif value and value is not True:
        yield str(value)


def _leaves(value: object, depth: int) -> Iterator[str]:
    if depth > _MAX_DEPTH:
        return
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from _leaves(item, depth + 1)
    else:
        yield str(value)


def _with_plain_keys(body: _Body) -> _Body:
    return {key.lower().replace("_", "").replace("-", ""): value for key, value in body.items()}
