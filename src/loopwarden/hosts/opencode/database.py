"""Open OpenCode's database, to read its conversations and nothing else."""

import sqlite3
from pathlib import Path

from loopwarden.decoding.format import log_of

MAGIC = b"SQLite format 3\0"

# The same file holds credentials. SQLite itself refuses us every table but these, and the list of tables.
_READABLE_TABLES = ("session", "message", "part", "sqlite_master")


def connect(path: Path) -> sqlite3.Connection:
    # Without a log beside it nobody is writing, and `immutable` keeps SQLite from creating files there.
    access = "mode=ro" if log_of(path).exists() else "immutable=1"
    database = sqlite3.connect(f"{path.resolve().as_uri()}?{access}", uri=True)
    database.text_factory = lambda data: data.decode("utf-8", "replace")
    database.set_authorizer(_authorise)
    return database


def _authorise(action: int, table: str | None, *_: object) -> int:
    reads_allowed_table = action == sqlite3.SQLITE_READ and table in _READABLE_TABLES
    if action == sqlite3.SQLITE_SELECT or reads_allowed_table:
        return sqlite3.SQLITE_OK
    return sqlite3.SQLITE_DENY
