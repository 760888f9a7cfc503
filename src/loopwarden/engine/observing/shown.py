"""What is shown of a call: the cause as it was printed, and the part of the command that matters."""

import re

from loopwarden.digests import digest
from loopwarden.engine.causes.cause import Cause
from loopwarden.engine.causes.finding import causes_in, last_words
from loopwarden.engine.causes.quoting import quote_of
from loopwarden.engine.causes.ranking import Rank
from loopwarden.engine.failures.bodies import error_in_body
from loopwarden.engine.failures.families import FAILED
from loopwarden.engine.failures.noise import lines_of, normalise
from loopwarden.engine.failures.responses import error_in_response
from loopwarden.engine.observations import Shown, Trait
from loopwarden.engine.observing import keys, phrases
from loopwarden.engine.observing.parsed import ParsedCall, ParsedResult
from loopwarden.engine.shell.heredocs import with_heredocs_elided
from loopwarden.redact import EXCERPT_LENGTH, excerpt, excerpt_around, name_excerpt
from loopwarden.regexes import regex

NO_OUTPUT = "(no output)"
EDIT_APPLIED = "(the edit was applied)"

_TOOL_MESSAGE_LINES = 4  # a tool says what is wrong at once, and then quotes or advises
_SHORTEST_SENTENCE = 4  # words
_SHORTEST_ECHO = 8  # characters
_LAST_LINES = 60  # of an output that did not fail

_NAMED_ERROR = regex(r"[a-z](?:Error|Exception): \S")
_NOTE_IN_PLACE_OF_TEXT = regex(r"\S{0,300}\[[\w ]{0,40}(?:[Oo]mitted|[Tt]runcated)[\w ]{0,40}\]\s?")
# These describe a repository or a machine, and print no file.
_DESCRIBERS = regex(
    r"(?:git (?:status|branch|remote|rev-parse|describe|worktree)|ls|ps|pgrep|pwd|which|wc|lsof|ss|whoami|df|du)\b"
    r"|(?:docker|podman) (?:ps|images)|kubectl get"
)


def cause_of(result: ParsedResult, traits: frozenset[Trait]) -> Cause | None:
    """None where nothing seems wrong."""
    if result.failed:
        return _cause_of_failure(result)
    role = result.parsed.role
    if role == "edit" and "sounds_wrong" in traits:  # it may have run a check, or only be quoting the file
        lines = _own_lines(result)[:_LAST_LINES]
        worst = Rank.SUMMING_UP if any(map(FAILED.match, lines)) else Rank.NAMED_ERROR
        return next(iter(causes_in(lines, is_report_of_a_check=True, worst=worst)), None)
    tail = result.lines[-_LAST_LINES:]
    is_answer_of_a_tool = role == "other" and phrases.sounds_wrong("\n".join(tail))
    if "sounds_wrong" in traits or is_answer_of_a_tool:
        return next(iter(causes_in(tail, is_report_of_a_check=False)), None)
    return None


def shown_of(result: ParsedResult, cause: Cause | None, label: str) -> Shown:
    command = _command_to_show(result, cause, label)
    if cause is None:
        return Shown(_plain_result(result), command=command)
    folder = result.parsed.folder
    where = cause.where.removeprefix(f"{folder}/")
    return Shown(quote_of(cause), where and name_excerpt(where), command, _key_of(cause, result))


def _cause_of_failure(result: ParsedResult) -> Cause:
    parsed, call = result.parsed, result.parsed.call
    if call.ending == "timeout":
        words = last_words(result.lines)
        return Cause(
            words if "time" in words.lower() else f"(timed out) {words or 'with no output'}", message="timeout"
        )
    in_response = error_in_response(parsed.command, call.output) if parsed.command and not call.exit_code else None
    if error := in_response or error_in_body(call.output):
        return Cause(next(filter(None, _without_echoes(lines_of(error), parsed)), error))
    lines = _own_lines(result)
    if not any(lines):
        return Cause(f"(no output, exit status {call.exit_code})" if call.exit_code else NO_OUTPUT)
    is_tools_own_message = parsed.command is None and parsed.role != "run"
    if is_tools_own_message or parsed.patch or call.ending == "refused":
        return _tools_message(lines)
    causes = causes_in(lines, is_report_of_a_check=bool(result.assessment.tally))
    return causes[0] if causes else Cause(last_words(lines))


def _tools_message(lines: list[str]) -> Cause:
    if lines[0].startswith("Traceback"):
        return next(iter(causes_in(lines, is_report_of_a_check=False)), Cause(last_words(lines)))
    printed = list(filter(None, lines))[:_TOOL_MESSAGE_LINES]
    opening = [line for line in printed if ": warning: " not in line] or printed
    if named_error := next(filter(_NAMED_ERROR.search, opening), None):
        return Cause(named_error.strip())
    is_heading = opening[0].endswith(":") or len(opening[0].split()) < _SHORTEST_SENTENCE
    causes = causes_in(
        opening, is_report_of_a_check=False, worst=Rank.TROUBLE_WORD if is_heading else Rank.STATED_ERROR
    )
    says_so_at_once = phrases.sounds_wrong(opening[0]) and not opening[0].endswith(":")
    return causes[0] if causes and not says_so_at_once else Cause(opening[0].strip())


def _own_lines(result: ParsedResult) -> list[str]:
    return _without_echoes(result.lines, result.parsed) if result.parsed.role == "edit" else result.lines


def _without_echoes(lines: list[str], parsed: ParsedCall) -> list[str]:
    """An editing tool quotes the edit, whose text is a file's and may speak of any error."""
    sent = [text for edit in parsed.sought for text in (edit.old, edit.new) if text]
    output = "\n".join(lines)
    for text in sent:
        echo = "\n".join(line.rstrip() for line in text.replace("\r", "").split("\n"))
        output = output.replace(f"`{echo}`", "`…`")
        if len(echo.strip()) >= _SHORTEST_ECHO:
            output = output.replace(echo.strip(), "…")
    sent_lines = {line.strip() for text in sent for line in text.split("\n")}
    return [line for line in output.split("\n") if line.strip() not in (*sent_lines, "…")] or [""]


def _key_of(cause: Cause, result: ParsedResult) -> str:
    """What many different troubles have in common, such as a timeout, is known together with its command."""
    if cause.only_sums_up:
        return ""
    parsed = result.parsed
    says_little = parsed.call.ending == "timeout" or not any(result.lines)
    subject = parsed.command.action if parsed.command and says_little else cause.test
    if parsed.role == "edit":
        subject = parsed.path or ""
    message = (cause.message or cause.text).removeprefix("AssertionError: ")
    return digest(str(keys.error_key(normalise(message))), subject)


def _plain_result(result: ParsedResult) -> str:
    """A result in which nothing seems wrong. One that shows a file is only described."""
    parsed, call = result.parsed, result.parsed.call
    if call.ending == "cancelled":
        return "(cancelled)"
    if not call.output or call.output.isspace():
        return NO_OUTPUT
    if parsed.role == "edit":
        return EDIT_APPLIED
    if parsed.role not in ("read", "search"):
        return quote_of(Cause(last_words(result.lines))) or NO_OUTPUT
    describes = (
        parsed.command is not None and len(parsed.command.programs) == 1 and _DESCRIBERS.match(parsed.command.core)
    )
    count = call.output.strip().count("\n") + 1
    if describes or call.says_nothing_found or _NOTE_IN_PLACE_OF_TEXT.fullmatch(call.output):
        first = next(filter(None, result.lines), NO_OUTPUT)
        return excerpt(f"{first} …" if count > 1 else first)
    return f"({count} {'line' if count == 1 else 'lines'} of text, not kept)"


def _command_to_show(result: ParsedResult, cause: Cause | None, label: str) -> str:
    parsed = result.parsed
    command = parsed.command
    is_whole = len(label) < EXCERPT_LENGTH and "<<…" not in label and not label.endswith("…")
    is_worth_showing = parsed.role == "run" or result.failed
    if command is None or is_whole or parsed.patch or not is_worth_showing:
        return ""
    line = with_heredocs_elided(parsed.line)
    speaker = cause.text.partition(":")[0].rpartition("/")[2] if cause else ""
    program = speaker if speaker in command.programs else command.action.partition(" ")[0]
    name = re.escape(program[:EXCERPT_LENGTH])
    return excerpt_around(line, re.compile(rf"(?<![\w.-]){name}(?= |$)(?: \S{{1,40}})?"))
