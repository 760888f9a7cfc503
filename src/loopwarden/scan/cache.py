"""Findings of earlier scans. An entry holds while the file, its parts, the settings and our code are unchanged."""

import os
import sqlite3
from contextlib import suppress
from pathlib import Path
from stat import S_ISREG

import msgspec

from loopwarden.digests import digest
from loopwarden.engine.rules import Rules
from loopwarden.places import code_version, file_state
from loopwarden.scan.results import Findings
from loopwarden.transcripts.discovery import Candidate


class Cache:
    """Trouble with the cache is never the scan's trouble: a damaged one is rebuilt, a closed one is done without."""

    def __init__(self, folder: Path, rules: Rules) -> None:
        self._file = folder / "scan.sqlite"
        self._version = digest(repr(rules), code_version())
        self._fresh: list[tuple[bytes, str, bytes]] = []
        self._database = self._open() or self._rebuild()

    def key(self, candidate: Candidate) -> str | None:
        """Take the key before the file is read, so that a write meanwhile makes the entry stale. A pipe has none."""
        path = Path(candidate.path)
        try:
            if not S_ISREG(path.stat().st_mode):
                return None
            return digest(self._version, repr((candidate.path, candidate.parts)), file_state(path))
        except (OSError, ValueError):
            return None

    def get(self, candidate: Candidate, key: str) -> Findings | None:
        if self._database is None:
            return None
        try:
            query = "SELECT findings FROM files WHERE path = ? AND key = ?"
            row = self._database.execute(query, (_name(candidate), key)).fetchone()
            if row is None:
                return None
            findings = msgspec.json.decode(row[0], type=Findings)
            is_now_an_error = candidate.named and findings.skipped  # a stray file is skipped only in a folder
            return findings if _has_same_neighbours(findings) and not is_now_an_error else None
        except sqlite3.OperationalError:
            return None
        except (sqlite3.Error, msgspec.DecodeError, UnicodeError):
            self._database.close()
            self._database = self._rebuild()
            return None

    def put(self, candidate: Candidate, key: str, findings: Findings) -> None:
        if not findings.errors:
            with suppress(UnicodeError):  # a file name that is not text
                self._fresh.append((_name(candidate), key, msgspec.json.encode(findings)))

    def close(self) -> None:
        if self._database is None:
            return
        if self._fresh:
            with suppress(sqlite3.Error), self._database:
                self._database.executemany("REPLACE INTO files VALUES (?, ?, ?)", self._fresh)
                _forget_deleted_files(self._database)
        self._database.close()

    def _open(self) -> sqlite3.Connection | None:
        try:
            self._file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            database = sqlite3.connect(self._file, timeout=1)
            database.execute("PRAGMA secure_delete = ON")
            database.execute("CREATE TABLE IF NOT EXISTS files (path BLOB PRIMARY KEY, key TEXT, findings BLOB)")
        except (OSError, sqlite3.Error):
            return None
        return database

    def _rebuild(self) -> sqlite3.Connection | None:
        with suppress(OSError):
            self._file.unlink()
        return self._open()


def _has_same_neighbours(findings: Findings) -> bool:
    return all(file_state(Path(path)) == state for path, state in (findings.neighbours or {}).items())


def _forget_deleted_files(database: sqlite3.Connection) -> None:
    """What was found in a transcript goes when the transcript does."""
    rows = database.execute("SELECT path FROM files").fetchall()
    database.executemany("DELETE FROM files WHERE path = ?", [row for row in rows if not os.path.lexists(row[0])])


def _name(candidate: Candidate) -> bytes:
    return os.fsencode(os.path.realpath(candidate.path))
