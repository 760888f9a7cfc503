"""The call itself is malformed: its parameters, its quoting, or the form of its patch."""

import re

from loopwarden.engine.causes.cause import Cause
from loopwarden.engine.diagnoses import catalogue
from loopwarden.engine.diagnoses.rows import Row, first_that_fits, named
from loopwarden.engine.observations import Diagnosis
from loopwarden.engine.observing.parsed import ParsedResult
from loopwarden.engine.shell.heredocs import unquoted_bodies
from loopwarden.regexes import regex

_REACH = 600  # characters of an output
_SHELL = r"^(?:\S{0,40}/)?(?:(?:ba|z|da)?sh|\(eval\)):"

_OF_TOOLS = (
    Row(
        catalogue.MISSING_PARAMETER,
        r"parameter \W?(\w{1,40})\W? is (?:required|missing)|must have required property \W(\w{1,40})"
        r"|missing (?:required )?(?:field|parameter|argument|key):? \W?(\w{1,40})",
        "The call has no {}, which the tool requires.",
    ),
    Row(
        catalogue.UNKNOWN_TOOL,
        r"(?:no such tool(?: available)?|unknown tool|unavailable tool|unsupported call):? \W?([\w.-]{1,80})"
        r"|tool \W([\w.-]{1,80})\W (?:not found|does not exist)|cannot execute \W([\w.-]{1,80})\W: unknown command",
        "There is no tool named {}.",
    ),
    Row(
        catalogue.REPLY_FORMAT,
        r"exactly one \w{1,12}.{0,60}found (?:0|no) |(?:no|did not (?:use|contain|include) any) tool calls?\b",
        "No command was found in the reply, so nothing of it ran.",
    ),
    Row(
        catalogue.REPLY_FORMAT,
        r"exactly one \w{1,12}.{0,60}found \d|multiple tool calls",
        "The reply held several commands where one is allowed, so none of them ran.",
    ),
)
_OF_COMMANDS = (
    Row(
        catalogue.SHELL_QUOTING,
        rf"{_SHELL}.{{0,30}}(?:unexpected EOF while looking for|unterminated quoted string|unmatched ['\"`])",
        "The shell found a quotation that is never closed, and ran nothing.",
    ),
    Row(
        catalogue.SHELL_QUOTING,
        rf"{_SHELL} ?(?:(?:-c|eval): line \d+: |\d+: )?(?:syntax error|parse error) near",
        "The shell cannot parse the command line, and ran nothing.",
    ),
    Row(
        catalogue.SHELL_QUOTING,
        rf"{_SHELL}.{{0,9}}no matches found: (-\S{{1,200}}|\S{{0,200}}[?\[]\S{{0,200}})",
        "The shell took {} for a pattern of file names, and found none.",
    ),
    Row(
        catalogue.UNKNOWN_OPTION,
        r"(?:unknown|unrecognized|invalid|illegal|no such) (?:option|flag|arguments?|subcommand)"
        r"(?::| --)? \W??([\w-]{1,60})"
        r"|unexpected argument \W(-[\w-]{1,60})",
        "The program does not know {}.",
    ),
)
_FILE_NAMED_2 = regex(r"(\w{1,20}): (?:cannot open )?'?2'?(?: for reading)?: No such file")
_UNCLOSED = regex(r"here-document at line \d+ delimited by end-of-file \(wanted `([^']{1,60})'")
_BAD_HUNK = regex(r"invalid (?:patch )?hunk|not a valid hunk|unexpected line found|malformed patch", re.IGNORECASE)
_ADDED_FILE = regex(r"^\*\*\* Add File: .*\n((?:(?!\*\*\* ).*\n)*)", re.MULTILINE)
_EXPANDED = regex(r"`([\w./-]{1,80})[^`\n]{0,200}`|\$\(([\w./-]{1,80})|(\$\{[^}\n]{1,80}\})")


def malformed_call(result: ParsedResult, cause: Cause) -> Diagnosis | None:
    parsed = result.parsed
    opening = parsed.call.output[:_REACH]
    if parsed.patch and _BAD_HUNK.search(opening) and _lacks_plus_signs(parsed.patch):
        return catalogue.PATCH_SYNTAX.says("The patch adds a file, and some of its lines do not start with `+`.")
    if parsed.command is None:
        return first_that_fits(_OF_TOOLS, opening) if parsed.role != "run" else None
    if unclosed := _UNCLOSED.search(opening):
        return catalogue.UNCLOSED_HEREDOC.says(f"The here-document never reaches its marker {named(unclosed[1])}.")
    if (speaker := _FILE_NAMED_2.match(cause.text)) and "2>&1" in parsed.line:
        fact = f"The `2` of `2>&1` reaches {named(speaker[1])} as a file's name, so the redirect is lost."
        return catalogue.LOST_REDIRECT.says(fact)
    if diagnosis := _expanded_heredoc(parsed.line, opening):
        return diagnosis
    is_about_the_line = not (result.assessment.tally or cause.frames)
    return first_that_fits(_OF_COMMANDS, cause.text) if is_about_the_line else None


def _lacks_plus_signs(patch: str) -> bool:
    return any(not line.startswith("+") for body in _ADDED_FILE.findall(patch) for line in body.splitlines())


def _expanded_heredoc(line: str, output: str) -> Diagnosis | None:
    """The shell complains of something that stands only in the here-document's text."""
    complaints = "\n".join(text for text in output.split("\n") if re.match(_SHELL, text))
    if not complaints:
        return None
    for body in unquoted_bodies(line):
        for found in _EXPANDED.finditer(body):
            piece = found[found.lastindex or 0]
            if f" {piece}:" in complaints or f": {piece}" in complaints or "bad substitution" in complaints:
                fact = "The here-document's marker is not quoted, so the shell runs or expands parts of its text."
                return catalogue.UNQUOTED_HEREDOC.says(fact)
    return None
