"""Look at the end of a transcript that is still being written."""

import os
from contextlib import suppress
from pathlib import Path

from loopwarden.decoding.fields import Record, embedded_object


def last_lines(transcript: str | None, reach: int) -> list[bytes]:
    """Those in its last `reach` bytes. The first and the last may be cut off."""
    with suppress(OSError, ValueError):
        if transcript and Path(transcript).is_file():
            with Path(transcript).open("rb") as file:
                file.seek(max(file.seek(0, os.SEEK_END) - reach, 0))
                return file.read(reach).split(b"\n")
    return []


def record_in(line: bytes) -> Record:
    return embedded_object(line.decode("utf-8", "replace"))
