"""Notice which files beneath some locations have changed, and keep track of one that is renamed."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from stat import S_ISREG

from loopwarden.decoding.format import DATABASE_ENDING, LOG_ENDING, log_of
from loopwarden.following.growing_file import GrowingFile
from loopwarden.places import file_state
from loopwarden.transcripts.discovery import OTHER_ENDINGS, files_beneath

_NOT_FOLLOWED = (*OTHER_ENDINGS, LOG_ENDING, "-shm")

_Listing = dict[Path, os.stat_result]


class ChangingFiles:
    def __init__(self, locations: Callable[[], list[str]], since: float) -> None:
        self.old: set[Path] = set()  # those that were there before `since`
        self._locations = locations
        self._since = since
        self._files: dict[Path, GrowingFile] = {}
        self._states: dict[Path, str] = {}
        self._inodes: dict[int, Path] = {}
        for path, status in self._listing().items():
            if status.st_mtime < since or path.suffix == DATABASE_ENDING:
                self.old.add(path)
                self._files[path] = GrowingFile(path, status.st_size, since)
                self._states[path] = transcript_state(path)
                self._inodes[status.st_ino] = path

    def changed(self) -> list[GrowingFile]:
        """The files that are new, or have changed since the last look."""
        listing = self._listing()
        self._follow_renames(listing)
        earlier_states, self._states = self._states, {path: transcript_state(path) for path in listing}
        changed = []
        for path, state in self._states.items():
            if path not in self._files:
                self._files[path] = GrowingFile(path, 0, self._since)
            elif state == earlier_states.get(path):
                continue
            changed.append(self._files[path])
        return changed

    def _listing(self) -> _Listing:
        listing = {}
        for name in files_beneath(self._locations()):
            with suppress(OSError):
                status = Path(name).stat()
                if S_ISREG(status.st_mode) and not name.endswith(_NOT_FOLLOWED):
                    listing[Path(name)] = status
        return listing

    def _follow_renames(self, listing: _Listing) -> None:
        for path, status in listing.items():
            former = self._inodes.get(status.st_ino)
            if former is None or path in self._files:
                continue
            is_still_there = former in listing and listing[former].st_ino == status.st_ino
            if former in self._files and not is_still_there:
                self._files[path] = self._files.pop(former)
                self._files[path].path = path
        self._inodes = {status.st_ino: path for path, status in listing.items()}


def transcript_state(path: Path) -> str:
    if path.suffix == DATABASE_ENDING:
        return file_state(path) + file_state(log_of(path))
    return file_state(path)
