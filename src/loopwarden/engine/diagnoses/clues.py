"""What one call contributes to a diagnosis. Its output is not kept, so this is taken when it is observed."""

from msgspec.structs import replace

from loopwarden.engine.causes.cause import Cause
from loopwarden.engine.causes.python import own_frames
from loopwarden.engine.diagnoses import absences, call_syntax, edit_errors, installations, outside, waiting
from loopwarden.engine.diagnoses.fate_of_edits import checksum_of_code, clues_of_edit
from loopwarden.engine.observations import Clues, Diagnosis
from loopwarden.engine.observing.parsed import ParsedCall, ParsedResult
from loopwarden.redact import name_excerpt
from loopwarden.regexes import regex

_MAX_STACK = 12  # files
_LONGEST_ERROR = 500  # characters; a longer answer that its tool does not mark as an error is a report
_NONE = Clues()
_DEBUG_PRINT = regex(r"DEBUG(?<![^\n[]DEBUG)[:\] ]")  # at the start of a line


def clues_in(result: ParsedResult, cause: Cause | None, miss: Diagnosis | None) -> Clues:
    """`miss` says why an edit did not find its text."""
    parsed = result.parsed
    if parsed.role == "edit" and not result.failed:
        return clues_of_edit(parsed)
    if edit_errors.says_text_is_not_there(result):
        return Clues(miss, misses_its_text=True)
    if cause is None and parsed.call.kind in ("read", "search"):
        return _NONE
    packages, folder = installations.installed_by(result)
    clues = Clues(
        diagnosis=waiting.question_in(result) or waiting.never_exits(result),
        packages=packages,
        packages_folder=folder,
        shows_debug_prints=parsed.role == "run" and bool(_DEBUG_PRINT.search(parsed.call.output)),
        may_try_it_out=_may_try_it_out(parsed),
    )
    if cause is None:
        return clues
    module, interpreter = installations.missing_module(cause)
    return replace(
        _with_stack(clues, cause),
        diagnosis=clues.diagnosis or _diagnosis_of(result, cause),
        missing_module=module,
        interpreter=interpreter,
        installed_files=installations.installed_files(cause),
    )


def _may_try_it_out(parsed: ParsedCall) -> bool:
    if parsed.command is None:
        return parsed.role == "run" or parsed.call.tool_is_external or parsed.call.tool_delegates
    return parsed.role == "run" and not parsed.command.routine


def _diagnosis_of(result: ParsedResult, cause: Cause) -> Diagnosis | None:
    if result.failed and (rejection := edit_errors.rejected_edit(result)):
        return rejection
    is_a_report = (
        not result.failed and result.parsed.command is None and len(result.parsed.call.output) > _LONGEST_ERROR
    )
    if is_a_report:  # such as a subagent's, which may speak of any error
        return None
    readers = (absences.not_executable, outside.outside_obstacle, call_syntax.malformed_call, absences.absence)
    return next(filter(None, (read(result, cause) for read in readers)), None)


def _with_stack(clues: Clues, cause: Cause) -> Clues:
    """A failing assertion is where the fault shows, and not where it is."""
    frames = own_frames(cause.frames)
    is_assertion = "assert" in cause.text.lower() or "expect" in cause.text.lower().replace("unexpected", "")
    is_syntax_error = "IndentationError" in cause.text or "SyntaxError" in cause.text
    if not frames or (is_assertion and not is_syntax_error):
        return clues
    innermost = frames[-1]
    files = list(dict.fromkeys(frame.file for frame in reversed(frames)))
    is_named = innermost.function.isidentifier()
    return replace(
        clues,
        stack=tuple(map(name_excerpt, reversed(files[:_MAX_STACK]))),
        function=name_excerpt(innermost.function) if is_named else "",
        failing_line=checksum_of_code(innermost.source),
    )
