"""Agents that type into a terminal get one screen back for several commands. Share it out among them."""

import re
from typing import NamedTuple

from loopwarden.regexes import regex

_HEADER = regex(r"(?s:.{0,2000}?)(?:New Terminal Output|Current Terminal Screen):\n+")
_PROMPT = regex(r"^(?:\(\S{1,40}\) )?[\w.-]{1,40}@[\w.-]{1,64}:\S{1,300}[#$](?: |$)", re.MULTILINE)
_ECHO_LENGTH = 40  # a longer command may be wrapped


class Share(NamedTuple):
    output: str
    finished: bool  # the prompt came back after it


def share_out(screen: str, commands: list[str | None]) -> list[Share]:
    """The share of each command."""
    if header := _HEADER.match(screen):
        screen = screen[header.end() :]
    parts = _PROMPT.split(screen)
    at_prompt = len(parts) > 1 and not parts[-1].strip()
    shares: list[Share] = []
    end = len(parts)
    for command in reversed(commands):  # from the end, since a whole screen also shows older runs of a command
        typed = (command or "").strip()
        first = _part_that_echoes(typed, parts[:end])
        if first is None:
            # What stands above the first prompt belongs to the first command.
            output = parts[0].strip() if command is commands[0] else ""
            shares.append(Share(output, finished=at_prompt or command is None))
            continue
        last = _last_part(parts, first, end, typed)
        output = "\n".join(map(_after_echo, parts[first : last + 1])).strip()
        shares.append(Share(output, finished=last < len(parts) - 1))
        end = first
    return shares[::-1]


def _part_that_echoes(typed: str, parts: list[str]) -> int | None:
    """The index of the last part that starts with these keys."""
    echo = typed.partition("\n")[0][:_ECHO_LENGTH]
    if not echo:
        return None
    return next((index for index in reversed(range(len(parts))) if parts[index].lstrip().startswith(echo)), None)


def _last_part(parts: list[str], first: int, end: int, typed: str) -> int:
    """Keys with several lines bring several prompts."""
    for index in range(first + 1, end):
        echo = parts[index].partition("\n")[0].strip()[:_ECHO_LENGTH]
        if not echo or echo not in typed:
            return index - 1
    return end - 1


def _after_echo(part: str) -> str:
    lines = part.lstrip().split("\n")[1:]
    return "\n".join(line for line in lines if not _is_continuation_prompt(line))


def _is_continuation_prompt(line: str) -> bool:
    return line == ">" or line.startswith("> ")
