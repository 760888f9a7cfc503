"""Cline's sessions. Each is a folder with a document for each agent, and a note of the project."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from loopwarden.decoding.fields import (
    Record,
    amount,
    count,
    embedded_object,
    mapping,
    mappings,
    string,
    text_of,
    time_of,
)
from loopwarden.decoding.format import Format, KnownBy
from loopwarden.decoding.merging import merged_by_time
from loopwarden.decoding.packing import unpacked_name
from loopwarden.decoding.recording import Recording, Spend, StartRun
from loopwarden.decoding.source import Source
from loopwarden.engine.events import MAIN_AGENT
from loopwarden.files import text_in
from loopwarden.hosts.cline.calls import call_of, result_of
from loopwarden.hosts.cline.spec import ENDING, HOST
from loopwarden.hosts.spec import Transcripts
from loopwarden.regexes import regex

_TYPED = regex(r"<user_input(?: [^<>]{0,200})?>(?s:(.*))</user_input>")


def recognises(record: Record) -> bool:
    return {"sessionId", "agent", "updated_at"} <= record.keys() and isinstance(record.get("messages"), list)


def read(records: Iterator[Record], start: StartRun, source: Source) -> None:
    for document in filter(recognises, records):
        run = start()
        run.note_id(string(mapping(document, "origin").get("parentThreadId") or document["sessionId"]))
        cwd = _folder_beside(source)
        run.note_project(cwd)
        parts = [part for path in _subagent_files(source) for part in source.records_of_part(path)]
        for message, agent in merged_by_time(map(_messages_in, (document, *parts)), lambda entry: entry[0].get("ts")):
            if message.get("role") == "assistant":
                _add_reply(message, agent, cwd, run)
            else:
                _add_answer(message, agent, run)


def _messages_in(document: Record) -> list[tuple[Record, str]]:
    agent = _agent_of(document)
    return [(message, agent) for message in mappings(document.get("messages"))]


def _agent_of(document: Record) -> str:
    if document.get("agent") == "lead":
        return MAIN_AGENT
    return string(mapping(document, "origin").get("subagent") or document.get("sessionId")) or "subagent"


def _subagent_files(source: Source) -> list[Path]:
    """Only in a session's own folder are the other documents its subagents'."""
    lead = next(filter(_is_of_lead, source.names), None)
    if lead is None:
        return []
    documents = source.parts_in(lambda _: lead.parent, f"*{ENDING}", nested=False)
    return [path for path in documents if not _is_of_lead(path)]


def _is_of_lead(path: Path) -> bool:
    return unpacked_name(path.name) == path.parent.name + ENDING


def _folder_beside(source: Source) -> str | None:
    for path in source.names:
        for session in (unpacked_name(path.name).removesuffix(ENDING), path.parent.name):
            note = path.parent / f"{session}.json"
            with suppress(OSError, ValueError):
                if source.neighbours.has_file(note):
                    return string(embedded_object(text_in(note).lstrip()).get("cwd"))
    return None


def _add_reply(message: Record, agent: str, cwd: str | None, run: Recording) -> None:
    time, batch = time_of(message.get("ts")), str(run.calls)
    if metrics := mapping(message, "metrics"):
        spend = Spend(
            model=string(mapping(message, "modelInfo").get("id")),
            input=count(metrics.get("inputTokens")),
            output=count(metrics.get("outputTokens")),
            cache_read=count(metrics.get("cacheReadTokens")),
            cache_write=count(metrics.get("cacheWriteTokens")),
            dollars=amount(metrics.get("cost")) or None,
            agent=agent,
            time=time,
        )
        run.spend(spend)
    run.message(text_of(message.get("content")), time, agent)
    for block in mappings(message.get("content")):
        if block.get("type") == "tool_use":
            run.call(call_of(block, cwd), string(block.get("id")), time, agent, batch)


def _add_answer(message: Record, agent: str, run: Recording) -> None:
    """Cline wraps what the person has typed, and not its own reminders."""
    time, content = time_of(message.get("ts")), message.get("content")
    results = [block for block in mappings(content) if block.get("type") == "tool_result"]
    for block in results:
        text, exit_code, is_error = result_of(block)
        run.result(string(block.get("tool_use_id")), text, time, exit_code=exit_code, is_error=is_error, agent=agent)
    if not results:
        text = text_of(content)
        typed = _TYPED.search(text)
        run.prompt(typed[1] if typed else text, time, agent, automatic=typed is None)


TRANSCRIPTS = Transcripts(formats=(Format(HOST.name, KnownBy.STRUCTURE, recognises, read),))
