"""Claude Code's transcripts, their subagents' files, and `claude -p` streams."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from loopwarden.decoding.fields import (
    Record,
    embedded_object,
    first_filled,
    first_string,
    integer,
    mapping,
    mappings,
    string,
    text_of,
    time_of,
)
from loopwarden.decoding.format import line_by_line
from loopwarden.decoding.marks import if_random
from loopwarden.decoding.recording import Recording, usable_id
from loopwarden.decoding.source import Source
from loopwarden.decoding.tools import describe, tool_name
from loopwarden.engine.events import MAIN_AGENT
from loopwarden.files import text_in
from loopwarden.hosts.claude_code.fields import Fields
from loopwarden.hosts.claude_code.spec import HOME, HOST, SUBAGENT_NAMES, is_attended_from
from loopwarden.hosts.claude_code.usage import meter, subagents_folder, totals_in, unwrapped, usage_in
from loopwarden.hosts.spec import Environment, Transcripts
from loopwarden.packed import Numbering

_BOOKKEEPING = ("summary", "file-history-snapshot", "queue-operation", "permission-mode")


def recognises(record: Record) -> bool:
    kind = record.get("type")
    if kind in ("user", "assistant"):
        return "content" in mapping(record, "message")
    if kind == "system":
        return record.get("subtype") == "init" and "session_id" in record
    return kind in _BOOKKEEPING and "id" not in record


def _subagent_files(source: Source) -> list[Path]:
    return source.parts_in(subagents_folder, SUBAGENT_NAMES, nested=True)


def processes(environment: Environment) -> Iterator[tuple[str | None, int]]:
    """Claude Code keeps a file for each of its processes, which names the conversation."""
    for file in (HOME.path(environment).expanduser() / "sessions").glob("*.json"):
        with suppress(OSError):
            entry = embedded_object(text_in(file))
            if process := integer(entry.get("pid")):
                yield string(entry.get("sessionId")), process


def _origin_of(record: Record) -> str | None:
    """A fork copies a record with its `uuid`, and names the session that made the request."""
    uuid = usable_id(string(record.get("uuid")))
    session = first_string(record, ("requestSessionId", "sessionId", "session_id"))
    if uuid and session:
        return if_random(uuid) or f"{session} {uuid}"
    return None


class _Reader:
    """Every field that it reads has to be listed in `fields.py`."""

    def __init__(self, run: Recording) -> None:
        self._run = run
        self._cwd: str | None = None
        self._seen = Numbering()
        self._types_asked_for: dict[str | None, str] = {}  # by the id of the call that starts a subagent

    def add(self, outer: Record) -> None:
        self._note_run(outer)
        record, agent = unwrapped(outer)
        if agent != MAIN_AGENT:
            asked_for = self._types_asked_for.get(first_string(outer, ("parentToolUseID", "parent_tool_use_id")))
            self._run.note_agent_type(agent, string(record.get("attributionAgent")) or asked_for)
        match record.get("type"):
            case "assistant":
                self._assistant(record, agent)
            case "user":
                self._user(record, agent)
            case "attachment":
                self._attachment(record, agent)
            case "cost-state" | "result":
                for total in totals_in(record):
                    self._run.note_total(total)

    def _note_run(self, record: Record) -> None:
        run, cwd = self._run, record.get("cwd")
        if cwd != self._cwd and string(cwd):
            self._cwd = cwd
            run.note_project(cwd)
        if not run.id:
            run.note_id(first_string(record, ("sessionId", "session_id")))
        if run.is_attended is None and "entrypoint" in record:
            run.is_attended = is_attended_from(string(record["entrypoint"]) or "")

    def _assistant(self, record: Record, agent: str) -> None:
        message = mapping(record, "message")
        batch = self._note_reply(record, string(message.get("id")), agent)
        if self._told_before(record):
            return
        time = time_of(record.get("timestamp"))
        is_from_model = message.get("model") != "<synthetic>"
        for block in mappings(message.get("content")):
            if block.get("type") == "tool_use":
                call = describe(tool_name(block.get("name")), mapping(block, "input"), self._cwd)
                id = string(block.get("id"))
                origin = None if if_random(usable_id(id)) else _origin_of(record)  # a random id is origin enough
                self._run.call(call, id, time, agent, batch, origin=origin)
                if id and (asked_for := string(call.input.get("subagent_type"))):
                    self._types_asked_for[id] = asked_for
            elif block.get("type") == "text" and is_from_model:
                self._run.message(text_of(block), time, agent)

    def _note_reply(self, record: Record, id: str | None, agent: str) -> str | None:
        """Note what a reply cost, and return the name of its batch."""
        usage = usage_in(record, agent)
        if usage is None:
            return id
        key, spend = usage
        is_known = self._run.has_spend(key)  # and has its mark
        self._run.spend(spend, key, origin=None if is_known else if_random(usable_id(id)) or _origin_of(record))
        if id and not usable_id(id):  # the token counts still tell one reply from the next
            return f"{agent} {spend.input}"
        return id

    def _user(self, record: Record, agent: str) -> None:
        if self._told_before(record):
            return
        content = mapping(record, "message").get("content")
        time = time_of(record.get("timestamp"))
        results = [block for block in mappings(content) if block.get("type") == "tool_result"]
        if not results:
            self._prompt(record, text_of(content), time, agent)
        for block in results:
            if asked_for := self._types_asked_for.get(string(block.get("tool_use_id"))):
                self._run.note_agent_type(string(mapping(record, "toolUseResult").get("agentId")), asked_for)
            self._run.result(
                string(block.get("tool_use_id")),
                text_of(block.get("content")),
                time,
                is_error=block.get("is_error") is True,
                cancelled=mapping(record, "toolUseResult").get("interrupted") is True,
                agent=agent,
            )

    def _prompt(self, record: Record, text: str, time: float | None, agent: str) -> None:
        if record.get("isMeta") and not text.startswith("Stop hook"):
            return
        is_automatic = bool(first_filled(record, "isCompactSummary", "isSynthetic"))
        self._run.prompt(text, time, agent, automatic=is_automatic)

    def _attachment(self, record: Record, agent: str) -> None:
        attachment = mapping(record, "attachment")
        if attachment.get("type") == "queued_command":
            self._run.prompt(text_of(attachment.get("prompt")), time_of(record.get("timestamp")), agent)

    def _told_before(self, record: Record) -> bool:
        """A subagent's record can stand both in the parent's progress and in its own file."""
        uuid = usable_id(string(record.get("uuid")))
        return uuid is not None and not self._seen.add(uuid)


_FORMAT = line_by_line(HOST.name, recognises, lambda run: _Reader(run).add, _subagent_files, Fields)
TRANSCRIPTS = Transcripts(formats=(_FORMAT,), processes=processes, meter=meter)
