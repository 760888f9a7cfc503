"""Turn the text that an agent got back from a tool into a result."""

import re

from msgspec.structs import replace

from loopwarden.decoding.endings import ending_in
from loopwarden.decoding.envelopes import EDGE, NO_EXIT_YET, Result, near_end, opened
from loopwarden.decoding.hangs import with_hang_noted
from loopwarden.engine.events import OWN_REFUSAL, OWN_STOP, OWN_WORDS, ToolCall
from loopwarden.regexes import regex

_WRAPPING = 250  # characters that a host puts in front of a refusal
_NOTES_REACH = 10_000  # characters from either end, within which a host's notes are looked for

_STOPPED_BY_US = f"Agent execution stopped by hook: {OWN_STOP}"  # as Gemini CLI has it, in place of our refusal
_ERROR_TAG = "<tool_use_error>"
_SESSION = regex(r"Command still running \(session ([\w-]{1,60}).*")
# Each starts with one fixed character, which the pattern engine finds much faster than a choice.
_TAGS = regex(
    r"<(?:(system-reminder|hook_context|usage|timestamp)>(?s:.{0,8000}?)</\1>"
    r"|/?(?:untrusted_context|tool_use_error|persisted-output|shell_metadata|bash_metadata)>\n?)"
)
_REMARKS = regex(
    rf"\n(?:\n(?:{re.escape(OWN_WORDS)} |Tool \S+ succeeded\. Additional guidance from )(?s:.{{0,8000}})\Z"
    r"|(?:Shell cwd was reset to |agentId: |\[Python [Ii]nterpreter: |\[(?:Jupyter c|C)urrent working directory: ).*)"
)


def completed(call: ToolCall, text: str, *, exit_code: int | None = None, is_error: bool | None = None) -> ToolCall:
    return with_result(call, unwrap(text, shell=call.kind == "shell", exit_code=exit_code, is_error=is_error))


def with_result(call: ToolCall, result: Result) -> ToolCall:
    call = replace(
        call, output=result.output, exit_code=result.exit_code, is_error=result.is_error, ending=result.ending
    )
    return with_hang_noted(call)


def unwrap(text: str, *, shell: bool, exit_code: int | None = None, is_error: bool | None = None) -> Result:
    """The result in a text. What the format states outright (`exit_code`, `is_error`) wins over what the text says."""
    is_our_refusal = OWN_REFUSAL in text[:_WRAPPING] or text.startswith(_STOPPED_BY_US)
    if exit_code is None and is_our_refusal:
        return Result(ending="blocked")
    if text.startswith(_ERROR_TAG):
        is_error = True
    has_status = exit_code is not None or is_error is False
    result = opened(_without_notes(text), shell=shell, has_status=has_status)
    if exit_code is not None:
        result = replace(result, exit_code=exit_code)
    if is_error is not None and not result.is_error:
        result = replace(result, is_error=is_error)
    if result.exit_code == NO_EXIT_YET:
        result = replace(result, exit_code=None, is_error=None, ending="running")
    if session := near_end(_SESSION, text):
        result = replace(result, job=session[1])
    return _with_ending(result, text)


def without_job_note(text: str) -> str:
    return text[:-EDGE] + _SESSION.sub("", text[-EDGE:])


def _with_ending(result: Result, text: str) -> Result:
    """A host says how a call ended either in the envelope or inside it."""
    ending = ending_in(text, result.exit_code, result.is_error)
    if ending is None and result.output is not text:
        ending = ending_in(result.output, result.exit_code, result.is_error)
    if ending is None:
        return result
    return replace(result, ending=ending)


def _without_notes(text: str) -> str:
    if len(text) > 2 * _NOTES_REACH:
        head, middle, tail = text[:_NOTES_REACH], text[_NOTES_REACH:-_NOTES_REACH], text[-_NOTES_REACH:]
        return _without_notes(head) + middle + _without_notes(tail)
    if "<" in text:
        text = _TAGS.sub("", text)
    return _REMARKS.sub("", text).removeprefix("(Bash completed with no output)")
