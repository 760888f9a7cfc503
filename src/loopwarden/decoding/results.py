"""Take a result out of the envelope that its agent put it in.

Formats such as ATIF carry any agent's envelopes, so these are known by shape and not by format.
"""

import re
from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace

from loopwarden.decoding.endings import ending_in
from loopwarden.decoding.fields import embedded_object, identifier, integer, mapping, string
from loopwarden.engine.events import OWN_REFUSAL, OWN_WORDS, Ending, ToolCall

_EDGE = 600  # envelopes and host notes stand within this many characters of either end


_WRAPPING = 250  # characters that a host puts in front of a refusal
_KILLED = 143
_BODY_KEYS = ("output", "output_head", "output_tail", "stdout", "stderr", "content")


class Result(Struct, frozen=True):
    output: str = ""
    exit_code: int | None = None
    is_error: bool | None = None
    ending: Ending = "finished"
    job: str | None = None  # the handle by which a command that is still running is polled


def unwrap(text: str, *, shell: bool, exit_code: int | None = None, is_error: bool | None = None) -> Result:
    """What the format states outright (`exit_code`, `is_error`) wins over what the text says."""
    if exit_code is None and OWN_REFUSAL in text[:_WRAPPING]:
        return Result(ending="blocked")
    result = Result(_without_notes(text))
    for envelope in _SHELL_ENVELOPES if shell else _TOOL_ENVELOPES:
        if opened := envelope(result.output):
            result = opened
            break
    if exit_code is not None:
        result = replace(result, exit_code=exit_code)
    if is_error is not None:
        result = replace(result, is_error=is_error or result.is_error or False)
    if result.exit_code == -1:  # no agent uses it for a finished command
        result = replace(result, exit_code=None, is_error=None, ending="running")
    if session := _SESSION.search(text, max(len(text) - _EDGE, 0)):
        result = replace(result, job=session[1])
    ending = ending_in(text, result.exit_code, result.is_error)
    if ending is None and result.output is not text:
        ending = ending_in(result.output, result.exit_code, result.is_error)
    return replace(result, ending=ending) if ending else result


def completed(call: ToolCall, text: str, *, exit_code: int | None = None, is_error: bool | None = None) -> ToolCall:
    return with_result(call, unwrap(text, shell=call.kind == "shell", exit_code=exit_code, is_error=is_error))


def with_result(call: ToolCall, result: Result) -> ToolCall:
    return replace(
        call, output=result.output, exit_code=result.exit_code, is_error=result.is_error, ending=result.ending
    )


_SESSION = re.compile(r"Command still running \(session ([\w-]{1,60}).*")
# Each starts with one fixed character, which the pattern engine finds much faster than a choice.
_TAGS = re.compile(
    r"<(?:(system-reminder|hook_context|usage|timestamp)>(?s:.{0,8000}?)</\1>"
    r"|/?(?:untrusted_context|tool_use_error|persisted-output|shell_metadata|bash_metadata)>\n?)"
)
_REMARKS = re.compile(
    rf"\n(?:\n{re.escape(OWN_WORDS)} (?s:.{{0,3000}})\Z"
    r"|(?:Shell cwd was reset to |agentId: |\[Python [Ii]nterpreter: |\[(?:Jupyter c|C)urrent working directory: ).*)"
)


def without_job_note(text: str) -> str:
    return text[:-_EDGE] + _SESSION.sub("", text[-_EDGE:])


def _without_notes(text: str) -> str:
    if len(text) > 20_000:
        return _without_notes(text[:10_000]) + text[10_000:-10_000] + _without_notes(text[-10_000:])
    text = _TAGS.sub("", text) if "<" in text else text
    return _REMARKS.sub("", text).removeprefix("(Bash completed with no output)")


_CODEX_HEADER = re.compile(
    r"(?:Command: (?s:.{0,8000}?)\n(?=Chunk ID))?(?:Chunk ID: \w+\n)?(?:Exit code: (?P<old>-?\d{1,10})\n)?"
    r"Wall time:? .*\n(?:Process exited with code (?P<new>-?\d{1,10})\n"
    r"|Process running with session ID (?P<job>\w+)\n)?"
    r"(?:(?:Original token count|Total output lines): \d+\n)*Output:\n?"
)


def _codex_header(text: str) -> Result | None:
    if not (header := _CODEX_HEADER.match(text)):
        return None
    code = header["old"] or header["new"]
    ending: Ending = "running" if header["job"] else "finished"
    return Result(text[header.end() :], int(code) if code else None, ending=ending, job=header["job"])


_SCRIPT_HEADER = re.compile(
    r"Script (completed|failed|running with cell ID \w+)\nWall time .*\nOutput:\s*(?:Script error:\n)?"
)


def _script_header(text: str) -> Result | None:
    if not (header := _SCRIPT_HEADER.match(text)):
        return None
    printed = text[header.end() :]
    if header[1] == "completed":  # which says nothing of the commands that the script ran
        return _json_object(printed) or Result(printed)
    return Result(printed, is_error=True) if header[1] == "failed" else Result(printed, ending="running")


def _json_object(text: str) -> Result | None:
    fields = embedded_object(text)
    inner = fields | mapping(fields, "metadata")
    code = next(
        (inner[key] for key in ("exit_code", "returncode", "exitCode") if integer(inner.get(key)) is not None), None
    )
    error = string(fields.get("error")) or string(fields.get("exception_info"))
    body = [fields[key] for key in _BODY_KEYS if isinstance(fields.get(key), str)]
    if code is None and not error and not body:
        return None
    job = identifier(fields.get("session_id")) if code is None else None
    failed = bool(error) or fields.get("status") == "error" or fields.get("success") is False
    output = "\n".join(filter(None, [*body, error]))
    if code == -1 and error:  # mini-swe-agent's code for a command that it gave up on
        return Result(output, is_error=True, ending="timeout" if "timed out" in error else "finished")
    return Result(output, code, failed or None, "running" if job else "finished", job)


_RETURNCODE = re.compile(r"(?:<exception>(?s:.{0,2000}?)</exception>\s*)?<returncode>(-?\d{1,10})</returncode>\s*")
_RETURNCODE_PARTS = re.compile(r"<warning>(?s:.{0,2000}?)</warning>\n?|</?(?:output(?:_head|_tail)?|elided_chars)>\n?")


def _returncode_tag(text: str) -> Result | None:
    if not (tag := _RETURNCODE.match(text)):
        return None
    if tag[1] == "-1":
        return Result(_RETURNCODE_PARTS.sub("", text[tag.end() :]), is_error=True, ending="timeout")
    return Result(_RETURNCODE_PARTS.sub("", text[tag.end() :]), int(tag[1]))


_GEMINI_HEAD = re.compile(r"(?:Command: (?s:.{0,20000}?)\nDirectory: .*\n)?(?:Output|Stdout): (?:\(empty\))?")
_GEMINI_TAIL = re.compile(
    r"(?:\nStderr: \(empty\))?(?:\nError: \(none\))?(?:\nExit Code: (?:(-?\d{1,10})|\(none\)))?(?:\nSignal: .*)?"
    r"(?:\nBackground PIDs: .*)?\nProcess Group PGID: .*\s*\Z"
)


def _labelled_lines(text: str) -> Result | None:
    if "Process Group PGID" not in text[-_EDGE:] or not (tail := _GEMINI_TAIL.search(text, max(len(text) - _EDGE, 0))):
        return None
    head = _GEMINI_HEAD.match(text)
    code = int(tail[1]) if tail[1] else None if "Exit Code" in tail[0] else 0
    return Result(text[head.end() if head else 0 : tail.start()], code)


_LEADING_CODE = re.compile(r"(?:\[ERROR\] |Error: )?Exit code:? (-?\d{1,10})(?:\n|\Z)")


def _leading_code(text: str) -> Result | None:
    line = _LEADING_CODE.match(text)
    return Result(text[line.end() :], int(line[1])) if line else None


_TRAILING_CODE = re.compile(
    r"(?:\n?[\[(]?(?:The command completed|(?:Command|Process) (?:finished|exited)) with "
    r"(?:(?:exit )?code (-?\d{1,10})|signal SIG\w{1,9})\.?[\])]?)+\s*\Z"
)


def _trailing_code(text: str) -> Result | None:
    line = "ed with " in text[-_EDGE:] and _TRAILING_CODE.search(text, max(len(text) - _EDGE, 0))
    return Result(text[: line.start()], int(line[1] or _KILLED)) if line else None


def _error_mark(text: str) -> Result | None:
    mark = next((mark for mark in ("[ERROR] ", "[error] ", "ERROR:\n") if text.startswith(mark)), None)
    return Result(text[len(mark) :], is_error=True) if mark else None


_Envelope = Callable[[str], Result | None]
_TOOL_ENVELOPES: tuple[_Envelope, ...] = (_codex_header, _script_header, _json_object, _trailing_code, _error_mark)
_SHELL_ENVELOPES: tuple[_Envelope, ...] = (
    _codex_header,
    _script_header,
    _returncode_tag,
    _labelled_lines,
    _leading_code,
    _trailing_code,
    _json_object,
    _error_mark,
)
