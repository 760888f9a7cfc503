"""The `events` format: our own, for any agent without a reader."""

from collections.abc import Iterator, Mapping
from functools import partial

from msgspec.structs import replace

from loopwarden.decoding.fields import Record, identifier, time_of
from loopwarden.decoding.format import Format, KnownBy
from loopwarden.decoding.recording import Recording, StartRun
from loopwarden.decoding.source import Source
from loopwarden.decoding.tools import command_line, describe
from loopwarden.engine.events import MAIN_AGENT, ToolCall
from loopwarden.transcripts.event_fields import FIELDS, KINDS, TYPES, as_meant, known_fields

_PYTHON_TYPES: dict[str, type | tuple[type, ...]] = {
    **dict.fromkeys(("text", "tool", "command", "path", "cwd", "output"), str),
    **dict.fromkeys(("id", "agent", "batch"), (str, int)),
    **dict.fromkeys(("is_error", "automatic"), bool),
    "input": dict,
    "exit_code": int,
}


def recognises(record: Record) -> bool:
    fields, _ = as_meant(record)
    return _missing_key(fields) is None


def resembles(record: Record) -> bool:
    """Whether the record may have been meant as an event, whatever its type."""
    fields = known_fields(record)
    return isinstance(fields.get("tool"), str) or isinstance(fields.get("text"), str)


def read(records: Iterator[Record], start: StartRun, source: Source) -> None:
    run = start()
    for number, record in enumerate(records, 1):
        fields, mistakes = _fields_and_mistakes(record)
        _add_fields(fields, run)
        if mistakes:
            source.note_damage("; ".join(mistakes), record_number=number)
    source.count_other_values_as_damage()


def add(record: Record, run: Recording) -> None:
    fields, _ = as_meant(record)
    _add_fields(fields, run)


def mistakes_in(record: Record) -> list[str]:
    _, mistakes = _fields_and_mistakes(record)
    return mistakes


def validate(record: Mapping[str, object]) -> None:
    """Raise ValueError unless each field has its proper type. A program can be corrected, unlike an old file."""
    fields = known_fields(record)
    if fields.get("type") not in TYPES:
        raise ValueError(f"type must be {FIELDS['type'].expected}, not {fields.get('type')!r}")
    if missing := _missing_key(fields):
        raise ValueError(f"{missing} is required")
    for key, types in _PYTHON_TYPES.items():
        if key in fields and not _has_type(fields[key], types):
            raise ValueError(f"{key} must be {FIELDS[key].expected}, not {type(fields[key]).__name__}")
    if fields.get("kind") not in (None, *KINDS):
        raise ValueError(f"kind must be {FIELDS['kind'].expected}, not {fields['kind']!r}")
    if fields.get("time") and time_of(fields["time"]) is None:
        raise ValueError(f"time must be {FIELDS['time'].expected}")


def agent_of(record: Record) -> str:
    return identifier(known_fields(record).get("agent")) or MAIN_AGENT


def call_of(record: Record) -> ToolCall:
    fields, _ = as_meant(record)
    return _call_in(fields)


def _has_type(value: object, types: type | tuple[type, ...]) -> bool:
    if isinstance(value, bool):  # which Python counts as an integer
        return types is bool
    return isinstance(value, types)


def _missing_key(fields: Record) -> str | None:
    required = ("type", "tool" if fields.get("type") == "tool" else "text")
    return next((key for key in required if key not in fields), None)


def _fields_and_mistakes(record: Record) -> tuple[Record, list[str]]:
    fields, mistakes = as_meant(record)
    missing = _missing_key(fields)
    if missing and missing not in known_fields(record):  # one that is there but unreadable has its mistake already
        mistakes.insert(0, f"{missing} is required")
    return fields, mistakes


def _add_fields(fields: Record, run: Recording) -> None:
    if _missing_key(fields):
        return
    agent, time = fields.get("agent") or MAIN_AGENT, fields.get("time")
    if fields["type"] == "prompt":
        run.prompt(fields["text"], time, agent, automatic=fields.get("automatic", False))
    elif fields["type"] == "message":
        run.message(fields["text"], time, agent)
    else:
        id = f"{agent}/{fields['id']}" if fields.get("id") else None
        run.call(_call_in(fields), id, time, agent, fields.get("batch"), is_id_unique=True)
        run.result(id, fields.get("output", ""), exit_code=fields.get("exit_code"), is_error=fields.get("is_error"))


def _call_in(fields: Record) -> ToolCall:
    """What the event states wins over what its tool and arguments suggest."""
    given = fields.get("input", {})
    guess = describe(fields["tool"], given if isinstance(given, dict) else {"input": given})
    call = replace(guess, **{key: fields[key] for key in ("kind", "command", "path", "cwd") if fields.get(key)})
    is_of_unknown_kind = call.kind == "other" and "kind" not in fields
    if is_of_unknown_kind and call.command:
        return replace(call, kind="shell")
    if call.kind == "shell" and not call.command:
        return replace(call, command=command_line(given))  # a shell's only argument is its command
    return call


FORMAT = Format("events", KnownBy.RECORD_TYPE, recognises, read, stepwise=lambda run: partial(add, run=run))
