"""The envelopes that agents put around a tool's output.

Formats such as ATIF carry any agent's envelopes, so these are known by their shape, and belong to no host.
"""

import re

from msgspec import Struct

from loopwarden.decoding.fields import Record, embedded_object, first_string, identifier, integer, mapping
from loopwarden.engine.events import Ending
from loopwarden.regexes import regex

EDGE = 600  # envelopes and host notes stand within this many characters of either end
NO_EXIT_YET = -1  # no agent uses this code for a finished command
_KILLED = 143


class Result(Struct, frozen=True):
    output: str = ""
    exit_code: int | None = None
    is_error: bool | None = None
    ending: Ending = "finished"
    job: str | None = None  # the handle by which a command that is still running is polled


def opened(text: str, *, shell: bool, has_status: bool) -> Result:
    """What is inside the first envelope that fits, or else the text as it is.

    Where the format has a status of its own, an object without an exit code is what the call printed, such as a file.
    """
    envelopes = _SHELL_ENVELOPES if shell else _TOOL_ENVELOPES
    for envelope in envelopes:
        if result := envelope(text):
            is_printed = envelope is _json_object and result.exit_code is None and result.ending == "finished"
            return Result(text) if has_status and is_printed else result
    return Result(text)


def cell_handle(cell: str) -> str:
    """Codex numbers its scripts apart from its processes."""
    return f"cell {cell}"


def near_end(pattern: re.Pattern[str], text: str) -> re.Match[str] | None:
    return pattern.search(text, max(len(text) - EDGE, 0))


# Codex writes this header, and the next in code mode.
_WALL_TIME_HEADER = regex(
    r"(?:Command: (?s:.{0,8000}?)\n(?=Chunk ID))?(?:Chunk ID: \w+\n)?(?:Exit code: (?P<old>-?\d{1,10})\n)?"
    r"Wall time:? .*\n(?:Process exited with code (?P<new>-?\d{1,10})\n"
    r"|Process running with session ID (?P<job>\w+)\n)?"
    r"(?:(?:Original token count|Total output lines): \d+\n)*Output:\n?"
)


def _wall_time_header(text: str) -> Result | None:
    header = _WALL_TIME_HEADER.match(text)
    if not header:
        return None
    output = text[header.end() :]
    code = _code_in(header["old"] or header["new"])
    if header["job"]:
        return Result(output, code, ending="running", job=header["job"])
    return Result(output, code)


def _code_in(digits: str | None) -> int | None:
    if digits is None:
        return None
    return int(digits)


_SCRIPT_HEADER = regex(
    r"Script (completed|failed|running with cell ID (\w+))\nWall time .*\nOutput:\s*(?:Script error:\n)?"
)


def yielded_cell(text: str) -> str | None:
    """The number under which a script goes on, if this is the answer of one that has not ended."""
    header = _SCRIPT_HEADER.match(text)
    return header[2] if header else None


def _script_header(text: str) -> Result | None:
    header = _SCRIPT_HEADER.match(text)
    if not header:
        return None
    printed = text[header.end() :]
    if header[1] == "completed":  # which says nothing of the commands that the script ran
        return _json_object(printed) or Result(printed)
    if header[1] == "failed":
        return Result(printed, is_error=True)
    return Result(printed, ending="running", job=cell_handle(header[2]))


_CODE_KEYS = ("exit_code", "returncode", "exitCode")
_ERROR_KEYS = ("error", "exception_info")
_BODY_KEYS = ("output", "output_head", "output_tail", "stdout", "stderr", "content")


def _json_object(text: str) -> Result | None:
    fields = embedded_object(text)
    if not fields:
        return None
    code = _exit_code_among(fields | mapping(fields, "metadata"))
    error = first_string(fields, _ERROR_KEYS)
    parts = [fields[key] for key in _BODY_KEYS if isinstance(fields.get(key), str)]
    if code is None and not parts:
        return Result(text, is_error=True) if error else None
    if error:
        parts.append(error)
    output = "\n".join(filter(None, parts))
    if code == NO_EXIT_YET and error:  # mini-swe-agent's code for a command that it gave up on
        return Result(output, is_error=True, ending="timeout" if "timed out" in error else "finished")
    is_error = True if error or _says_it_failed(fields) else None
    job = identifier(fields.get("session_id"))
    if code is None and job:
        return Result(output, is_error=is_error, ending="running", job=job)
    return Result(output, code, is_error)


def _exit_code_among(fields: Record) -> int | None:
    codes = (integer(fields.get(key)) for key in _CODE_KEYS)
    return next((code for code in codes if code is not None), None)


def _says_it_failed(fields: Record) -> bool:
    return fields.get("status") == "error" or fields.get("success") is False


_RETURNCODE = regex(r"(?:<exception>(?s:.{0,2000}?)</exception>\s*)?<returncode>(-?\d{1,10})</returncode>\s*")
_RETURNCODE_PARTS = regex(r"<warning>(?s:.{0,2000}?)</warning>\n?|</?(?:output(?:_head|_tail)?|elided_chars)>\n?")


def _returncode_tag(text: str) -> Result | None:
    tag = _RETURNCODE.match(text)
    if not tag:
        return None
    output, code = _RETURNCODE_PARTS.sub("", text[tag.end() :]), int(tag[1])
    if code == NO_EXIT_YET:
        return Result(output, is_error=True, ending="timeout")
    return Result(output, code)


# Gemini CLI and Qwen Code write these lines.
_LABELLED_HEAD = regex(
    r"(?:Tool output was too large(?s:.{0,2000}?)\nTruncated part of the output:\n)?"
    r"(?:Command: (?s:.{0,20000}?)\nDirectory: .*\n)?(?:Output|Stdout): (?:\(empty\))?"
)
_LABELLED_TAIL = regex(
    r"(?:\nStderr: \(empty\))?(?:\nError: \(none\))?(?:\nExit Code: (?:(-?\d{1,10})|\(none\)))?(?:\nSignal: .*)?"
    r"(?:\nBackground PIDs: .*)?\nProcess Group PGID: .*\s*\Z"
)


def _labelled_lines(text: str) -> Result | None:
    if "Process Group PGID" not in text[-EDGE:]:
        return None
    tail = near_end(_LABELLED_TAIL, text)
    if not tail:
        return None
    head = _LABELLED_HEAD.match(text)
    start = head.end() if head else 0
    output = text[start : tail.start()]
    if "Exit Code" not in tail[0]:  # the line is left out after a success
        return Result(output, 0)
    return Result(output, _code_in(tail[1]))


_LEADING_CODE = regex(r"(?:\[ERROR\] |Error: )?Exit code:? (-?\d{1,10})(?:\n|\Z)")


def _leading_code(text: str) -> Result | None:
    if line := _LEADING_CODE.match(text):
        return Result(text[line.end() :], int(line[1]))
    return None


_TRAILING_CODE = regex(
    r"(?:\n?[\[(]?(?:The command completed|(?:Command|Process) (?:finished|exited)) with "
    r"(?:(?:exit )?code (-?\d{1,10})|signal SIG\w{1,9})\.?[\])]?)+\s*\Z"
)


def _trailing_code(text: str) -> Result | None:
    if "ed with " not in text[-EDGE:]:  # much quicker than the pattern
        return None
    if line := near_end(_TRAILING_CODE, text):
        return Result(text[: line.start()], int(line[1] or _KILLED))
    return None


# Copilot CLI writes these tags. Their number counts up, so it must not stay in the output.
_SHELL_TAG = regex(
    r"\s?<(?:(?:shellId: [\w-]{1,60} completed|(?:command with id: [\w-]{1,60} )?exited)"
    r" with exit code (?P<code>-?\d{1,10})"
    r"|command (?:started in (?:detached )?background )?with shellId: (?P<job>[\w-]{1,60})[^<>]{0,400})>\s*\Z"
)
_SAVED_OUTPUT = regex(r"Output too large to read at once \(([^()\n]{1,20})\)\. Saved to: .*\n(?:.*\n){0,3}Preview .*\n")


def _shell_tag(text: str) -> Result | None:
    tag = near_end(_SHELL_TAG, text) if text[-EDGE:].rstrip().endswith(">") else None
    if not tag:
        return None
    output = text[: tag.start()]
    if saved := _SAVED_OUTPUT.match(output):
        # Only its start is left, which is often the same however the rest has changed. Its size tells more.
        output = f"{output[saved.end() :].rstrip()}\n... of {saved[1]}"
    if tag["job"]:
        return Result(output, ending="running", job=tag["job"])
    return Result(output, int(tag["code"]))


# Early versions of Codex blame the sandbox for every command that fails inside it.
_SANDBOX_HEADER = regex(
    r"failed in sandbox \w{1,40} with execution error: sandbox denied exec error, exit code: (\d{1,3}), stdout: "
)


def _sandbox_header(text: str) -> Result | None:
    header = _SANDBOX_HEADER.match(text)
    if not header:
        return None
    return Result(text[header.end() :].replace(", stderr: ", "\n", 1).removesuffix(", stderr:"), int(header[1]))


_ERROR_MARKS = ("[ERROR] ", "[error] ", "ERROR:\n")


def _error_mark(text: str) -> Result | None:
    for mark in _ERROR_MARKS:
        if text.startswith(mark):
            return Result(text.removeprefix(mark), is_error=True)
    return None


_TOOL_ENVELOPES = (_wall_time_header, _script_header, _json_object, _trailing_code, _shell_tag, _error_mark)
_SHELL_ENVELOPES = (
    _wall_time_header,
    _script_header,
    _sandbox_header,
    _returncode_tag,
    _labelled_lines,
    _shell_tag,
    _leading_code,
    _trailing_code,
    _json_object,
    _error_mark,
)
