"""Findings of earlier scans. An entry holds while the file, its parts, the settings and our code are unchanged.

A large transcript also has a checkpoint, from which it is read on when it has grown.
"""

import os
import sqlite3
from contextlib import suppress
from pathlib import Path
from stat import S_ISREG
from typing import NamedTuple

import msgspec

from loopwarden.digests import digest
from loopwarden.engine.rules import Rules
from loopwarden.places import code_version, file_state
from loopwarden.scan.results import Findings
from loopwarden.transcripts.discovery import Candidate

_TABLES = (
    "files (path BLOB PRIMARY KEY, key TEXT, findings BLOB)",
    "checkpoints (path BLOB PRIMARY KEY, version TEXT, size INTEGER, state BLOB)",
)


class Scanned(NamedTuple):
    findings: Findings
    checkpoint: bytes | None = None  # a new one; empty if the old one no longer holds, and there is no other


class Past(NamedTuple):
    """What is known of a file whose findings no longer hold."""

    was_scanned: bool = False
    checkpoint: bytes | None = None
    size: int = 0  # of the file and its parts, at the checkpoint


class Cache:
    """Trouble with the cache is never the scan's trouble: a damaged one is rebuilt, a closed one is done without."""

    def __init__(self, folder: Path, rules: Rules) -> None:
        self._file = folder / "scan.sqlite"
        self._version = digest(repr(rules), code_version())
        self._fresh: list[tuple[bytes, str, bytes]] = []
        self._fresh_checkpoints: list[tuple[bytes, str, int, bytes]] = []
        self._database = self._open() or self._rebuild()

    def key(self, candidate: Candidate) -> str | None:
        """Take the key before the file is read, so that a write meanwhile makes the entry stale. A pipe has none."""
        path = Path(candidate.path)
        try:
            if not S_ISREG(path.stat().st_mode):
                return None
            return self._version + digest(repr((candidate.path, candidate.parts)), file_state(path))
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

    def past_of(self, candidate: Candidate) -> Past:
        if self._database is None:
            return Past()
        with suppress(sqlite3.Error):
            name = _name(candidate)
            query = "SELECT state, size FROM checkpoints WHERE path = ? AND version = ?"
            if row := self._database.execute(query, (name, self._version)).fetchone():
                return Past(True, *row)
            query = "SELECT key FROM files WHERE path = ?"
            if row := self._database.execute(query, (name,)).fetchone():
                return Past(was_scanned=str(row[0]).startswith(self._version))
        return Past()

    def put(self, candidate: Candidate, key: str, scanned: Scanned, size: int) -> None:
        findings = scanned.findings
        if scanned.checkpoint is not None:
            self._fresh_checkpoints.append((_name(candidate), self._version, size, scanned.checkpoint))
        if not findings.errors:
            with suppress(UnicodeError):  # a file name that is not text
                self._fresh.append((_name(candidate), key, msgspec.json.encode(findings)))

    def close(self) -> None:
        if self._database is None:
            return
        if self._fresh:
            with suppress(sqlite3.Error), self._database:
                self._database.executemany("REPLACE INTO files VALUES (?, ?, ?)", self._fresh)
                self._database.executemany("REPLACE INTO checkpoints VALUES (?, ?, ?, ?)", self._fresh_checkpoints)
                self._database.execute("DELETE FROM checkpoints WHERE version != ?", (self._version,))
                _forget_deleted_files(self._database)
        self._database.close()

    def _open(self) -> sqlite3.Connection | None:
        try:
            self._file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            database = sqlite3.connect(self._file, timeout=1)
            database.execute("PRAGMA secure_delete = ON")
            for table in _TABLES:
                database.execute(f"CREATE TABLE IF NOT EXISTS {table}")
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
    for table in ("files", "checkpoints"):
        gone = [row for row in database.execute(f"SELECT path FROM {table}") if not os.path.lexists(row[0])]
        database.executemany(f"DELETE FROM {table} WHERE path = ?", gone)


def _name(candidate: Candidate) -> bytes:
    return os.fsencode(os.path.realpath(candidate.path))
