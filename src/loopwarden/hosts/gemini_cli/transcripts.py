"""Gemini CLI's session document, and the update log that replaced it."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from loopwarden.decoding.fields import Record, first_filled, items, mapping, mappings, string, text_of, time_of
from loopwarden.decoding.format import Format, KnownBy
from loopwarden.decoding.marks import if_random
from loopwarden.decoding.merging import merged_by_time
from loopwarden.decoding.recording import Recording, StartRun, usable_id
from loopwarden.decoding.source import Source
from loopwarden.decoding.tools import describe, tool_name
from loopwarden.engine.events import MAIN_AGENT
from loopwarden.hosts.gemini_cli.spec import HOST
from loopwarden.hosts.gemini_cli.usage import messages_in, meter, spend_in
from loopwarden.hosts.spec import Transcripts

_SESSIONS_FOLDER = "chats"
_PROJECT_NOTE = ".project_root"  # beside that folder
_MESSAGE_TYPES = ("user", "gemini", "info", "warning", "error")


def recognises(record: Record) -> bool:
    """Other agents have a `sessionId` and `messages` too, and those built on Gemini CLI a `projectHash`."""
    if "sessionId" not in record:
        return False
    types = [message.get("type") for message in mappings(record.get("messages"))]
    if not types:
        return "projectHash" in record
    return "gemini" in types or all(type in _MESSAGE_TYPES for type in types)


class _Session(NamedTuple):
    id: str | None
    folder: str | None  # which only a subagent's log names
    messages: list[Record]


def read(records: Iterator[Record], start: StartRun, source: Source) -> None:
    run = start()
    session = _session_in(records)
    run.note_id(session.id)
    run.note_project(_project_beside(source) or session.folder)
    logs = [[(message, MAIN_AGENT) for message in session.messages]]
    for path in _subagent_logs(session, source):
        subagent = _session_in(source.records_of_part(path))
        logs.append([(message, subagent.id or path.stem) for message in subagent.messages])
    for number, (message, agent) in enumerate(merged_by_time(logs, lambda entry: entry[0].get("timestamp"))):
        if message["type"] == "user":
            run.prompt(text_of(message.get("content")), time_of(message.get("timestamp")), agent)
        elif message["type"] == "gemini":
            _add_reply(message, agent, str(number), run)


def _session_in(records: Iterator[Record]) -> _Session:
    """The log repeats a message as it grows, and the last copy counts. But resuming stamps all with a new time."""
    id = folder = None
    messages: dict[str, Record] = {}
    for record in records:
        id = id or string(record.get("sessionId"))
        if record.get("kind") == "subagent":
            folder = folder or next(map(string, items(record.get("directories"))), None)
        for message in messages_in(record):
            key = usable_id(string(message.get("id"))) or str(len(messages))
            earlier = messages.get(key, {})
            messages[key] = earlier | message | {"timestamp": earlier.get("timestamp") or message.get("timestamp")}
    return _Session(id, folder, list(messages.values()))


def _subagent_logs(session: _Session, source: Source) -> list[Path]:
    id = session.id
    if not id or id == ".." or Path(id).name != id:
        return []
    return source.parts_in(lambda transcript: transcript.parent / id, "*.json*", nested=True)


def _project_beside(source: Source) -> str | None:
    for path in source.names:
        note = path.parent.parent / _PROJECT_NOTE
        if path.parent.name == _SESSIONS_FOLDER and source.neighbours.has_file(note):
            with suppress(OSError):
                return note.read_text("utf-8", "replace").strip()
    return None


def _add_reply(message: Record, agent: str, batch: str, run: Recording) -> None:
    time, origin = time_of(message.get("timestamp")), if_random(string(message.get("id")))
    if spend := spend_in(message, agent):
        run.spend(spend, origin=origin)
    run.message(text_of(message.get("content")), time, agent)
    for call in mappings(message.get("toolCalls")):
        arguments = mapping(call, "args")
        run.note_agent_type(string(call.get("agentId")), string(arguments.get("agent_name")))
        run.call(describe(tool_name(call.get("name")), arguments, run.project), None, time, agent, batch, origin=origin)
        _add_result(call, run)


def _add_result(call: Record, run: Recording) -> None:
    """A call that delegates ends after its subagent's calls, which are still to come, so its time would skip theirs."""
    response = next((mapping(part, "functionResponse", "response") for part in mappings(call.get("result"))), {})
    run.result(
        None,
        text_of(first_filled(response, "error", "output")),
        None if "agentId" in call else time_of(call.get("timestamp")),
        is_error=call.get("status") == "error" or "error" in response,
        cancelled=call.get("status") not in ("success", "error"),
    )


TRANSCRIPTS = Transcripts(formats=(Format(HOST.name, KnownBy.KEYS, recognises, read),), meter=meter)
