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

FOLDER = ".loopwarden"

Stage = Literal["plan", "explore", "implement", "verify", "review", "done"]
Shelf = Literal["stage", "handoff"]

_MAX_BYTES = 4096
_KEPT = 86_400  # seconds


class Stamp(msgspec.Struct, frozen=True):
    text: str  # the stage, or the reason for a handoff
    time: float
    run: str | None = None
    thread: str | None = None

    def is_by(self, run: str, thread: str | None) -> bool:
        """A missing id matches nobody."""
        return self.thread == thread if self.thread and thread else self.run == run


def put(root: Path, shelf: Shelf, text: str, run: str | None, thread: str | None) -> None:
    folder = root / FOLDER
    stamp = Stamp(excerpt(text, 300), time.time(), run, thread)
    files = {
        ".gitignore": b"*\n",
        f"{shelf}-{digest(repr((stamp.run, stamp.thread)))}.json": msgspec.json.encode(stamp),
    }
    if any(path.is_symlink() for path in (folder, *(folder / name for name in files))):
        raise OSError(f"{folder} holds a link where loopwarden keeps its own files")
    for name, data in files.items():
        replace_file(folder / name, data)
    for old in (*folder.glob("stage-*.json"), *folder.glob("handoff-*.json")):
        with suppress(OSError):
            if old.lstat().st_mtime < stamp.time - _KEPT:
                old.unlink()


def stamps(root: Path, shelf: Shelf) -> list[Stamp]:
    """The latest first. Anyone can write these files, so what is not sound is passed over."""
    found = []
    with suppress(OSError), os.scandir(root / FOLDER) as files:
        for file in files:
            with suppress(OSError, msgspec.DecodeError, UnicodeError):
                if file.name.startswith(shelf) and file.is_file() and file.stat().st_size < _MAX_BYTES:
                    stamp = msgspec.json.decode(Path(file).read_bytes(), type=Stamp)
                    found.append(msgspec.structs.replace(stamp, text=excerpt(stamp.text, 300)))
    return sorted(found, key=lambda stamp: -stamp.time)
