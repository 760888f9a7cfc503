"""Where loopwarden keeps its own files: in the XDG folders on every system, or all in `LOOPWARDEN_HOME`."""

import os
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from loopwarden.digests import digest

PACKAGE = Path(__file__).parent
ASSETS = PACKAGE / "assets"
DEMO = ASSETS / "demo.jsonl"
PROJECT_FILE = ".loopwarden.toml"

_XDG_DEFAULTS = {"XDG_CONFIG_HOME": ".config", "XDG_STATE_HOME": ".local/state", "XDG_CACHE_HOME": ".cache"}


class Places(NamedTuple):
    config: Path
    state: Path
    cache: Path

    @property
    def settings_file(self) -> Path:
        return self.config / "config.toml"


def places(environment: Mapping[str, str]) -> Places:
    """The hook client works out `state` for itself, and the two must agree."""
    home, own = environment.get("HOME") or str(Path.home()), environment.get("LOOPWARDEN_HOME")
    if own and not own.startswith(("/", "~/")):
        own = str(Path(own).absolute())
    return _places(home, own, *map(environment.get, _XDG_DEFAULTS))


@lru_cache(maxsize=16)  # a hook asks several times, and paths are slow to build
def _places(home: str, own: str | None, *xdg_folders: str | None) -> Places:
    if own:
        folder = Path(home, own.removeprefix("~/"))
        return Places(folder, folder, folder / "cache")
    chosen = (
        folder or Path(home, default) for folder, default in zip(xdg_folders, _XDG_DEFAULTS.values(), strict=True)
    )
    return Places(*(Path(folder, "loopwarden") for folder in chosen))


def home_folder(environment: Mapping[str, str]) -> Path:
    return Path(environment.get("HOME") or Path.home())


def repository_root(folder: Path) -> Path | None:
    """In plain strings, since a hook asks several times and `Path` objects would be a tenth of its work."""
    name = str(folder)
    while not os.path.lexists(os.path.join(name, ".git")):  # noqa: PTH118
        parent = os.path.dirname(name)  # noqa: PTH120
        if parent == name:
            return None
        name = parent
    return Path(name)


def project_of(folder: Path) -> Path:
    """The root of the folder's repository. Outside any, the folder is a project of its own."""
    return repository_root(folder) or folder


def real_project(folder: Path) -> str:
    """One name for the folder's project, by whatever link it is reached."""
    return os.path.realpath(project_of(folder))


def project_file(folder: Path) -> Path:
    return project_of(folder) / PROJECT_FILE


def file_state(path: Path) -> str:
    """Changes whenever the file does."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return "absent"
    return f"{path.name} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"


def code_version() -> str:
    """Changes whenever loopwarden's own code does, released or not."""
    return digest(*map(file_state, sorted(PACKAGE.rglob("*.py"))))
