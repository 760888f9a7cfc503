"""Claude Code: transcripts, their subagents' files, and `claude -p` streams."""

import heapq
from collections.abc import Iterator
from pathlib import Path

from loopwarden.decoding.fields import Record, count, mapping, mappings, moment, string, text_of
from loopwarden.decoding.recording import Recording, Spend, StartRun
from loopwarden.decoding.source import Source
from loopwarden.decoding.tools import describe
from loopwarden.engine.events import MAIN_AGENT


def recognises(record: Record) -> bool:
    kind = record.get("type")
    if kind in ("user", "assistant") and "content" in mapping(record, "message"):
        return True
    if kind == "system":
        return record.get("subtype") == "init" and "session_id" in record
    return kind in ("summary", "file-history-snapshot", "queue-operation", "permission-mode") and "id" not in record


def subagent_files(transcript: Path) -> list[Path]:
    folder = transcript.with_name(transcript.name.removesuffix(".gz").removesuffix(".jsonl")) / "subagents"
    return sorted([*folder.rglob("agent-*.jsonl"), *folder.rglob("agent-*.jsonl.gz")])


def read(records: Iterator[Record], start: StartRun, source: Source) -> None:
    subagents = [Source(path) for path in subagent_files(source.path)]
    if subagents:
        streams = [_timed(records), *(_timed(subagent.records()) for subagent in subagents)]
        records = (record for _, record in heapq.merge(*streams, key=lambda pair: pair[0]))
    reader = Reader(start())
    for record in records:
        reader.add(record)
    source.damaged_lines += sum(subagent.damaged_lines for subagent in subagents)


def _timed(records: Iterator[Record]) -> Iterator[tuple[float, Record]]:
    latest = 0.0
    for record in records:
        latest = max(latest, moment(record.get("timestamp")) or 0.0)
        yield latest, record


class Reader:
    def __init__(self, run: Recording) -> None:
        self._run = run
        self._cwd: str | None = None
        self._seen: set[str] = set()

    def add(self, record: Record) -> None:
        self._cwd = string(record.get("cwd")) or self._cwd
        self._run.project = self._run.project or self._cwd
        self._run.id = self._run.id or string(record.get("sessionId")) or string(record.get("session_id"))
        agent = _agent_of(record)
        if record.get("type") == "progress":
            agent = string(mapping(record, "data").get("agentId")) or agent
            record = mapping(record, "data", "message")
        kind = record.get("type")
        if kind == "assistant":
            self._assistant(record, agent)
        elif kind == "user":
            self._user(record, agent)
        elif kind == "attachment" and (queued := mapping(record, "attachment")).get("type") == "queued_command":
            self._run.prompt(text_of(queued.get("prompt")), moment(record.get("timestamp")), agent)

    def _assistant(self, record: Record, agent: str) -> None:
        message = mapping(record, "message")
        time = moment(record.get("timestamp"))
        reply = string(message.get("id"))
        if usage := mapping(message, "usage"):
            # Where the id was blanked out, the token counts tell one reply from the next.
            spend = _spend(usage, string(message.get("model")), agent)
            self._run.spend(spend, (reply, agent, spend.input))
            reply = f"{agent} {spend.input}" if reply and "REDACTED" in reply else reply
        if self._told_before(record):
            return
        for block in mappings(message.get("content")):
            if block.get("type") == "tool_use":
                call = describe(string(block.get("name")) or "unknown", mapping(block, "input"), self._cwd)
                self._run.call(call, string(block.get("id")), time, agent, reply)
            elif block.get("type") == "text" and message.get("model") != "<synthetic>":
                self._run.message(text_of(block), time, agent)

    def _user(self, record: Record, agent: str) -> None:
        if self._told_before(record):
            return
        content = mapping(record, "message").get("content")
        time = moment(record.get("timestamp"))
        results = [block for block in mappings(content) if block.get("type") == "tool_result"]
        for block in results:
            self._run.result(
                string(block.get("tool_use_id")),
                text_of(block.get("content")),
                time,
                is_error=block.get("is_error") is True,
                cancelled=mapping(record, "toolUseResult").get("interrupted") is True,
                agent=agent,
            )
        if results:
            return
        text = text_of(content)
        if not record.get("isMeta") or text.startswith("Stop hook"):
            self._run.prompt(
                text, time, agent, automatic=bool(record.get("isCompactSummary") or record.get("isSynthetic"))
            )

    def _told_before(self, record: Record) -> bool:
        """A subagent's record can stand both in the parent's progress and in its own file."""
        uuid = string(record.get("uuid"))
        if uuid is None or "REDACTED" in uuid:
            return False
        told = uuid in self._seen
        self._seen.add(uuid)
        return told


def _agent_of(record: Record) -> str:
    if record.get("isSidechain"):
        return string(record.get("agentId")) or "subagent"
    return string(record.get("parent_tool_use_id")) or MAIN_AGENT


def _spend(usage: Record, model: str | None, agent: str) -> Spend:
    read, written = count(usage.get("cache_read_input_tokens")), count(usage.get("cache_creation_input_tokens"))
    sent = count(usage.get("input_tokens")) + read + written
    return Spend(model, sent, count(usage.get("output_tokens")), read, written, agent=agent)
