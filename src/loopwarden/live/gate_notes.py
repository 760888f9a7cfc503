"""What the gates keep beside the journal, for the times when that cannot be reached or has been lost.

A hook that has failed uses this, so it imports nothing but a little of the standard library.
"""

import json
import os
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from loopwarden.digests import digest
from loopwarden.places import places, project_file

JOB_VARIABLE = "LOOPWARDEN_JOB"  # set by `run --guard`

_MISSED = "missed"
_OPEN_TURNS = "open-turns"
_MAX_SETTINGS = 2**20  # bytes


class MissedHook(NamedTuple):
    """A hook that failed where a gate may have depended on it."""

    host: str
    run: str
    folder: str
    time: float
    cause: str
    may_be_call: bool
    may_be_turn_end: bool


def leave(state_folder: Path, missed: MissedHook) -> bool:
    """Store the note, and say whether it could be."""
    try:
        _write(state_folder / _MISSED / f"{time.time_ns()}-{os.getpid()}.json", missed._asdict())
    except OSError:
        return False
    return True


def missed_hooks(state_folder: Path) -> Iterator[MissedHook]:
    """Yield the notes, the oldest first. Each is removed once the next is asked for."""
    folder = state_folder / _MISSED
    if not folder.exists():  # which is quicker to learn than that it is empty
        return
    for file in sorted(folder.glob("*.json")):
        try:
            yield MissedHook(**json.loads(file.read_bytes()))
        except (OSError, ValueError, TypeError):
            continue  # another process has taken it, or it is still being written
        with suppress(OSError):
            file.unlink()


def set_open_roots(state_folder: Path, run: str, roots: list[str]) -> None:
    """Name the repositories in which the run has work that no gate has looked at yet."""
    with suppress(OSError):
        if roots:
            _write(_open_turn_file(state_folder, run), roots)
        else:
            _open_turn_file(state_folder, run).unlink()


def open_roots(state_folder: Path, run: str) -> list[str]:
    with suppress(OSError, ValueError, TypeError):
        return list(map(str, json.loads(_open_turn_file(state_folder, run).read_bytes())))
    return []


def forget_before(state_folder: Path, earliest: float) -> None:
    for file in (*(state_folder / _OPEN_TURNS).glob("*"), *(state_folder / _MISSED).glob("*")):
        with suppress(OSError):
            if file.stat().st_mtime < earliest:
                file.unlink()


def may_be_gated(run: str, folder: Path, environment: Mapping[str, str]) -> bool:
    """Guess quickly, and err towards yes, for a hook that cannot afford to load the settings."""
    own = places(environment)
    has_task_scopes = any((own.state / "scopes").glob("*"))
    if has_task_scopes or JOB_VARIABLE in environment or open_roots(own.state, run):
        return True
    return any(map(_names_a_gate, (project_file(folder), own.settings_file)))


def _names_a_gate(settings_file: Path) -> bool:
    with suppress(OSError, ValueError):
        if settings_file.is_file():
            with settings_file.open("rb") as file:
                letters = file.read(_MAX_SETTINGS).replace(b"\0", b"")  # as UTF-16 has them
            return any(table in letters for table in (b"check", b"scope", b"budget"))
    return False


def _open_turn_file(state_folder: Path, run: str) -> Path:
    return state_folder / _OPEN_TURNS / digest(run)


def _write(file: Path, value: object) -> None:
    for folder in (file.parent.parent, file.parent):
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    with os.fdopen(os.open(file, os.O_CREAT | os.O_WRONLY | os.O_TRUNC, 0o600), "w") as stream:
        json.dump(value, stream)
