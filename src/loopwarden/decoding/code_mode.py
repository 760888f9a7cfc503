"""Codex's code mode, in which the model calls its tools from JavaScript."""

import ast
import json
import re
import warnings

from loopwarden.decoding.fields import text_of
from loopwarden.decoding.tools import describe
from loopwarden.engine.events import ToolCall

_STRING = r'"(?:[^"\\]|\\.)*+"'
_COMMAND = re.compile(rf'\bcmd"?\s{{0,4}}:\s{{0,4}}({_STRING})')
_PATCH = re.compile(rf'(?="\*\*\* Begin Patch)({_STRING})')
_MAX_REPR = 2_000_000


def call_in(script: str, cwd: str | None) -> ToolCall:
    """The call that a script plainly makes, or else the script as a call of its own."""
    if "apply_patch" in script:
        return describe("apply_patch", {"input": "\n".join(_literals(_PATCH, script)) or script}, cwd)
    if commands := _literals(_COMMAND, script):
        return describe("exec_command", {"cmd": "\n".join(commands)}, cwd)
    return describe("script", {"code": script}, cwd)


def flattened(text: str) -> str:
    """Harbor's converter writes a script's list of text blocks as Python would print it."""
    if not text.startswith("[{'type': ") or len(text) > _MAX_REPR:
        return text
    try:
        with warnings.catch_warnings(action="ignore"):
            return text_of(ast.literal_eval(text))
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return text


def _literals(pattern: re.Pattern[str], script: str) -> list[str]:
    try:
        return [json.loads(literal, strict=False) for literal in pattern.findall(script)]
    except ValueError:
        return []
