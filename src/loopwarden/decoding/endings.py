"""How agents say that a call did not simply finish. Formats such as ATIF carry any agent's words."""

import re

from loopwarden.decoding.envelopes import EDGE, near_end
from loopwarden.engine.events import OWN_WORDS, Ending
from loopwarden.regexes import regex
from loopwarden.stems import has_any

# Each phrase is a host speaking, and counts only at the start of a line.
_ENDINGS: dict[Ending, str] = {
    "cancelled": r"The user doesn't want to|Sibling tool call errored|Cancelled: parallel tool call"
    r"|\[Request interrupted by user|\[Operation Cancelled\]|(?:exec command |patch )?(?:aborted|rejected) by user"
    r"|(?:Error: )?The user (?:rejected|dismissed|declined)|Tool execution aborted|Command was cancelled by user"
    r"|User aborted the command|Interrupted by user|Command aborted$",
    "running": r"Command running in background|Command did not complete within|Command moved to background"
    r"|Command was manually backgrounded|Async agent launched|Command still running|Process still running"
    r"|Background shell started"
    r"|<status>running</status>|\[The command has no new output|- \[PID \d+\] RUNNING",
    "timeout": r"(?:Error: )?[Cc]ommand timed out after|Command was automatically cancelled because"
    r"|The last command <command>|(?:bash|shell) tool terminated command after exceeding timeout"
    r"|An error occurred while executing the command: (?s:.{1,600}) timed out after"
    r"|The command .{1,400} was cancelled because it took more than",
    "refused": r"Permission to use .{1,400} denied|Permission for this action (?:was|has been) denied"
    r"|Claude requested permissions? to|PreToolUse:\w+ hook|Tool execution (?:blocked|denied)"
    r"|.{0,80}\[loopwarden\] (?:Edit denied|Only the person)"
    r"|Denied by preToolUse hook|Qwen Code requires permission to use"
    r"|Permission denied (?:by a PermissionRequest|and could not request|because no interactive)"
    r"|Command blocked by PreToolUse hook|.{0,200}(?:needs|requires) approval\b",
}
# Every phrase above has one of these, and most results have none.
_ENDING_WORDS = (
    *("ommand ", "he user ", "by user", "Cancelled", "Sibling", "Tool execution", "Async", ">running", "RUNNING"),
    *("the command", "still running", "ermission", "reToolUse", OWN_WORDS, " approval", "Background shell"),
)
_ENDING = regex(
    r"^(?:\[ERROR\] |<tool_use_error>)?(?:"
    + "|".join(f"(?P<{name}>{words})" for name, words in _ENDINGS.items())
    + ")",
    re.MULTILINE,
)


def ending_in(text: str, exit_code: int | None, is_error: bool | None) -> Ending | None:
    if exit_code == 0:
        return None
    ending = _ending_named_in(text)
    did_run = exit_code is not None or is_error is False
    if ending == "refused" and did_run:
        return None  # these are the program's own words
    return ending


def _ending_named_in(text: str) -> Ending | None:
    edges = text[:EDGE] + text[EDGE:][-EDGE:]
    if not has_any(edges, _ENDING_WORDS):
        return None
    found = _ENDING.search(text, 0, EDGE) or near_end(_ENDING, text)
    if not found:
        return None
    return next(name for name in _ENDINGS if found[name])
