"""Take here-documents out of a command line."""

from typing import NamedTuple

from loopwarden.regexes import regex

_OPENING = regex(r"(?<!<)<<-?[ \t]{0,8}(['\"]?)\\?([A-Za-z_][\w.-]{0,60})\1")


class Heredoc(NamedTuple):
    body: str
    offset: int  # where its `<<` stood, in bytes of the line that is left
    is_quoted: bool  # its marker is, so the shell leaves the body as it is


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
            heredocs.append(Heredoc("\n".join(body), size, is_quoted=bool(opening[1]) or "\\" in opening[0]))
        kept.append(line[position:] + "\n")
        size += len(kept[-1].encode("utf-8", "replace"))
    return "".join(kept).removesuffix("\n"), heredocs


def without_heredocs(command: str) -> tuple[str, tuple[str, ...]]:
    """The command line, and the bodies that were taken out of it."""
    line, heredocs = split_heredocs(command)
    return line, tuple(heredoc.body for heredoc in heredocs)


def unquoted_bodies(command: str) -> list[str]:
    return [heredoc.body for heredoc in split_heredocs(command)[1] if not heredoc.is_quoted]


def with_heredocs_elided(command: str) -> str:
    """The command line with a mark where each here-document stood."""
    line, heredocs = split_heredocs(command)
    text = line.encode("utf-8", "replace")
    for heredoc in reversed(heredocs):
        text = text[: heredoc.offset] + "<<…".encode() + text[heredoc.offset :]
    return text.decode("utf-8", "replace")
