"""OpenCode's exported sessions, and its database."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from loopwarden.decoding.fields import Record, embedded_object, mapping, mappings, string
from loopwarden.decoding.format import Database, Format, KnownBy, log_of
from loopwarden.decoding.recording import Recording, StartRun
from loopwarden.decoding.source import Source, UnreadableError
from loopwarden.engine.events import MAIN_AGENT
from loopwarden.hosts.opencode.messages import add_message
from loopwarden.hosts.opencode.spec import HOST
from loopwarden.hosts.spec import Transcripts

# The same file holds credentials. SQLite itself refuses us every table but these.
_READABLE_TABLES = ("session", "message", "part")


def recognises(record: Record) -> bool:
    match record:
        case {"info": _, "messages": [first, *_]}:
            return "parts" in mapping(first)
        case {"info": info, "messages": []}:
            return "projectID" in mapping(info)
    return False


def read(records: Iterator[Record], start: StartRun, source: Source) -> None:
    for export in filter(recognises, records):
        run = start()
        run.note_id(string(mapping(export, "info").get("id")))
        run.note_project(string(mapping(export, "info").get("directory")))
        for message in mappings(export["messages"]):
            add_message(mapping(message, "info"), mappings(message.get("parts")), MAIN_AGENT, run)


def read_database(path: Path, start: StartRun, changed_since: float) -> None:
    """Read one run for each top-level session, with its subagents' sessions inside it."""
    try:
        with closing(_connect(path)) as database:
            _read_sessions(database, start, changed_since)
    except sqlite3.Error as error:
        raise UnreadableError(f"not a readable OpenCode database ({error})") from error


def _connect(path: Path) -> sqlite3.Connection:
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


def _read_sessions(database: sqlite3.Connection, start: StartRun, changed_since: float) -> None:
    sessions = database.execute("SELECT id, parent_id, directory FROM session ORDER BY time_created, id").fetchall()
    parents = {id: parent for id, parent, _ in sessions}
    families: dict[str, list[str]] = {}
    for id in parents:
        families.setdefault(_root(id, parents), []).append(id)
    wanted = set(families)
    if changed_since:
        recent = database.execute("SELECT id FROM session WHERE time_updated >= ?", (changed_since * 1000,))
        wanted = {_root(id, parents) for (id,) in recent if id in parents}
    for id, _, directory in sessions:
        if id in wanted:
            run = start()
            run.note_id(id)
            run.note_project(string(directory))
            _read_family(database, families[id], run)


def _root(id: str, parents: dict[str, str | None]) -> str:
    """The session at the top. A damaged database can have a circle of parents."""
    passed = {id}
    while (parent := parents[id]) is not None:
        if parent not in parents or parent in passed:
            break
        passed.add(parent)
        id = parent
    return id


def _read_family(database: sqlite3.Connection, sessions: list[str], run: Recording) -> None:
    marks = ",".join("?" * len(sessions))
    query = f"SELECT id, session_id, data FROM message WHERE session_id IN ({marks}) ORDER BY time_created, id"
    for id, session, data in database.execute(query, sessions):
        rows = database.execute("SELECT data FROM part WHERE message_id = ? ORDER BY id", (id,))
        parts = [embedded_object(str(part)) for (part,) in rows]
        agent = MAIN_AGENT if session == run.id else session
        add_message(embedded_object(str(data)), parts, agent, run)


TRANSCRIPTS = Transcripts(
    formats=(Format(HOST.name, KnownBy.STRUCTURE, recognises, read),),
    databases=(Database(HOST.name, b"SQLite format 3\0", read_database),),
)
