"""What went wrong in a hook, kept for `doctor`, since a hook must not complain to the agent."""

import os
import time
from contextlib import suppress
from pathlib import Path

NOTICE_FORM = "LOOPWARDEN_NOTICE_FORM"  # a host's reply for the person, with %s for the message as JSON

_FILE = "problems.log"
_OLDER_FILE = f"{_FILE}.1"
_MAX_BYTES = 64_000
_MAX_LENGTH = 400  # characters of one problem
_TRIAL_BYTES = 2**16


def record(folder: Path, problem: str) -> None:
    from loopwarden.redact import excerpt  # slow to import, and most hooks have no problem

    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        with os.fdopen(os.open(folder / _FILE, os.O_CREAT | os.O_WRONLY | os.O_APPEND, 0o600), "ab") as log:
            log.write(f"{time.time():.0f} {excerpt(problem, _MAX_LENGTH)}\n".encode())
            is_full = log.tell() > _MAX_BYTES
        if is_full:
            (folder / _FILE).replace(folder / _OLDER_FILE)


def since(folder: Path, earliest: float) -> list[tuple[float, str]]:
    found = []
    for name in (_OLDER_FILE, _FILE):
        with suppress(OSError):
            for line in (folder / name).read_text("utf-8", "replace").splitlines():
                when, _, problem = line.partition(" ")
                if when.isdecimal() and int(when) >= earliest:
                    found.append((float(when), problem))
    return found


def why_unwritable(folder: Path) -> str | None:
    """Where nothing can be written, no problem is on record either."""
    import tempfile  # slow to import, and hooks never need it

    try:
        nearest = next(part for part in (folder, *folder.parents) if part.exists())
        with tempfile.TemporaryFile(dir=nearest) as file:
            file.write(bytes(_TRIAL_BYTES))
            file.flush()
    except OSError as error:
        return error.strerror
    return None
