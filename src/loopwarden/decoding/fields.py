"""Lenient access to decoded JSON: a field of the wrong type counts as absent."""

import json
import math
from datetime import UTC, datetime
from typing import Any

Record = dict[str, Any]

_MAX_DEPTH = 20
_LAST_SECOND = 253_370_764_800  # the year 9999, past which dates cannot be shown


def mapping(value: object, *keys: str) -> Record:
    """The object found by following `keys`, or an empty one."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def mappings(value: object) -> list[Record]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def string(value: object) -> str | None:
    return value if isinstance(value, str) and value else None


def first_string(record: Record, keys: tuple[str, ...]) -> str | None:
    return next(filter(None, (string(record.get(key)) for key in keys)), None)


def identifier(value: object) -> str | None:
    return str(value) if isinstance(value, int) else string(value)


def integer(value: object) -> int | None:
    return value if isinstance(value, int) and not isinstance(value, bool) else None


def count(value: object) -> int:
    return min(max(integer(value) or 0, 0), 10**12)


def amount(value: object) -> float | None:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value < 1e15:
        return None
    return float(value)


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
    if not text.startswith("{"):
        return {}
    try:
        return mapping(json.loads(text))
    except (ValueError, RecursionError):
        return {}


def moment(value: object) -> float | None:
    """Seconds since the epoch, from ISO 8601 (UTC unless it says otherwise), seconds or milliseconds."""
    if isinstance(value, str):
        try:
            parsed = datetime.fromisoformat(value)
            seconds = (parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC)).timestamp()
        except (ValueError, OverflowError):
            return None
    else:
        seconds = amount(value) or math.nan
        if seconds > 1e11:
            seconds /= 1000
    return seconds if 0 < seconds < _LAST_SECOND else None
