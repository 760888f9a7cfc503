"""OpenCode's exported sessions, and its database."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

from loopwarden.decoding.fields import Record, embedded_object, mapping, mappings, string, time_of
from loopwarden.decoding.format import Database, Format, KnownBy
from loopwarden.decoding.recording import Recording, StartRun
from loopwarden.decoding.source import Source, UnreadableError
from loopwarden.engine.events import MAIN_AGENT
from loopwarden.hosts.opencode.database import MAGIC, connect
from loopwarden.hosts.opencode.messages import add_message
from loopwarden.hosts.opencode.spec import HOST
from loopwarden.hosts.opencode.usage import meter
from loopwarden.hosts.spec import Transcripts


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
        began = time_of(mapping(export, "info", "time").get("created"))
        for message in mappings(export["messages"]):
            add_message(mapping(message, "info"), mappings(message.get("parts")), MAIN_AGENT, run, began)


def read_database(path: Path, start: StartRun, changed_since: float) -> None:
    """Read one run for each top-level session, with its subagents' sessions inside it."""
    try:
        with closing(connect(path)) as database:
            _read_sessions(database, start, changed_since)
    except sqlite3.Error as error:
        raise UnreadableError(f"not a readable OpenCode database ({error})") from error


def _read_sessions(database: sqlite3.Connection, start: StartRun, changed_since: float) -> None:
    query = "SELECT id, parent_id, directory, time_created FROM session ORDER BY time_created, id"
    sessions = database.execute(query).fetchall()
    parents = {id: parent for id, parent, _, _ in sessions}
    families: dict[str, list[str]] = {}
    for id in parents:
        families.setdefault(_root(id, parents), []).append(id)
    wanted = set(families)
    if changed_since:
        recent = database.execute("SELECT id FROM session WHERE time_updated >= ?", (changed_since * 1000,))
        wanted = {_root(id, parents) for (id,) in recent if id in parents}
    for id, _, directory, created in sessions:
        if id in wanted:
            run = start()
            run.note_id(id)
            run.note_project(string(directory))
            _read_family(database, families[id], run, time_of(created))


def _root(id: str, parents: dict[str, str | None]) -> str:
    """The session at the top. A damaged database can have a circle of parents."""
    passed = {id}
    while (parent := parents[id]) is not None:
        if parent not in parents or parent in passed:
            break
        passed.add(parent)
        id = parent
    return id


def _read_family(database: sqlite3.Connection, sessions: list[str], run: Recording, began: float | None) -> None:
    marks = ",".join("?" * len(sessions))
    query = f"SELECT id, session_id, data FROM message WHERE session_id IN ({marks}) ORDER BY time_created, id"
    for id, session, data in database.execute(query, sessions):
        rows = database.execute("SELECT data FROM part WHERE message_id = ? ORDER BY id", (id,))
        parts = [embedded_object(str(part)) for (part,) in rows]
        agent = MAIN_AGENT if session == run.id else session
        add_message(embedded_object(str(data)), parts, agent, run, began)


TRANSCRIPTS = Transcripts(
    formats=(Format(HOST.name, KnownBy.STRUCTURE, recognises, read),),
    databases=(Database(HOST.name, MAGIC, read_database),),
    meter=partial(meter, HOST),
)
