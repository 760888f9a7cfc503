"""Kilo's database, which reads as OpenCode's."""

import sqlite3
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

from loopwarden.decoding.format import Database
from loopwarden.hosts.kilo.spec import HOST
from loopwarden.hosts.opencode.database import MAGIC, connect
from loopwarden.hosts.opencode.transcripts import read_database
from loopwarden.hosts.opencode.usage import meter
from loopwarden.hosts.spec import Transcripts


def claims(path: Path) -> bool:
    """By its usual name or, under another, by the tables that Kilo has added."""
    if path.name.startswith(HOST.program):
        return True
    with suppress(sqlite3.Error), closing(connect(path)) as database:
        return any(str(name).startswith("kilo_") for (name,) in database.execute("SELECT name FROM sqlite_master"))
    return False


TRANSCRIPTS = Transcripts(
    formats=(), databases=(Database(HOST.name, MAGIC, read_database, claims),), meter=partial(meter, HOST)
)
