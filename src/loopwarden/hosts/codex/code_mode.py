"""Codex's code mode, in which the model calls its tools from JavaScript."""

import re

from loopwarden.decoding.fields import Record, string, text_of
from loopwarden.decoding.tools import describe
from loopwarden.engine.events import ToolCall
from loopwarden.files import lenient_json_at
from loopwarden.regexes import regex

TOOL = "exec"

_STRING = r'"(?:[^"\\]|\\.)*+"'
_COMMAND = regex(rf'\bcmd"?\s{{0,4}}:\s{{0,4}}({_STRING})')
_SESSION = regex(r"\bwrite_stdin\((?:[^()]{0,300}?\bsession_id\W{1,6}(\w{1,40}))?")
_KEYS = regex(rf'\bchars"?\s{{0,4}}:\s{{0,4}}({_STRING})')
_PATCH = regex(rf'(?="\*\*\* Begin Patch)({_STRING})')


def wrapped_call(tool: str, arguments: Record, cwd: str | None) -> ToolCall | None:
    script = string(arguments.get("input"))
    if tool == TOOL and script:
        return call_in(script, cwd)
    return None


def call_in(script: str, cwd: str | None) -> ToolCall:
    """The call that a script plainly makes, or else the script as a call of its own."""
    if "apply_patch" in script:
        return describe("apply_patch", {"input": "\n".join(_literals(_PATCH, script)) or script}, cwd)
    if commands := _literals(_COMMAND, script):
        return describe("exec_command", {"cmd": "\n".join(commands)}, cwd)
    if session := _SESSION.search(script):
        keys = "".join(_literals(_KEYS, script))
        return describe("write_stdin", {"session_id": session[1], "chars": keys}, cwd)
    return describe("script", {"code": script}, cwd)


def _literals(pattern: re.Pattern[str], script: str) -> list[str]:
    try:
        decoded = [lenient_json_at(literal, 0) for literal in pattern.findall(script)]
    except ValueError:
        return []
    return [text_of(value) for value, _ in decoded]
