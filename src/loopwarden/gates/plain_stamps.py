"""A command line that is one `loopwarden stage NAME` or `loopwarden handoff WORDS`, and can do nothing else.

Such a line is approved for the host, so it is matched by a small grammar and not by the lenient parser: whatever a
shell could expand, redirect or run makes it an ordinary command.
"""

import re
from typing import NamedTuple, get_args

from loopwarden.engine.events import OWN_WORDS, NeutralCall, ToolCall
from loopwarden.engine.observing.parsed import ParsedCall
from loopwarden.gates import stamps
from loopwarden.redact import excerpt
from loopwarden.regexes import regex

_MAX_LENGTH = 10_000  # characters

_BARE = r"""[\w.,:/@%+-]|(?<=\w)[=!]|\\['"]"""
_SINGLE_QUOTED = r"'[^'\\\0]*+'"  # in fish, a backslash there can hide the closing quote
_DOUBLE_QUOTED = r'"(?:[^"$`\\\0]|\\[^\n\0])*+"'
_PIECE = regex(f"{_BARE}|{_SINGLE_QUOTED}|{_DOUBLE_QUOTED}")
_LINE = regex(rf"[ \t\n]*loopwarden +(stage|handoff)((?: +(?:{_PIECE.pattern})++)++)[ \t\n]*")
_ESCAPE = regex(r"""\\(["'$`\\])""")


class Said(NamedTuple):
    """A stage or a handoff, as an agent's command has it."""

    kind: stamps.Kind
    text: str

    @property
    def receipt(self) -> str:
        """This is for an agent whose command may not run."""
        counts = "It counts even if the command is refused or fails, so do not repeat it."
        if self.kind == "stage":
            return f"{OWN_WORDS} Noted the stage: {self.text}. {counts}"
        return f"{OWN_WORDS} Noted the handoff. {counts} End the turn, and tell the person what you need."


def said_by(words: tuple[str, ...]) -> Said | None:
    """`words` are those after `loopwarden`."""
    match words:
        case ["stage", stage, *_] if stage in get_args(stamps.Stage):
            return Said("stage", stage)
        case ["handoff", first_word, *_] if not first_word.startswith("-"):
            if reason := excerpt(" ".join(words[1:]), stamps.MAX_TEXT):
                return Said("handoff", reason)
    return None


def plain_stamp(call: NeutralCall) -> Said | None:
    line = call.command or ""
    if call.kind != "shell" or call.tool_is_external or len(line) > _MAX_LENGTH:
        return None
    found = _LINE.fullmatch(line)
    if found is None:
        return None
    verb, rest = found.groups()
    return said_by((verb, _PIECE.sub(_unquoted, rest).strip()))


def approvable(as_sent: ToolCall | None, parsed: ParsedCall | None) -> Said | None:
    """A call's command has lost any `./bash -c` around it, and that can be any program."""
    if as_sent is None or parsed is None or as_sent.input.get("command") != parsed.call.command:
        return None
    return plain_stamp(parsed.call)


def _unquoted(piece: re.Match[str]) -> str:
    text = piece[0]
    if text.startswith(("'", '"')):
        text = text[1:-1]
    return _ESCAPE.sub(r"\1", text)
