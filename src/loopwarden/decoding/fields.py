"""Lenient access to decoded JSON: a field of the wrong type counts as absent."""

import json
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

import msgspec

Record = dict[str, Any]

_MAX_DEPTH = 20
_MAX_COUNT = 10**12
_MAX_AMOUNT = 1e15
_LAST_SECOND = 253_370_764_800  # the year 9999, past which dates cannot be shown
_FIRST_MILLISECOND = 1e11  # as seconds this is the year 5138, so a larger number counts milliseconds


def mapping(value: object, *keys: str) -> Record:
    """The object found by following `keys`, or an empty one."""
    for key in keys:
        if not isinstance(value, dict):
            return {}
        value = value.get(key)
    if isinstance(value, dict):
        return value
    return {}


def items(value: object) -> list[Any]:
    if isinstance(value, list):
        return value
    return []


def one_or_many(value: object) -> list[Any]:
    if isinstance(value, list):
        return value
    return [value]


def mappings(value: object) -> list[Record]:
    return [item for item in items(value) if isinstance(item, dict)]


def first_filled(record: Record, *keys: str) -> object:
    """The value under the first of these keys that has one which is not empty, or else under the last."""
    value = None
    for key in keys:
        if value := record.get(key):
            break
    return value


def string(value: object) -> str | None:
    if isinstance(value, str) and value:
        return value
    return None


def first_string(record: Record, keys: tuple[str, ...]) -> str | None:
    for key in keys:
        value = record.get(key)
        if value and isinstance(value, str):
            return value
    return None


def identifier(value: object) -> str | None:
    if isinstance(value, int):
        return str(value)
    return string(value)


def integer(value: object) -> int | None:
    if isinstance(value, int) and not isinstance(value, bool):
        return value
    return None


def count(value: object) -> int:
    """Records that have been through a table may have `1000.0` or `"1000"`."""
    if type(value) is int and 0 <= value <= _MAX_COUNT:
        return value
    number = integer(value)
    if number is None and isinstance(value, float | str):
        with suppress(ValueError):
            number = msgspec.convert(value, int, strict=False)
    if number is None or number < 0:
        return 0
    return min(number, _MAX_COUNT)


def amount(value: object) -> float | None:
    if isinstance(value, bool):
        return None
    if isinstance(value, int | float) and 0 <= value < _MAX_AMOUNT:
        return float(value)
    return None


def text_of(content: object, depth: int = 0) -> str:
    """The text of a string, or of a list of content blocks."""
    if isinstance(content, str):
        return content
    if isinstance(content, list) and depth < _MAX_DEPTH:
        return "\n".join(filter(None, (text_of(block, depth + 1) for block in content)))
    if isinstance(content, dict):
        return string(content.get("text")) or ""
    return ""


def arguments_of(value: object) -> Record:
    """A call's arguments, which some formats keep as JSON inside a string."""
    if isinstance(value, str):
        return embedded_object(value) or {"input": value}
    return mapping(value)


def embedded_object(text: str) -> Record:
    """The object that a text is, or an empty one. This is strict, since a command's output can look much like JSON."""
    if not text.startswith("{"):
        return {}
    try:
        return mapping(json.loads(text))
    except (ValueError, RecursionError):
        return {}


def time_of(value: object) -> float | None:
    """Seconds since the epoch, from ISO 8601 (UTC unless it says otherwise), seconds or milliseconds."""
    seconds = _seconds_in_text(value) if isinstance(value, str) else _seconds_in_number(value)
    if seconds is not None and 0 < seconds < _LAST_SECOND:
        return seconds
    return None


@lru_cache(maxsize=4)  # a record's time is asked for with its usage, and again with its content
def _seconds_in_text(text: str) -> float | None:
    try:
        parsed = datetime.fromisoformat(text)
        if parsed.tzinfo is None:
            parsed = parsed.replace(tzinfo=UTC)
        return parsed.timestamp()
    except (ValueError, OverflowError):
        return None


def _seconds_in_number(value: object) -> float | None:
    number = amount(value)
    if number is not None and number > _FIRST_MILLISECOND:
        return number / 1000
    return number
