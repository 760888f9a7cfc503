"""Observe a tool call."""

import re
from typing import cast

from msgspec.structs import replace

from loopwarden.engine.events import ToolCall
from loopwarden.engine.failures.assessment import digest
from loopwarden.engine.failures.noise import normalise
from loopwarden.engine.observations import Intent, SeenCall
from loopwarden.engine.observing import edits, likeness, tone
from loopwarden.engine.observing.reading import Reading
from loopwarden.engine.observing.traits import traits_of
from loopwarden.engine.redact import excerpt, masked_id, name_excerpt
from loopwarden.engine.rules import Rules
from loopwarden.engine.shell import without_heredocs

_WORD = re.compile(r"\\\w|(\w+)")  # without a pattern's punctuation and escapes
_MAX_KEPT_OUTPUT = 50_000
_MAX_WALLS = 20
_MAX_EDITED = 20
_AIM_KEYS = ("pattern", "query", "url", "description", "arguments", "code")


def observe_call(call: ToolCall, number: int, rules: Rules, *, stored: bool = True) -> SeenCall:
    """An observation that is not to be stored may put work off, and keep a small output for that."""
    reading = Reading(call)
    purpose, role, verdict = reading.purpose, reading.role, reading.verdict
    at_once = stored or len(call.output) > _MAX_KEPT_OUTPUT
    result = likeness.result_of(reading) if at_once else cast(str, likeness.Deferred(reading))
    edited, replacements = reading.edited(), reading.replacements()
    applied = call.ending == "finished" and (role == "run" or not reading.failed)
    path = reading.path()
    label = excerpt(_without_content(reading.command, path) or _label(call, path))
    traits = traits_of(reading, label, rules)
    telling = verdict.headline or _telling_line(reading)
    error = verdict.headline or (normalise(telling) if "sounds_wrong" in traits else "")
    return SeenCall(
        number=number,
        agent=masked_id(call.agent),
        tool=name_excerpt(call.tool),
        role=role,
        label=label,
        call=reading.identity(),
        action=digest(purpose.action if purpose else call.tool),
        sought=_sought(reading) if role == "search" else None,
        outcome=verdict.outcome,
        ending=call.ending,
        result=result,
        failure=verdict.fingerprint,
        wall=likeness.wall_of(error) if error else None,
        walls=frozenset(map(likeness.wall_of, verdict.facts[-_MAX_WALLS:])),
        bare_wall=likeness.bare_wall_of(error) if reading.failed else None,
        answer=likeness.answer_of(reading, result, traits),
        tally=verdict.tally,
        passes=tone.passes_in(reading.lines) if verdict.tally else 0,
        excerpt=excerpt(telling),
        folder=reading.folder and name_excerpt(reading.folder),
        path=path and name_excerpt(path),
        lines=likeness.line_checksums(call.output) if path and role in ("read", "search") and not error else b"",
        edited=tuple(map(name_excerpt, edited[:_MAX_EDITED])) if applied else (),
        changes=tuple(edits.change_of(name_excerpt(file), old, new) for file, old, new in replacements)
        if applied
        else (),
        place=edits.place_of([old for _, old, _ in replacements if old]),
        traits=traits,
        batch=call.batch and masked_id(call.batch),
        id=call.id and masked_id(call.id),
        time=call.time,
    )


def intent_of(call: ToolCall) -> Intent:
    reading = Reading(replace(call, ending="cancelled"))
    edited = reading.edited()
    path = call.path or next(iter(edited), None)
    return Intent(masked_id(call.agent), reading.identity(), reading.role, edited, path)


def _without_content(command: str, path: str | None) -> str:
    """A here-document is often a file's content, which is not ours to keep."""
    line, heredocs = without_heredocs(command)
    return f"{line} <<… {path if path and path not in line else ''}" if heredocs else line


def _label(call: ToolCall, path: str | None) -> str:
    aim = next((value for key in _AIM_KEYS if isinstance(value := call.input.get(key), str)), None)
    if aim or path or not call.input:
        return " ".join(filter(None, (call.tool, aim, path)))
    return f"{call.tool} {edits.canonical(call.input)}"


def _sought(reading: Reading) -> str:
    if reading.purpose:
        return digest(*reading.purpose.operands, *reading.purpose.searched)
    pattern = str(reading.call.input.get("pattern") or reading.call.input)
    return digest(*filter(None, _WORD.findall(pattern)), reading.call.path or "")


def _telling_line(reading: Reading) -> str:
    if reading.role not in ("run", "other"):  # the rest would quote a file
        return ""
    tail = [line for line in reading.lines[-20:] if line]
    return next(filter(tone.sounds_wrong, tail), tail[-1] if tail else "")
