"""Gemini CLI: the session document, and the update log that replaced it."""

from collections.abc import Iterator

from loopwarden.decoding.fields import Record, count, mapping, mappings, moment, string, text_of
from loopwarden.decoding.recording import Recording, Spend, StartRun
from loopwarden.decoding.source import Source
from loopwarden.decoding.tools import describe


def recognises(record: Record) -> bool:
    return "sessionId" in record and ("projectHash" in record or "messages" in record)


def read(records: Iterator[Record], start: StartRun, source: Source) -> None:
    run = start()
    run.project = _project_beside(source)
    messages: dict[object, Record] = {}  # the log repeats a message as it grows: the last copy counts
    for record in records:
        run.id = run.id or string(record.get("sessionId"))
        listed = mappings(record.get("messages") or mapping(record, "$set").get("messages"))
        for message in listed or [record]:
            if "type" in message:
                key = string(message.get("id")) or "REDACTED"
                key = f"{len(messages)}" if "REDACTED" in key else key
                messages[key] = messages.get(key, {}) | message
    for number, message in enumerate(messages.values()):
        if message["type"] == "user":
            run.prompt(text_of(message.get("content")), moment(message.get("timestamp")))
        elif message["type"] == "gemini":
            _add_reply(message, str(number), run)


def _project_beside(source: Source) -> str | None:
    try:
        return (source.path.parent.parent / ".project_root").read_text("utf-8", "replace").strip()
    except OSError:
        return None


def _add_reply(message: Record, batch: str, run: Recording) -> None:
    time = moment(message.get("timestamp"))
    if tokens := mapping(message, "tokens"):
        received = count(tokens.get("output")) + count(tokens.get("thoughts"))
        run.spend(
            Spend(string(message.get("model")), count(tokens.get("input")), received, count(tokens.get("cached")))
        )
    run.message(text_of(message.get("content")), time)
    for call in mappings(message.get("toolCalls")):
        response = next((mapping(part, "functionResponse", "response") for part in mappings(call.get("result"))), {})
        run.call(
            describe(string(call.get("name")) or "unknown", mapping(call, "args"), run.project), None, time, batch=batch
        )
        run.result(
            None,
            text_of(response.get("error") or response.get("output")),
            moment(call.get("timestamp")),
            is_error=call.get("status") == "error" or "error" in response,
            cancelled=call.get("status") not in ("success", "error"),
        )
