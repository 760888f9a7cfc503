"""The journal: every live run's entries, in SQLite."""

import os
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from loopwarden import problems
from loopwarden.gates.work import Span
from loopwarden.live.journal import codec
from loopwarden.live.journal.entries import Entry
from loopwarden.units import HOUR

FILE = "journal.sqlite"

# Step N takes a journal from format N to N + 1. Never edit one. A new format shuts earlier releases out, so it is only
# for a change that they would misread.
_MIGRATIONS = (
    """
    CREATE TABLE runs (key INTEGER PRIMARY KEY AUTOINCREMENT, host TEXT NOT NULL, id TEXT NOT NULL,
        updated REAL NOT NULL, snapshot BLOB, UNIQUE (host, id));
    CREATE INDEX runs_by_time ON runs (updated);
    CREATE TABLE entries (run INTEGER NOT NULL, position INTEGER NOT NULL, body BLOB NOT NULL,
        PRIMARY KEY (run, position)) WITHOUT ROWID;
    CREATE TABLE checkpoints (run INTEGER PRIMARY KEY, position INTEGER NOT NULL, code TEXT NOT NULL, state BLOB)
    """,
)
FORMAT = len(_MIGRATIONS)

# Earlier releases never look at this table, so it needs no new format. It holds copies of what the entries say, so
# that the end of a turn can learn what other runs were doing without replaying them.
_SPANS = (
    """CREATE TABLE IF NOT EXISTS spans (run INTEGER NOT NULL, root TEXT NOT NULL, number INTEGER NOT NULL,
        until REAL NOT NULL, body BLOB NOT NULL, PRIMARY KEY (run, root, number))""",
    "CREATE INDEX IF NOT EXISTS spans_by_time ON spans (root, until)",
)

# Nor at this one, by which runs learn what others have spent of a limit that they share. A pot is a day or a job.
_SPENDING = """CREATE TABLE IF NOT EXISTS spending (pot TEXT NOT NULL, run INTEGER NOT NULL, dollars REAL NOT NULL,
    calls INTEGER NOT NULL, PRIMARY KEY (pot, run)) WITHOUT ROWID"""

_PATIENCE = 0.4  # seconds to wait for another writer
_LONGEST_CALL = HOUR  # for which a call without an end is taken to run
_MAX_SPANS = 5000
_FORGOTTEN_AT_ONCE = 20  # runs
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_PRIMARY_CODE = 0xFF  # the bits of an extended error code that hold it


class JournalError(Exception):
    """The journal cannot be used just now. The message names the cause."""


class JournalBusyError(JournalError):
    """Another process has been writing to it for longer than we wait."""


class Journal:
    """All methods but `close` and `scrub` belong inside `transaction`. Without a folder, it lives in memory."""

    def __init__(self, folder: Path | None) -> None:
        self.path = folder / FILE if folder else None
        self.generation = 0  # goes up whenever what was read from it may no longer hold
        self.holds_remains = False  # text that was deleted may still be in the file
        self._database: sqlite3.Connection | None = None
        self._inode = 0

    @property
    def exists(self) -> bool:
        if self.path is None:
            return self._database is not None
        return self.path.exists()

    @contextmanager
    def transaction(self, *, writes: bool = True) -> Iterator[None]:
        try:
            database = self._connected()
            database.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
            with database:
                yield
        except sqlite3.Error as error:
            code = getattr(error, "sqlite_errorcode", 0) & _PRIMARY_CODE
            if code in _DAMAGE:
                self._set_aside(error)
            kind = JournalBusyError if code == sqlite3.SQLITE_BUSY else JournalError
            raise kind(f"the journal {self.path} cannot be used: {error}") from error
        except OSError as error:
            raise JournalError(f"the journal {self.path} cannot be used: {error.strerror}") from error

    def find(self, host: str, id: str) -> int | None:
        row = self._query("SELECT key FROM runs WHERE host = ? AND id = ?", host, id).fetchone()
        return int(row[0]) if row else None

    def key_of(self, host: str, id: str, now: float) -> int:
        """Return the run's key, and add the run if it is new."""
        if key := self.find(host, id):
            return key
        return self._query("INSERT INTO runs (host, id, updated) VALUES (?, ?, ?)", host, id, now).lastrowid or 0

    def length(self, key: int) -> int:
        """Return the position of the run's next entry."""
        return int(self._query("SELECT max(position) + 1 FROM entries WHERE run = ?", key).fetchone()[0] or 0)

    def entries(self, key: int, start: int = 0) -> Iterator[Entry]:
        query = "SELECT body FROM entries WHERE run = ? AND position >= ? ORDER BY position"
        return self._readable(self._query(query, key, start))

    def entries_before(self, key: int, end: int, except_tags: Sequence[str]) -> Iterator[Entry]:
        """The entries that are left out are not even parsed."""
        openings = [codec.opening(tag) for tag in except_tags]
        conditions = "".join(f" AND substr(body, 1, {len(opening)}) != ?" for opening in openings)
        query = f"SELECT body FROM entries WHERE run = ? AND position < ?{conditions} ORDER BY position"
        return self._readable(self._query(query, key, end, *openings))

    def append(self, key: int, position: int, entry: Entry) -> None:
        self._query("INSERT INTO entries VALUES (?, ?, ?)", key, position, codec.encode(entry))

    def put_span(self, key: int, root: str, number: int, span: Span) -> None:
        until = span.ended or span.began + _LONGEST_CALL
        self._query("REPLACE INTO spans VALUES (?, ?, ?, ?, ?)", key, root, number, until, msgspec.json.encode(span))

    def spans(self, root: str, since: float, except_key: int | None) -> list[Span]:
        """Return the latest calls of other runs in the repository."""
        query = "SELECT body FROM spans WHERE root = ? AND until >= ? AND run IS NOT ? ORDER BY until DESC LIMIT ?"
        spans = []
        for (body,) in self._query(query, root, since, except_key, _MAX_SPANS):
            with suppress(msgspec.DecodeError):
                spans.append(msgspec.json.decode(body, type=Span))
        return spans

    def put_spending(self, key: int, pot: str, dollars: float, calls: int) -> None:
        self._query("REPLACE INTO spending VALUES (?, ?, ?, ?)", pot, key, dollars, calls)

    def spending(self, pot: str, except_key: int) -> tuple[float, int]:
        """Return the dollars and the calls of other runs."""
        query = "SELECT total(dollars), total(calls) FROM spending WHERE pot = ? AND run != ?"
        dollars, calls = self._query(query, pot, except_key).fetchone()
        return dollars, int(calls)

    def put_snapshot(self, key: int, now: float, snapshot: bytes) -> None:
        self._query("UPDATE runs SET updated = ?, snapshot = ? WHERE key = ?", now, snapshot, key)

    def snapshot(self, key: int) -> bytes | None:
        data: bytes | None = self._query("SELECT snapshot FROM runs WHERE key = ?", key).fetchone()[0]
        return data

    def snapshots(self, since: float = 0, id: str | None = None) -> list[tuple[str, str, bytes]]:
        """Return each snapshot with its host and id, the latest first."""
        query = "SELECT host, id, snapshot FROM runs WHERE {} AND snapshot NOT NULL ORDER BY updated DESC"
        if id is None:
            return self._query(query.format("updated >= ?"), since).fetchall()
        # The inner query reads only an index, and so none of the other runs' snapshots.
        return self._query(query.format("key IN (SELECT key FROM runs WHERE id = ?)"), id).fetchall()

    def ids(self) -> list[str]:
        return [id for (id,) in self._query("SELECT id FROM runs")]

    def checkpoint(self, key: int, code: str) -> tuple[int, bytes] | None:
        query = "SELECT position, state FROM checkpoints WHERE run = ? AND code = ?"
        row: tuple[int, bytes] | None = self._query(query, key, code).fetchone()
        return row

    def put_checkpoint(self, key: int, position: int, code: str, state: bytes) -> None:
        self._query("REPLACE INTO checkpoints VALUES (?, ?, ?, ?)", key, position, code, state)

    def forget_before(self, earliest: float) -> bool:
        """Forget only a few runs, so as not to keep hooks waiting, and say whether there were any."""
        keys = self._query("SELECT key FROM runs WHERE updated < ? LIMIT ?", earliest, _FORGOTTEN_AT_ONCE).fetchall()
        for (key,) in keys:
            for table in ("entries", "checkpoints", "spans", "spending"):
                self._query(f"DELETE FROM {table} WHERE run = ?", key)
            self._query("DELETE FROM runs WHERE key = ?", key)
        if keys:
            self._query("DELETE FROM spans WHERE until < ?", earliest)  # of runs that an earlier release forgot
            self.holds_remains = True
        return bool(keys)

    def scrub(self, largest: float) -> None:
        """Deleted rows are overwritten, but copies stay in the log, and in pages that they were moved from.

        Only writing the file anew removes the second kind. That takes time, so `largest` limits its size in bytes.
        """
        if not (self._database and self.path):
            return
        with suppress(sqlite3.Error, OSError):
            needs_rewriting = self.holds_remains or _has_free_pages(self._database)
            if needs_rewriting and self.path.stat().st_size <= largest:
                self._database.execute("VACUUM")
            self._database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            self.holds_remains = False

    def note_problem(self, problem: str) -> None:
        if self.path:
            problems.record(self.path.parent, problem)

    def close(self) -> None:
        if self._database:
            self._database.close()
        self._database = None
        self.generation += 1

    def _readable(self, rows: Iterable[tuple[bytes]]) -> Iterator[Entry]:
        """An entry that cannot be read stays where it is, for the release that can."""
        reported = False
        for (body,) in rows:
            if (entry := codec.decode(body)) is not None:
                yield entry
            elif not reported:
                self.note_problem("a journal entry was skipped: it is from a later loopwarden, or damaged")
                reported = True

    def _query(self, sql: str, *values: object) -> sqlite3.Cursor:
        assert self._database
        return self._database.execute(sql, values)

    def _connected(self) -> sqlite3.Connection:
        if self._database and self._file_has_gone():
            self.close()
        if self._database is None:
            self._database = self._connect()
        if (found := _format_of(self._database)) > FORMAT:
            raise JournalError(f"the journal {self.path} has format {found}, from a newer loopwarden: upgrade this one")
        return self._database

    def _file_has_gone(self) -> bool:
        """The person can delete it, and another process can set it aside."""
        if self.path is None:
            return False
        return not self.path.exists() or self.path.stat().st_ino != self._inode

    def _connect(self) -> sqlite3.Connection:
        if self.path:
            self.path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            if not self.path.exists():  # closing a descriptor of a file in use would drop SQLite's locks
                os.close(os.open(self.path, os.O_CREAT | os.O_RDONLY, 0o600))
            self._inode = self.path.stat().st_ino
        database = sqlite3.connect(
            self.path or ":memory:", timeout=_PATIENCE, isolation_level=None, check_same_thread=False
        )
        try:
            self._prepare(database)
        except BaseException:
            database.close()
            raise
        return database

    def _prepare(self, database: sqlite3.Connection) -> None:
        if _format_of(database) > FORMAT:
            return
        for pragma in ("journal_mode = WAL", "synchronous = NORMAL", "secure_delete = ON"):
            database.execute(f"PRAGMA {pragma}")
        if _format_of(database) < FORMAT:
            _migrate(database)
        if not database.execute("SELECT 1 FROM sqlite_master WHERE name = 'spans_by_time'").fetchone():
            self.holds_remains = _has_free_pages(database)  # the first release did not overwrite them
            for statement in _SPANS:
                database.execute(statement)
        database.execute(_SPENDING)

    def _set_aside(self, error: Exception) -> None:
        if self.path:
            aside = f"{self.path}.damaged-{time.time_ns()}"
            for ending in ("-wal", "-shm", ""):
                with suppress(OSError):
                    Path(f"{self.path}{ending}").rename(aside + ending)
            problems.record(self.path.parent, f"the journal was damaged ({error}) and is kept as {aside}")
        self.close()


def _migrate(database: sqlite3.Connection) -> None:
    database.execute("BEGIN IMMEDIATE")
    with database:
        for step in _MIGRATIONS[_format_of(database) :]:  # another process may have been quicker
            for statement in step.split(";"):
                database.execute(statement)
        database.execute(f"PRAGMA user_version = {FORMAT}")


def _has_free_pages(database: sqlite3.Connection) -> bool:
    return bool(database.execute("PRAGMA freelist_count").fetchone()[0])


def _format_of(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])
