"""What kind of thing a printed line says, which decides whether its coming back means anything."""

from typing import Literal

from loopwarden.engine.failures.families import CRASH, EXCEPTION, HEADING, PASSED, TROUBLE
from loopwarden.engine.observing import phrases
from loopwarden.regexes import regex

# An action is what an agent might say: `Reading src/a.go`, `Running the tests`, `Let me try again`.
# A stage names no target, and suits any item of a job: `Creating test database`.
Kind = Literal["error", "action", "stage", "remark", "furniture"]

FILE = r"[\w.@~+-]*/[\w./@~+-]*\w|[\w+-]+(?:\.[\w+-]+)*\.[A-Za-z]\w{0,7}\b"
FIRST_PERSON = r"(?:I|I'll|I'm|[Ll]et me|[Ll]et's) "

_LEAD = regex(r"(?:[\[(]?∅+[\])]?|\[[\w .:-]{1,24}\]|INFO\b|[●⏺⎿•→*>|│:-]|\s){0,20}")
_FURNITURE = regex(
    r"[$#%❯›✻✶✳✢✽·◐◓◑◒\u2800-\u28ff/\\+@]|\d|\S+@\S+[:$#]|\w+ \d+ (?:file|line|shell)"
    r"|(?:E|at|File|test|from|import|return|raise|assert|else|pass) "
    r"|(?i:warn|note\b|hint\b|help\b|debug|deprecat|traceback|during handling|the above|error: exit code|in file incl"
    r"|thinking|loading|waiting|working|processing\W*$|please wait|still |downloading|building|compiling|linking"
    r"|installing|collecting|using cache|reading (?:package|state)|running \d|goroutine"
    r"|make\S*: (?:enter|leav|nothing))"
    r"|.{0,300}(?:(?i:warning[:\[]|ctrl[+-]|esc to|for shortcuts)|\d%|\.\.\. ?(?:ok|done|yes|no)$)"
)
_CODE = regex(r"[{}(\[;,:]$| [-+:!=]?= |=>|^[\w.]+\(.*\)$|^[\"'<]")
_LOOKING_CALL = regex(r"(?:Read|Search|Grep|Glob|Fetch)\(")
_DOING = regex(r"(?:[A-Za-z]+: )?[A-Za-z]{2,20}ing\b")
_AGENTS_DOING = regex(
    rf"(?:[A-Za-z]+: )?(?:{FIRST_PERSON}|(?i:(?:retry|try|read|edit|search|runn?|call|execut)(?:ing)?)\b)"
)
_WORD = regex(r"[^\W\d]{2,}")
_TARGET = regex(rf"(?<![\w.+-])(?:{FILE})|[`\"]| '|\w: \S")


def without_lead(line: str) -> str:
    """The line without the time, level or bullet in front of it."""
    found = _LEAD.match(line)
    return line[found.end() :] if found else line


def kind_of(line: str) -> Kind:
    text = without_lead(line).removeprefix("E   ")
    if _is_furniture(text):
        return "furniture"
    if any(pattern.match(text) for pattern in (EXCEPTION, CRASH, TROUBLE, HEADING)):
        return "error"
    if _CODE.search(text) and not _LOOKING_CALL.match(text):
        return "furniture"
    if phrases.sounds_wrong(line) and not phrases.sounds_right(text):
        return "error"
    if _LOOKING_CALL.match(text) or _AGENTS_DOING.match(text):
        return "action"
    if _DOING.match(text):
        return "action" if _TARGET.search(text) else "stage"
    if phrases.sounds_right(text) or "(" in text:
        return "furniture"
    return "remark"


def _is_furniture(text: str) -> bool:
    if _FURNITURE.match(text) or PASSED.match(text):
        return True
    if EXCEPTION.match(text) and ": " in text:  # values can take the place of words: `AssertionError: 4 != 3`
        return False
    return len(_WORD.findall(text)) < 2
