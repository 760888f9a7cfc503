"""The files that loopwarden keeps for a person. They are known by name, since their folder may hold others too."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from loopwarden.files import content_of
from loopwarden.gates import stamps
from loopwarden.installing.plans import RECEIPTS
from loopwarden.places import home_folder, places
from loopwarden.settings import file_layer

_DIGEST = "[0-9a-f]{16}"
_DATABASE = r"\.sqlite(\.damaged-[\w.-]+)?(-wal|-shm|-journal)?"
# What each is called, and by folder within the state folder, the names of its files.
_STATE = {
    "the journal of live runs": {"": f"journal{_DATABASE}"},
    "approved checks": {"trust": rf"{_DIGEST}\.json"},
    "task scopes": {"scopes": rf"{_DIGEST}\.json"},
    "silenced failures": {"": r"silences\.json"},
    "the dashboard's token": {"": "dashboard-token"},
    "logs, locks and notes": {
        "": r"problems\.log(\.1)?|warden\.sock|(start|silences)\.lock|no-resident|\..+\.loopwarden-\w+",
        "locks": _DIGEST,
        "open-turns": _DIGEST,
        "left-red": _DIGEST,
        "missed": r"\d+-\d+\.json",
        "exports": r"(otel|notify)-\d+\.lock|notify-rate\.json",
        "ignored-agents": ".+",
    },
}
_STAMPS = rf"(stage|handoff)-{_DIGEST}\.json"


class Stored(NamedTuple):
    what: str
    folder: Path
    files: list[Path]


def stored_files(environment: Mapping[str, str], projects: Iterable[Path]) -> list[Stored]:
    """All but the receipts, which go with their installations."""
    own = places(environment)
    found = [Stored("your settings", own.config, settings_files(environment))]
    for what, folders in _STATE.items():
        files = [file for folder, names in folders.items() for file in _files_in(own.state / folder, names)]
        found.append(Stored(what, own.state, files))
    found.append(Stored("the cache of scans", own.cache, _files_in(own.cache, f"scan{_DATABASE}")))
    for project in projects:
        folder = project / stamps.FOLDER
        found.append(Stored("stages and handoffs", folder, _stamp_files(folder)))
    return [stored for stored in found if stored.files]


def remove(folder: Path, environment: Mapping[str, str], projects: Iterable[Path]) -> None:
    """Remove what is stored in this folder by now. A link goes, and not what it leads to."""
    files = [file for stored in stored_files(environment, projects) if stored.folder == folder for file in stored.files]
    for file in files:
        file.unlink(missing_ok=True)
    _remove_if_empty({file.parent for file in files}, environment)


def remove_empty_folders(environment: Mapping[str, str]) -> None:
    """Among other people's files, even an empty folder with a name like ours may be theirs."""
    own = places(environment)
    inner = {own.cache, own.state / RECEIPTS, *(own.state / name for names in _STATE.values() for name in names)}
    with suppress(OSError):
        if inner.issuperset(own.state.iterdir()):
            _remove_if_empty(inner, environment)
    if not environment.get("LOOPWARDEN_HOME"):
        _remove_if_empty(set(own), environment)


def _remove_if_empty(folders: set[Path], environment: Mapping[str, str]) -> None:
    for folder in sorted(folders - {home_folder(environment), Path.cwd()}, reverse=True):
        with suppress(OSError):
            folder.rmdir()


def settings_files(environment: Mapping[str, str]) -> list[Path]:
    """In a folder that the person chose, a file of that name may be another program's."""
    file = places(environment).settings_file
    if not file.is_file():
        return []
    layer = file_layer(file)
    reads_as_ours = bool(layer.values) and not layer.mistakes
    return [file] if reads_as_ours or not environment.get("LOOPWARDEN_HOME") else []


def _stamp_files(folder: Path) -> list[Path]:
    if folder.is_symlink():  # it came with the repository, and could lead anywhere
        return []
    ignores_all = [file for file in _files_in(folder, r"\.gitignore") if content_of(file) == b"*\n"]
    return [*_files_in(folder, _STAMPS), *ignores_all]


def _files_in(folder: Path, names: str) -> list[Path]:
    with suppress(OSError):
        return sorted(path for path in folder.iterdir() if re.fullmatch(names, path.name) and not path.is_dir())
    return []
