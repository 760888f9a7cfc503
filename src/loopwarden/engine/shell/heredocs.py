"""Take here-documents out of a command line."""

import re
from typing import NamedTuple

_OPENING = re.compile(r"(?<!<)<<-?[ \t]{0,8}(['\"]?)\\?([A-Za-z_][\w.-]{0,60})\1")


class Heredoc(NamedTuple):
    body: str
    offset: int  # where its `<<` stood, in bytes of the line that is left


def split_heredocs(command: str) -> tuple[str, list[Heredoc]]:
    if "<<" not in command:
        return command, []
    kept: list[str] = []
    size = 0
    heredocs: list[Heredoc] = []
    lines = iter(command.split("\n"))
    for line in lines:
        position = 0
        for opening in _OPENING.finditer(line):
            kept.append(line[position : opening.start()])
            size += len(kept[-1].encode("utf-8", "replace"))
            position = opening.end()
            body: list[str] = []
            for inner in lines:
                if inner.strip() == opening[2]:
                    break
                body.append(inner)
            heredocs.append(Heredoc("\n".join(body), size))
        kept.append(line[position:] + "\n")
        size += len(kept[-1].encode("utf-8", "replace"))
    return "".join(kept).removesuffix("\n"), heredocs


def without_heredocs(command: str) -> tuple[str, tuple[str, ...]]:
    """The command line, and the bodies that were taken out of it."""
    line, heredocs = split_heredocs(command)
    return line, tuple(heredoc.body for heredoc in heredocs)
