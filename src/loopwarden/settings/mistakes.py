"""Say what is wrong with a setting, and what would be right."""

import difflib
import re
from collections.abc import Iterable
from typing import get_args

import msgspec

from loopwarden.engine.rules import Kind, Mode
from loopwarden.globs import PatternError, globs_of
from loopwarden.redact import excerpt
from loopwarden.settings.schema import Settings

DESTINATIONS = ("otel", "otel_environment", "notify")  # never quoted, since they hold secrets

_EXPECTED = {
    "mode": "one of " + ", ".join(get_args(Mode)),
    "threshold": "a whole number from 3 to 10",
    "allow": "a list of patterns",
    "detectors": f"a table that gives false or a threshold for any of {', '.join(get_args(Kind))}",
    "hints": "true or false",
    "storage": '"disk" or "memory"',
    "keep_days": "a whole number of days, at least 1",
    "resident": "true or false",
    "otel": "true or false",
    "otel_environment": "a table of OTEL_* variables, each with its value in quotes",
    "notify": "a list of Apprise URLs",
    "notify_per_hour": "a whole number from 1 to 3600",
    "check": "a table, [check]",
    "scope": "a table, [scope]",
    "budget": "a table, [budget]",
}

_TABLES = {
    "check": {
        "command": 'a command, such as "pytest -q"',
        "timeout": "a number of seconds, at most 3000",
        "attempts": "a whole number from 1 to 7",
    },
    "scope": {"paths": 'a list of patterns, such as ["src/**"]'},
    "budget": {
        "dollars": "a number, such as 20 or 2.5",
        "tokens": "a whole number, such as 50_000_000",
        "calls": "a whole number, such as 500",
        "minutes": "a number, such as 120",
        "daily_dollars": "a number, such as 100",
    },
}
# Stand-ins for the required keys, so that the others can be tried alone.
_REQUIRED: dict[str, dict[str, object]] = {"check": {"command": "true"}, "scope": {"paths": []}, "budget": {}}


def mistake_in(key: str, value: object) -> str | None:
    if key not in _EXPECTED:
        return _unknown(key, _EXPECTED)
    if key in _TABLES and isinstance(value, dict):
        return _mistake_in_table(key, value)
    if _fits({key: value}):
        return None
    if key in DESTINATIONS:
        return f"{key} must be {_EXPECTED[key]}"
    return f"{key} must be {_EXPECTED[key]}, not {_shown(repr(value))}"


def _mistake_in_table(table: str, values: dict[str, object]) -> str | None:
    expected = _TABLES[table]
    for key, value in values.items():
        if key not in expected:
            return _unknown(f"{table}.{key}", (f"{table}.{known}" for known in expected))
        if not _fits({table: _REQUIRED[table] | {key: value}}):
            return f"{table}.{key} must be {expected[key]}, not {_shown(repr(value))}"
    for required in _REQUIRED[table].keys() - values.keys():
        return f"{table}.{required} is missing; it must be {expected[required]}"
    try:
        globs_of(msgspec.convert(values.get("paths", ()), tuple[str, ...]))
    except PatternError as error:
        return f"{table}.paths: {_shown(str(error))}"
    return None


def _shown(text: str) -> str:
    """A destination can land under another key, as when it is added below a table's heading."""
    return excerpt(re.sub(r"(?s)(://|OTEL_\w+(?=')).+", r"\1…", text))


def _fits(values: dict[str, object]) -> bool:
    try:
        msgspec.convert(values, Settings)
    except msgspec.ValidationError:
        return False
    return True


def _unknown(key: str, known: Iterable[str]) -> str:
    if close := difflib.get_close_matches(key, list(known), n=1):
        return f"unknown setting {_shown(key)!r}; did you mean {close[0]!r}?"
    return f"unknown setting {_shown(key)!r}; remove it"
