"""One call of Cline's can hold several commands, files or queries, and has an answer for each. It counts as one."""

from typing import NamedTuple

from msgspec.structs import replace

from loopwarden.decoding.fields import Record, embedded_object, items, mapping, mappings, string, text_of
from loopwarden.decoding.tools import command_line, describe, tool_name
from loopwarden.engine.events import ToolCall
from loopwarden.regexes import regex

_EXIT_CODE = regex(r"Command exited with code (-?\d{1,10})")
_HEADINGS = regex(r"\A\[Command exited with code -?\d{1,10}\]\n+|(?m:^\[stderr\]\n)")


class Outcome(NamedTuple):
    text: str
    exit_code: int | None
    is_error: bool


def call_of(block: Record, cwd: str | None) -> ToolCall:
    arguments = mapping(block, "input")
    call = describe(tool_name(block.get("name")), arguments, cwd)
    if call.kind == "shell" and (commands := arguments.get("commands")):
        return replace(call, command="\n".join(map(_line_of, items(commands) or [commands])))
    if files := mappings(arguments.get("files")):
        return replace(call, path=string(files[0].get("path")))
    return call


def result_of(block: Record) -> Outcome:
    """The exit code is that of the last command that failed."""
    content = block.get("content")
    listed = [embedded_object(content)] if isinstance(content, str) else mappings(content)
    answers = [answer for answer in listed if "success" in answer]
    if not answers:
        return Outcome(text_of(content), None, block.get("is_error") is True)
    codes = [int(found[1]) for answer in answers if (found := _EXIT_CODE.fullmatch(text_of(answer.get("error"))))]
    has_failed = any(answer["success"] is False for answer in answers)
    return Outcome("\n".join(map(_text_in, answers)), codes[-1] if codes else None, has_failed)


def _line_of(command: object) -> str:
    if isinstance(command, dict):
        words = items(command.get("args"))
        command = [command.get("command"), *words] if words else command.get("command")
    return command_line(command) or ""


def _text_in(answer: Record) -> str:
    printed, error = _HEADINGS.sub("", text_of(answer.get("result"))), text_of(answer.get("error"))
    if _EXIT_CODE.fullmatch(error):
        return printed
    return "\n".join(filter(None, (printed, error)))
