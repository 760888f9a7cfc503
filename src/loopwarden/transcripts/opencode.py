"""OpenCode: exported sessions, and its database."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from loopwarden.decoding.fields import (
    Record,
    amount,
    count,
    embedded_object,
    integer,
    mapping,
    mappings,
    moment,
    string,
    text_of,
)
from loopwarden.decoding.recording import Recording, Spend, StartRun
from loopwarden.decoding.source import Source, UnreadableError
from loopwarden.decoding.tools import describe
from loopwarden.engine.events import MAIN_AGENT

DATABASE_MAGIC = b"SQLite format 3\0"

# The same file holds credentials. SQLite itself refuses us every table but these.
_READABLE_TABLES = ("session", "message", "part")


def recognises(record: Record) -> bool:
    messages = record.get("messages")
    if not isinstance(messages, list) or "info" not in record:
        return False
    return "parts" in mapping(messages[0]) if messages else "projectID" in mapping(record, "info")


def read(records: Iterator[Record], start: StartRun, source: Source) -> None:
    for export in filter(recognises, records):
        run = start()
        run.id = string(mapping(export, "info").get("id"))
        run.project = string(mapping(export, "info").get("directory"))
        for message in mappings(export["messages"]):
            _add(mapping(message, "info"), mappings(message.get("parts")), MAIN_AGENT, run)


def read_database(path: Path, start: StartRun, changed_since: float) -> None:
    """One run for each top-level session, with its subagents' sessions inside it."""
    try:
        with closing(_connect(path)) as database:
            sessions = database.execute(
                "SELECT id, parent_id, directory FROM session ORDER BY time_created, id"
            ).fetchall()
            parents = {id: parent for id, parent, _ in sessions}
            families: dict[str, list[str]] = {}
            for id in parents:
                families.setdefault(_root(id, parents), []).append(id)
            recent = database.execute("SELECT id FROM session WHERE time_updated >= ?", (changed_since * 1000,))
            changed = {_root(id, parents) for (id,) in recent if id in parents} if changed_since else families
            for id, _, directory in sessions:
                if id in changed:
                    run = start()
                    run.id, run.project = id, string(directory)
                    _read_family(database, families[id], run)
    except sqlite3.Error as error:
        raise UnreadableError(f"not a readable OpenCode database ({error})") from error


def typed_text(parts: object) -> str:
    return text_of([part for part in mappings(parts) if part.get("type") == "text" and not part.get("synthetic")])


def _connect(path: Path) -> sqlite3.Connection:
    # Without a log beside it nobody is writing, and `immutable` keeps SQLite from creating files there.
    live = path.with_name(path.name + "-wal").exists()
    database = sqlite3.connect(f"{path.resolve().as_uri()}?{'mode=ro' if live else 'immutable=1'}", uri=True)
    database.text_factory = lambda data: data.decode("utf-8", "replace")
    database.set_authorizer(_authorise)
    return database


def _authorise(action: int, table: str | None, *_: object) -> int:
    allowed = action == sqlite3.SQLITE_SELECT or (action == sqlite3.SQLITE_READ and table in _READABLE_TABLES)
    return sqlite3.SQLITE_OK if allowed else sqlite3.SQLITE_DENY


def _root(id: str, parents: dict[str, str | None]) -> str:
    passed = {id}
    while (parent := parents[id]) in parents and parent is not None and parent not in passed:
        passed.add(id := parent)
    return id


def _read_family(database: sqlite3.Connection, sessions: list[str], run: Recording) -> None:
    places = ",".join("?" * len(sessions))
    query = f"SELECT id, session_id, data FROM message WHERE session_id IN ({places}) ORDER BY time_created, id"
    for id, session, data in database.execute(query, sessions):
        rows = database.execute("SELECT data FROM part WHERE message_id = ? ORDER BY id", (id,))
        parts = [embedded_object(str(part)) for (part,) in rows]
        _add(embedded_object(str(data)), parts, MAIN_AGENT if session == run.id else session, run)


def _add(info: Record, parts: list[Record], agent: str, run: Recording) -> None:
    time = moment(mapping(info, "time").get("created"))
    if info.get("role") == "user":
        run.prompt(typed_text(parts), time, agent)
        return
    if tokens := mapping(info, "tokens"):
        run.spend(_spend(info, tokens, agent))
    cwd = string(mapping(info, "path").get("cwd")) or run.project
    batch = str(run.calls)
    for part in parts:
        if part.get("type") == "text":
            run.message(text_of(part), time, agent)
        elif part.get("type") == "step-start":
            batch = str(run.calls)
        elif part.get("type") == "tool":
            state = mapping(part, "state")
            run.call(
                describe(string(part.get("tool")) or "unknown", mapping(state, "input"), cwd), None, time, agent, batch
            )
            run.result(
                None,
                text_of(state.get("error") or state.get("output")),
                moment(mapping(state, "time").get("end")),
                exit_code=integer(mapping(state, "metadata").get("exit")),
                is_error=state.get("status") == "error",
                cancelled=state.get("status") not in ("completed", "error"),
            )


def _spend(info: Record, tokens: Record, agent: str) -> Spend:
    read, written = (count(mapping(tokens, "cache").get(key)) for key in ("read", "write"))
    sent = count(tokens.get("input")) + read + written
    received = count(tokens.get("output")) + count(tokens.get("reasoning"))
    # A cost of 0 means a subscription or an unlisted model, not a free reply.
    return Spend(string(info.get("modelID")), sent, received, read, written, amount(info.get("cost")) or None, agent)
