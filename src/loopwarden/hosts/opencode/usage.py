"""What OpenCode's replies have cost, by its database. A bookmark there is the time of the latest change read."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from msgspec.structs import replace

from loopwarden.decoding.fields import count, embedded_object
from loopwarden.decoding.usage import Bookmark, Reading, Usage
from loopwarden.engine.events import MAIN_AGENT
from loopwarden.hosts.opencode.database import connect
from loopwarden.hosts.opencode.messages import spend_in
from loopwarden.hosts.spec import Host

_OVERLAP = 5000  # milliseconds by which a change can be committed after its time


def meter(host: Host, reading: Reading) -> Iterator[Usage]:
    for path in host.transcript_locations(reading.environment):
        with suppress(sqlite3.Error, OSError), closing(connect(Path(path))) as database:
            yield from _changed_replies(database, path, reading)


def _changed_replies(database: sqlite3.Connection, path: str, reading: Reading) -> Iterator[Usage]:
    start = latest = reading.bookmark(path).position
    query = "SELECT id, time_created, time_updated, data FROM message WHERE session_id = ? AND time_updated >= ?"
    for session, began in _family_of(database, reading.run).items():
        agent = MAIN_AGENT if session == reading.run else session
        for id, created, updated, data in database.execute(query, (session, start - _OVERLAP)):
            latest = max(latest, count(updated))
            if spend := spend_in(embedded_object(str(data)), agent):
                yield id, replace(spend, is_inherited=count(created) < count(began))  # as a fork's copies are dated
    reading.bookmarks[path] = Bookmark(latest)


def _family_of(database: sqlite3.Connection, run: str) -> dict[str, int]:
    """When the run's session and each one beneath it began."""
    family = dict(database.execute("SELECT id, time_created FROM session WHERE id = ?", (run,)))
    unvisited = list(family)
    while unvisited:
        children = dict(
            database.execute("SELECT id, time_created FROM session WHERE parent_id = ?", (unvisited.pop(),))
        )
        unvisited += children.keys() - family.keys()
        family |= children
    return family
