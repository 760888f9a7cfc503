"""The files beside a transcript that its reader looks at."""

import os
from collections.abc import Callable
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Protocol

from loopwarden.decoding.packing import unpacked_name
from loopwarden.places import file_state


class Mirror(Protocol):
    """Brings the neighbours of a transcript that is a copy from somewhere else. Raises `UnreadableError`."""

    def bring_file(self, path: Path) -> None: ...

    def bring_folder(self, folder: Path, is_wanted: Callable[[str], bool], *, nested: bool) -> None: ...


class Neighbours:
    def __init__(self, mirror: Mirror | None = None) -> None:
        # Of every file and folder that was looked for, before it was read. What was found holds while these do.
        self.states: dict[str, str] = {}
        self._mirror = mirror

    def has_file(self, path: Path) -> bool:
        if self._mirror:
            self._mirror.bring_file(path)
        self._note(path)
        return os.path.isfile(path)  # noqa: PTH113 - `Path.is_file` can raise

    def files_in(self, folder: Path, pattern: str, *, nested: bool) -> list[Path]:
        """Those whose names fit, packed or not. Of a file that is there in both forms, the plain one."""

        def is_wanted(name: str) -> bool:
            return fnmatchcase(unpacked_name(name), pattern)

        if self._mirror:
            self._mirror.bring_folder(folder, is_wanted, nested=nested)
        self._note(folder)
        found: dict[str, Path] = {}
        for parent, folders, names in os.walk(folder):
            folders[:] = sorted(folders) if nested else []
            for name in folders:
                self._note(Path(parent, name))
            for name in sorted(filter(is_wanted, names)):
                self._note(path := Path(parent, name))
                if path.is_file():
                    found.setdefault(unpacked_name(str(path)), path)
        return list(found.values())

    def _note(self, path: Path) -> None:
        self.states.setdefault(str(path), file_state(path))
