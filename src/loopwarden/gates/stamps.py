"""Stages and handoffs. They are files in the workspace, since a sandboxed agent can write nowhere else."""

import os
import time
from contextlib import suppress
from pathlib import Path
from typing import Literal

import msgspec

from loopwarden.digests import digest
from loopwarden.files import replace_file
from loopwarden.redact import excerpt
from loopwarden.units import DAY

FOLDER = ".loopwarden"
MAX_TEXT = 300  # characters

Stage = Literal["plan", "explore", "implement", "verify", "review", "done"]
Kind = Literal["stage", "handoff"]

_MAX_BYTES = 4096
_KEPT = DAY


class Stamp(msgspec.Struct, frozen=True):
    text: str  # the stage, or the reason for a handoff
    time: float
    run: str | None = None
    thread: str | None = None

    def is_by(self, run: str, thread: str | None) -> bool:
        """A missing id matches nobody."""
        if self.thread and thread:
            return self.thread == thread
        return self.run == run


def put(root: Path, kind: Kind, text: str, run: str | None, thread: str | None) -> None:
    folder = root / FOLDER
    stamp = Stamp(excerpt(text, MAX_TEXT), time.time(), run, thread)
    files = {
        ".gitignore": b"*\n",
        f"{kind}-{digest(repr((stamp.run, stamp.thread)))}.json": msgspec.json.encode(stamp),
    }
    if any(path.is_symlink() for path in (folder, *(folder / name for name in files))):
        raise OSError(f"{folder} holds a link where loopwarden keeps its own files")
    for name, data in files.items():
        replace_file(folder / name, data)
    for old in (*folder.glob("stage-*.json"), *folder.glob("handoff-*.json")):
        with suppress(OSError):
            if old.lstat().st_mtime < stamp.time - _KEPT:
                old.unlink()


def stamps(root: Path, kind: Kind) -> list[Stamp]:
    """Return the stamps, the latest first. Anyone can write these files, so what is not sound is passed over."""
    found = []
    with suppress(OSError), os.scandir(root / FOLDER) as files:
        for file in files:
            if file.name.startswith(kind) and (stamp := _stamp_in(file)):
                found.append(stamp)
    return sorted(found, key=lambda stamp: -stamp.time)


def _stamp_in(file: os.DirEntry[str]) -> Stamp | None:
    with suppress(OSError, msgspec.DecodeError, UnicodeError):
        if file.is_file() and file.stat().st_size < _MAX_BYTES:
            stamp = msgspec.json.decode(Path(file).read_bytes(), type=Stamp)
            return msgspec.structs.replace(stamp, text=excerpt(stamp.text, MAX_TEXT))
    return None
