"""Copilot CLI's event log, which holds its subagents' events too, and the stream of `--output-format json`."""

from collections.abc import Iterator

from loopwarden.decoding.fields import (
    Record,
    arguments_of,
    count,
    integer,
    mapping,
    mappings,
    string,
    text_of,
    time_of,
)
from loopwarden.decoding.format import line_by_line
from loopwarden.decoding.marks import if_random
from loopwarden.decoding.recording import Recording, Spend
from loopwarden.decoding.tools import describe, tool_name
from loopwarden.decoding.usage import Reading, Usage
from loopwarden.engine.events import MAIN_AGENT
from loopwarden.hosts.copilot_cli.spec import HOST
from loopwarden.hosts.spec import Transcripts

_OWN_TYPES = ("session.start", "user.message", "assistant.message", "tool.execution_start")


def recognises(record: Record) -> bool:
    return record.get("type") in _OWN_TYPES and isinstance(record.get("data"), dict)


def meter(reading: Reading) -> Iterator[Usage]:
    """A bookmark's note is the time at which the run began."""
    transcript = reading.transcript
    if not transcript:
        return
    for record in reading.new_records(transcript, (b'"session.usage_record"', b'"session.start"')):
        if record.get("type") == "session.start":
            reading.remember(transcript, str(time_of(record.get("timestamp")) or ""))
        elif record.get("type") == "session.usage_record":
            yield string(record.get("id")), _spend_in(record, float(reading.bookmark(transcript).note or 0))


def _agent_of(record: Record) -> str:
    return string(record.get("agentId")) or MAIN_AGENT


def _spend_in(record: Record, began: float | None) -> Spend:
    """Its `cost` counts premium requests, and not dollars. A fork's copies keep their times."""
    usage, time = mapping(record, "data", "usage"), time_of(record.get("timestamp"))
    return Spend(
        model=string(usage.get("model")),
        input=count(usage.get("inputTokens")),
        output=count(usage.get("outputTokens")),
        cache_read=count(usage.get("cacheReadTokens")),
        cache_write=count(usage.get("cacheWriteTokens")),
        agent=_agent_of(record),
        time=time,
        is_inherited=bool(time and began and time < began),
    )


class Reader:
    def __init__(self, run: Recording, cwd: str | None = None) -> None:
        self._run = run
        self._cwd = cwd
        self._began: float | None = None
        self._requested: set[tuple[str, str | None]] = set()  # by agent and id, the calls that have yet to start

    def add(self, record: Record) -> None:
        data, agent, time = mapping(record, "data"), _agent_of(record), time_of(record.get("timestamp"))
        origin = if_random(string(record.get("id")))
        match record.get("type"):
            case "session.start" | "session.resume" | "session.context_changed":
                self._cwd = string(mapping(data, "context").get("cwd") or data.get("cwd")) or self._cwd
                self._run.note_id(string(data.get("sessionId")))
                self._run.note_project(self._cwd)
                self._began = self._began or time
            case "result":
                self._run.note_id(string(record.get("sessionId")))
            case "subagent.started":
                self._run.note_agent_type(agent, string(data.get("agentType") or data.get("agentName")))
            case "user.message" | "system.notification":
                self._prompt(data, time, agent)
            case "assistant.message":
                self._run.message(text_of(data.get("content")), time, agent)
                for request in mappings(data.get("toolRequests")):
                    self._requested.add((agent, string(request.get("toolCallId"))))
                    self._call(request, time, agent, string(data.get("messageId")), origin)
            case "tool.execution_start":
                key = agent, string(data.get("toolCallId"))
                if key not in self._requested:
                    self._call(data, time, agent, None, origin)
                self._requested.discard(key)
            case "tool.execution_complete":
                self._result(data, time, agent)
            case "session.usage_record":
                self._run.spend(_spend_in(record, self._began), origin=origin)

    def _prompt(self, data: Record, time: float | None, agent: str) -> None:
        if data.get("isAutopilotContinuation"):
            without_date = text_of(data.get("transformedContent")).rpartition("</current_datetime>")[2]
            self._run.prompt(without_date, time, agent, automatic=True)
        elif not str(data.get("source")).startswith("skill"):
            self._run.prompt(text_of(data.get("content")), time, agent)

    def _call(self, about: Record, time: float | None, agent: str, batch: str | None, origin: str | None) -> None:
        tool = tool_name(about.get("name") or about.get("toolName"))
        call = describe(tool, arguments_of(about.get("arguments")), self._cwd)
        self._run.call(call, string(about.get("toolCallId")), time, agent, batch, origin=origin)

    def _result(self, data: Record, time: float | None, agent: str) -> None:
        """A command that fails is a `success` too."""
        text = mapping(data, "error").get("message") or mapping(data, "result").get("content")
        self._run.result(
            string(data.get("toolCallId")),
            text_of(text),
            time,
            exit_code=integer(mapping(data, "shellExecution").get("exitCode")),
            is_error=data.get("success") is False,
            agent=agent,
        )


_FORMAT = line_by_line(HOST.name, recognises, lambda run: Reader(run).add)
TRANSCRIPTS = Transcripts(formats=(_FORMAT,), meter=meter)
