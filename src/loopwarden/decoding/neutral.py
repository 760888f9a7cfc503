"""The last step before the engine: put a call's arguments, and a tool's stock phrases, into neutral fields.

The `events` format, ATIF and the Python API carry any agent's calls, so names are known wherever they turn up.
"""

import json
import re
from typing import overload

from loopwarden.decoding.fields import Record, first_string, mappings
from loopwarden.decoding.plans import plan_in, plan_in_file
from loopwarden.engine.events import (
    Arguments,
    Edit,
    Event,
    Message,
    NeutralCall,
    NeutralEvent,
    Prompt,
    Replacement,
    ToolCall,
)
from loopwarden.engine.outline import PlanState
from loopwarden.engine.shell import patches
from loopwarden.regexes import regex
from loopwarden.stems import Sieved

_OLD_TEXT = ("old_string", "oldString", "old_str", "oldText", "old_text", "search")
_NEW_TEXT = ("new_string", "newString", "new_str", "newText", "new_text", "replace")
_WHOLE_FILE = ("content", "file_text", "contents", "new_source")
_INSERTED = ("insert_text", "text", *_NEW_TEXT)
_PATCH = ("input", "patch", "patchText", "diff", "command")
_SUBJECT = ("pattern", "query", "url", "description", "arguments", "code")
# These only explain a call or limit it, so two calls that differ in them are the same.
_INCIDENTAL = ("description", "explanation", "instruction", "thought", "timeout", "yield_time_ms", "max_output_tokens")
# Nor do these say what is asked: they shape the answer, or name an element by a handle that does not last.
_BESIDE_THE_QUESTION = frozenset(
    (*_INCIDENTAL, "output_mode", "head_limit", "limit", "max_results", "top_k", "ref", "uid", "index", "element_id")
)
_SCOPE = ("glob", "include", "type", "file_pattern", "include_pattern")
_BRIEF = ("prompt", "task", "message", "instructions", "objective", "goal")

_LOOKUP_TOOL = regex(r"search|query|find|lookup|retriev|recall|fetch|(?<![a-z])(?:get|list|read)(?![a-z])", re.I)
_DELEGATING_TOOL = regex(r"(?i)(?:^task|agent|codex|delegate(?:_\w{1,12})?|(?:new|spawn|sub)_?task|spawn)$")
_WAITING_TOOL = regex(r"(?<![a-z])(?:[Ww]ait|[Ss]leep)(?![a-z])")
_STEPPING_TOOL = regex(r"(?i)step_?(?:over|in|into|out)$|(?:debug|gdb|pdb|lldb).{0,20}(?:step|next|continue)$")

_as_json = json.JSONEncoder(sort_keys=True, default=repr).encode

_BUSY_REACH = 1000  # characters from the output's end
_FIRST_LINE_LENGTH = 300

_NOTHING_FOUND = regex(
    r"No (?:matches|files|results)(?: found)?\b.{0,200}(?:\n\n\[.{0,200}\])?\s*\Z|Found 0 \w+\.?\s*\Z"
)
_BUSY_TERMINAL = regex(r"is NOT executed|previous command is still running", re.IGNORECASE)
_NOT_APPLIED = Sieved(
    regex(
        r"(?<![\w/.-])(?:errors?|fail(?:ed|ing|ure)|did not|does not|could not|cannot|not found|no replacement"
        r"|no changes|invalid|is required|already exists|rejected|is empty|unknown)(?![\w/-]|\.\w)",
        re.IGNORECASE,
    ),
    "error|fail|not|no |invalid|required|exists|rejected|empty|unknown",
)


@overload
def neutral(event: ToolCall) -> NeutralCall: ...
@overload
def neutral(event: Event) -> NeutralEvent: ...
def neutral(event: Event) -> NeutralEvent:
    if isinstance(event, Prompt | Message):
        return event
    call = event
    return NeutralCall(
        tool=call.tool,
        kind=call.kind,
        command=call.command,
        path=call.path,
        cwd=call.cwd,
        output=call.output,
        exit_code=call.exit_code,
        is_error=call.is_error,
        ending=call.ending,
        agent=call.agent,
        id=call.id,
        number=call.number,
        batch=call.batch,
        time=call.time,
        arguments=_arguments_of(call),
        edit=_edit_of(call),
        tool_waits=bool(_WAITING_TOOL.search(call.tool)),
        tool_looks_up=_looks_up(call),
        tool_delegates=_delegates(call),
        tool_steps_debugger=_steps_debugger(call),
        tool_is_external=call.tool.startswith("mcp"),
        says_nothing_found=bool(_NOTHING_FOUND.match(call.output)),
        says_not_applied=_says_not_applied(call),
        says_terminal_is_busy=_says_terminal_is_busy(call),
    )


def _arguments_of(call: ToolCall) -> Arguments:
    given = call.input
    if not given:
        return Arguments()
    return Arguments(
        text=_as_text(given),
        subject=_subject_in(given),
        values=_values_of(call),
        search_terms=_search_terms_of(call),
        search_scope=first_string(given, _SCOPE) or "",
        plan=_plan_of(call),
        code=str(given.get("code") or ""),
        keys=str(given.get("chars") or ""),
    )


def _subject_in(arguments: Record) -> str:
    for key in _SUBJECT:
        if isinstance(subject := arguments.get(key), str):
            return subject
    return ""


def _values_of(call: ToolCall) -> tuple[str, ...]:
    if call.kind == "edit":
        return ()
    values = [value for key, value in call.input.items() if key not in _BESIDE_THE_QUESTION]
    return tuple([value if isinstance(value, str) else _as_text({"": value}) for value in values])


def _plan_of(call: ToolCall) -> PlanState | None:
    if call.kind == "edit":
        return plan_in_file(call.path or "", first_string(call.input, _WHOLE_FILE) or "")
    return plan_in(call.tool, call.input) if call.kind == "other" else None


def _looks_up(call: ToolCall) -> bool:
    return call.kind == "other" and bool(_LOOKUP_TOOL.search(call.tool.rpartition("__")[2]))


def _delegates(call: ToolCall) -> bool:
    if call.kind != "other" or not first_string(call.input, _BRIEF):
        return False
    return "subagent_type" in call.input or bool(_DELEGATING_TOOL.search(call.tool))


def _search_terms_of(call: ToolCall) -> str:
    if call.kind != "search":
        return ""
    return str(call.input.get("pattern") or call.input)


def _as_text(arguments: Record) -> str:
    kept = {key: value for key, value in arguments.items() if key not in _INCIDENTAL}
    try:
        return _as_json(kept)
    except (TypeError, ValueError, RecursionError):  # a program can pass any object
        return " ".join(map(str, kept))


def _edit_of(call: ToolCall) -> Edit:
    if call.kind != "edit":
        return Edit()
    arguments = call.input
    if patch := _patch_in(arguments):
        return Edit(patches.patched_files(patch), patches.replacements_in(patch), patches.moved_files(patch), patch)
    only_lists_files = list(arguments) == ["changes"] and isinstance(arguments["changes"], list)
    return Edit(
        paths=(call.path,) if call.path else _listed_paths(arguments.get("changes")),
        replacements=_replacements_in(arguments, call.path or ""),
        is_opaque=only_lists_files or not arguments,
    )


def _patch_in(arguments: Record) -> str | None:
    for key in _PATCH:
        text = arguments.get(key)
        if isinstance(text, str) and patches.patched_files(text):
            return text
    return None


def _listed_paths(changes: object) -> tuple[str, ...]:
    if isinstance(changes, dict):
        return tuple(map(str, changes))
    return tuple(str(change.get("path")) for change in mappings(changes))


def _replacements_in(arguments: Record, path: str) -> tuple[Replacement, ...]:
    has_parts = isinstance(arguments.get("edits"), list)
    parts = mappings(arguments["edits"]) if has_parts else [arguments]
    found = []
    for part in parts[: patches.MAX_REPLACEMENTS]:
        if old := first_string(part, _OLD_TEXT):
            found.append(Replacement(path, old, first_string(part, _NEW_TEXT) or ""))
        elif whole := first_string(part, _WHOLE_FILE):
            found.append(Replacement(path, None, whole))
        elif inserted := first_string(part, _INSERTED):
            found.append(Replacement(path, "", inserted))
    return tuple(found)


def _steps_debugger(call: ToolCall) -> bool:
    return call.kind == "other" and bool(_STEPPING_TOOL.search(call.tool))


def _says_terminal_is_busy(call: ToolCall) -> bool:
    return call.ending == "running" and bool(_BUSY_TERMINAL.search(call.output[-_BUSY_REACH:]))


def _says_not_applied(call: ToolCall) -> bool:
    """Only the first line counts: after it, editors quote the file."""
    has_status = call.exit_code is not None or call.is_error is not None
    is_shell_without_status = call.kind == "shell" and not has_status
    if call.kind == "edit" or is_shell_without_status:
        first_line = call.output.lstrip()[:_FIRST_LINE_LENGTH].partition("\n")[0]
        return bool(_NOT_APPLIED.search(first_line))
    return False
