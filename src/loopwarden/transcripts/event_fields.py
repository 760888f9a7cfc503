"""The fields of the `events` format, read as their writer meant them: `"1"` for 1, `"Tool"` for `"tool"`."""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from typing import Any, NamedTuple, get_args

import msgspec

from loopwarden.decoding.fields import Record, embedded_object, mapping, one_or_many, text_of, time_of
from loopwarden.decoding.tools import command_line
from loopwarden.engine.events import ToolKind

TYPES = ("prompt", "message", "tool")
KINDS = get_args(ToolKind)


class Field(NamedTuple):
    expected: str  # completes "… must be"
    read: Callable[[Any], object]  # raises ValueError where the meaning is not certain


def _lax(wanted: type, value: object) -> Any:
    if type(value) is wanted:
        return value
    return msgspec.convert(_stripped(value), wanted, strict=False)


def _stripped(value: object) -> object:
    if isinstance(value, str):
        return value.strip()
    return value


def _choice(choices: tuple[str, ...], value: object) -> str:
    word = _string(value).strip().lower()
    if word not in choices:
        raise ValueError
    return word


def _string(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise ValueError
    return str(value)


def _name(value: object) -> str:
    """Some writers keep every number as a float, and 1.0 names what 1 does."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return _string(value)


def _text(value: object) -> str:
    """Text can also come as a list of lines, or as the content blocks of a model's API."""
    if not isinstance(value, list | dict):
        return _string(value)
    for block in one_or_many(value):
        has_text = isinstance(block, str) or isinstance(mapping(block).get("text"), str)
        if not has_text and mapping(block).get("type") != "image":
            raise ValueError
    return text_of(value)


def _command(value: object) -> str | None:
    if isinstance(value, list):
        return command_line([_string(word) for word in value])
    return _string(value)


def _arguments(value: object) -> object:
    """An object may be JSON inside a string. What any other value means depends on the tool."""
    if isinstance(value, str) and value.lstrip().startswith("{"):
        return embedded_object(value.lstrip()) or value
    return value


def _time(value: object) -> float | None:
    if value in ("", 0):
        return None
    seconds = time_of(_stripped(value)) or time_of(_lax(float, value))
    if seconds is None:
        raise ValueError
    return seconds


FIELDS = {
    "type": Field("'prompt', 'message' or 'tool'", partial(_choice, TYPES)),
    "kind": Field(f"one of {', '.join(KINDS)}", partial(_choice, KINDS)),
    **dict.fromkeys(("text", "output"), Field("a string", _text)),
    **dict.fromkeys(("tool", "path", "cwd"), Field("a string", _string)),
    **dict.fromkeys(("id", "agent", "batch"), Field("a string", _name)),
    **dict.fromkeys(("is_error", "automatic"), Field("true or false", partial(_lax, bool))),
    "command": Field("a string", _command),
    "input": Field("a dict", _arguments),
    "exit_code": Field("an integer", partial(_lax, int)),
    "time": Field("ISO 8601, or seconds since the epoch", _time),
}


def as_meant(record: Mapping[str, object]) -> tuple[Record, list[str]]:
    """The fields that can be read, each in its proper type, and a mistake for each that cannot."""
    fields: Record = {}
    mistakes = []
    for key, value in known_fields(record).items():
        try:
            fields[key] = FIELDS[key].read(value)
        except ValueError:
            mistakes.append(f"{key} must be {FIELDS[key].expected}")
    return fields, mistakes


def known_fields(record: Mapping[str, object]) -> Record:
    """The fields that have a value, under their proper keys. `exitCode` counts only where there is no `exit_code`."""
    fields = {}
    for key, value in record.items():
        if value is None:
            continue
        if key in FIELDS:
            fields[key] = value
        elif (proper_key := _field_spelt_like(key)) and proper_key not in record:
            fields[proper_key] = value
    return fields


@lru_cache(maxsize=256)
def _field_spelt_like(key: object) -> str | None:
    """Only case and the mark between words may differ: `_id` and `@type` belong to other programs."""
    spelling = str(key).strip()
    return next((name for name in FIELDS if re.fullmatch(name.replace("_", "[-_ ]?"), spelling, re.IGNORECASE)), None)
