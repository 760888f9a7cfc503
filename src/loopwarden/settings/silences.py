"""The failures that the person has silenced, each in one project. They are kept outside every checkout."""

from functools import lru_cache
from pathlib import Path

import msgspec
from msgspec.structs import replace

from loopwarden.engine.rules import Rules
from loopwarden.files import replace_file, text_in
from loopwarden.places import file_state, real_project

_FILE = "silences.json"


class Silence(msgspec.Struct, frozen=True):
    id: str
    project: str  # its root
    keys: tuple[str, ...]
    failure: str  # as it was shown
    command: str
    time: float


class SilencesError(Exception):
    """The message names the file, and what is wrong with it."""


def silences_in(state_folder: Path) -> tuple[Silence, ...]:
    path = state_folder / _FILE
    return _read(path, file_state(path))


def keys_by_project(state_folder: Path) -> dict[str, tuple[str, ...]]:
    keys: dict[str, tuple[str, ...]] = {}
    for silence in silences_in(state_folder):
        keys[silence.project] = (*keys.get(silence.project, ()), *silence.keys)
    return keys


def rules_in(project: str | None, rules: Rules) -> Rules:
    """The rules for a recorded run. One that names no project is taken to be of the project that we are in."""
    if not project or not rules.silenced_by_project:
        return rules
    return replace(rules, silenced=rules.silenced_by_project.get(real_project(Path(project)), ()))


def add_silence(state_folder: Path, silence: Silence) -> None:
    _change(state_folder, silence.id, silence)


def remove_silence(state_folder: Path, id: str) -> None:
    _change(state_folder, id, None)


def _change(state_folder: Path, id: str, silence: Silence | None) -> None:
    from loopwarden.locks import locked  # `scan` reads the file on systems that have no such locks

    state_folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    with locked(state_folder / "silences.lock"):
        others = [known for known in silences_in(state_folder) if known.id != id]
        kept = [*others, silence] if silence else others
        replace_file(state_folder / _FILE, msgspec.json.format(msgspec.json.encode(kept)))


@lru_cache(maxsize=4)
def _read(path: Path, state: str) -> tuple[Silence, ...]:
    try:
        return msgspec.json.decode(text_in(path).strip() or "[]", type=tuple[Silence, ...])
    except OSError as error:
        raise SilencesError(f"{path}: {error.strerror}") from error
    except msgspec.DecodeError as error:
        raise SilencesError(f"{path}: {error}; repair the file or delete it") from error
