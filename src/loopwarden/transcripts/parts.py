"""Tell from its path that a file is a part of a run whose transcript lies beside it, on disk or in an object store."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from loopwarden.decoding.packing import unpacked_name
from loopwarden.hosts import readable_hosts
from loopwarden.hosts.spec import PartFiles
from loopwarden.transcripts import atif_files, openhands_sdk

_SAME_KEY = "(?P=key)"
_WILDCARDS = {"**/": "(?:.*/)?", "*": "[^/]*", "{key}": _SAME_KEY}


class Family(NamedTuple):
    """A transcript and its parts have the same one."""

    files: PartFiles
    folder: str  # with its closing slash
    key: str

    @property
    def start_of_transcript(self) -> str:
        """As much of its path as is known."""
        return self.folder + self.files.transcript.partition("*")[0].format(key=self.key)


def _compiled(pattern: str) -> re.Pattern[str]:
    pieces = re.split(r"(\*\*/|\*|\{key\})", pattern)
    translated = "".join(_WILDCARDS.get(piece) or re.escape(piece) for piece in pieces)
    return re.compile("(?P<folder>(?:.*/)?)" + translated.replace(_SAME_KEY, "(?P<key>[^/]+?)", 1))


# A file's format is not known before it is read, so every layout is looked for everywhere.
_LAYOUTS = [
    (files, _compiled(files.transcript), _compiled(files.part))
    for files in (*(host.side_files.parts for host in readable_hosts()), atif_files.PARTS, openhands_sdk.PARTS)
    if files
]


def families_headed_by(path: str) -> list[Family]:
    return _families((files, transcript.fullmatch(unpacked_name(path))) for files, transcript, _ in _LAYOUTS)


def families_joined_by(path: str) -> list[Family]:
    joined = _families((files, part.fullmatch(unpacked_name(path))) for files, _, part in _LAYOUTS)
    return [family for family in joined if family not in families_headed_by(path)]


def _families(matches: Iterable[tuple[PartFiles, re.Match[str] | None]]) -> list[Family]:
    return [Family(files, found["folder"], found.groupdict().get("key", "")) for files, found in matches if found]
