"""Gemini CLI's session document, and the update log that replaced it."""

from collections.abc import Iterator

from loopwarden.decoding.fields import Record, first_filled, mapping, mappings, string, text_of, time_of
from loopwarden.decoding.format import Format, KnownBy
from loopwarden.decoding.recording import Recording, StartRun, usable_id
from loopwarden.decoding.source import Source
from loopwarden.decoding.tools import describe, tool_name
from loopwarden.hosts.gemini_cli.spec import HOST, PROJECT_NOTE
from loopwarden.hosts.gemini_cli.usage import messages_in, meter, spend_in
from loopwarden.hosts.spec import Transcripts


def recognises(record: Record) -> bool:
    if "sessionId" not in record:
        return False
    return "projectHash" in record or "messages" in record


def read(records: Iterator[Record], start: StartRun, source: Source) -> None:
    run = start()
    run.note_project(_project_beside(source))
    messages: dict[str, Record] = {}  # the log repeats a message as it grows: the last copy counts
    for record in records:
        run.note_id(string(record.get("sessionId")))
        for message in messages_in(record):
            key = usable_id(string(message.get("id"))) or str(len(messages))
            messages[key] = messages.get(key, {}) | message
    for number, message in enumerate(messages.values()):
        if message["type"] == "user":
            run.prompt(text_of(message.get("content")), time_of(message.get("timestamp")))
        elif message["type"] == "gemini":
            _add_reply(message, str(number), run)


def _project_beside(source: Source) -> str | None:
    try:
        return (source.path.parent.parent / PROJECT_NOTE.name).read_text("utf-8", "replace").strip()
    except OSError:
        return None


def _add_reply(message: Record, batch: str, run: Recording) -> None:
    time = time_of(message.get("timestamp"))
    if spend := spend_in(message):
        run.spend(spend)
    run.message(text_of(message.get("content")), time)
    for call in mappings(message.get("toolCalls")):
        run.call(describe(tool_name(call.get("name")), mapping(call, "args"), run.project), None, time, batch=batch)
        _add_result(call, run)


def _add_result(call: Record, run: Recording) -> None:
    response = next((mapping(part, "functionResponse", "response") for part in mappings(call.get("result"))), {})
    run.result(
        None,
        text_of(first_filled(response, "error", "output")),
        time_of(call.get("timestamp")),
        is_error=call.get("status") == "error" or "error" in response,
        cancelled=call.get("status") not in ("success", "error"),
    )


TRANSCRIPTS = Transcripts(formats=(Format(HOST.name, KnownBy.KEYS, recognises, read),), meter=meter)
