"""What a reader of transcripts has to provide."""

import os
from collections.abc import Callable, Iterator
from enum import IntEnum, auto
from pathlib import Path
from typing import NamedTuple

from loopwarden.decoding.fields import Record
from loopwarden.decoding.logs import AddRecord, Log, LogFiles, LogFormat
from loopwarden.decoding.recording import Recording, StartRun
from loopwarden.decoding.source import Source

DATABASE_ENDING = ".db"
LOG_ENDING = "-wal"  # SQLite keeps a database's latest changes in a log beside it


class KnownBy(IntEnum):
    """What tells a format's records from others. A record can fit two formats, so the surer signs are tried first."""

    RECORD_TYPE = auto()  # each record says what it is
    STRUCTURE = auto()  # a document has a certain shape
    KEYS = auto()  # a record has some keys, which others may have too


class Format(NamedTuple):
    name: str
    known_by: KnownBy
    recognises: Callable[[Record], bool]
    read: Callable[[Iterator[Record], StartRun, Source], Log | None]
    # A format that is only ever appended to can also be read one record at a time, as its file grows.
    stepwise: Callable[[Recording], AddRecord] | None = None
    log: LogFormat | None = None  # if a scan can also read on from where an earlier one ended


def line_by_line(
    name: str,
    recognises: Callable[[Record], bool],
    stepwise: Callable[[Recording], AddRecord],
    parts_of: Callable[[Source], list[Path]] = lambda source: [],
    fields: type | None = None,
) -> Format:
    """The format of a log of one run, whose records say what they are.

    Its reader is pickled. It may remember ids, names and `ToolCall`s, and no other text: see `scan/checkpoints.py`.
    """
    log = LogFormat(name, stepwise, parts_of, fields)

    def read(records: Iterator[Record], start: StartRun, source: Source) -> Log:
        files, run = LogFiles(log, source, records), start()
        return files.read(run, stepwise(run))

    return Format(name, KnownBy.RECORD_TYPE, recognises, read, stepwise, log)


class Database(NamedTuple):
    """A format that is not JSON."""

    name: str
    magic: bytes  # what its files start with
    read: Callable[[Path, StartRun, float], None]  # only the runs that have changed since that time
    # For a format whose files start as another's do: whether this one is its own.
    claims: Callable[[Path], bool] | None = None


def log_of(database: Path) -> Path:
    """It lies beside the database itself, and not beside a link to that."""
    return Path(os.path.realpath(database) + LOG_ENDING)
