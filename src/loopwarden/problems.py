"""What went wrong in a hook, kept for `doctor`, since a hook must not complain to the agent."""

import os
import time
from contextlib import suppress
from pathlib import Path

_FILE = "problems.log"
_MAX_BYTES = 64_000


def record(folder: Path, problem: str) -> None:
    from loopwarden.redact import excerpt  # slow to import, and most hooks have no problem

    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        with os.fdopen(os.open(folder / _FILE, os.O_CREAT | os.O_WRONLY | os.O_APPEND, 0o600), "ab") as log:
            log.write(f"{time.time():.0f} {excerpt(problem, 400)}\n".encode())
            full = log.tell() > _MAX_BYTES
        if full:
            (folder / _FILE).replace(folder / f"{_FILE}.1")


def since(folder: Path, moment: float) -> list[tuple[float, str]]:
    found = []
    for name in (f"{_FILE}.1", _FILE):
        with suppress(OSError):
            for line in (folder / name).read_text("utf-8", "replace").splitlines():
                when, _, problem = line.partition(" ")
                if when.isdecimal() and int(when) >= moment:
                    found.append((float(when), problem))
    return found


def why_unwritable(folder: Path) -> str | None:
    """Where nothing can be written, no problem is on record either."""
    import tempfile  # slow to import, and hooks never need it

    try:
        with tempfile.TemporaryFile(dir=next(part for part in (folder, *folder.parents) if part.exists())) as file:
            file.write(bytes(2**16))
            file.flush()
    except OSError as error:
        return error.strerror
    return None
