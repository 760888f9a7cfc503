"""Qwen Code's transcripts and their subagents' files. Each record has a message in the shape of Gemini's API."""

from pathlib import Path

from loopwarden.decoding.fields import Record, first_filled, mapping, mappings, string, text_of, time_of
from loopwarden.decoding.format import line_by_line
from loopwarden.decoding.marks import if_random
from loopwarden.decoding.recording import Recording
from loopwarden.decoding.source import Source
from loopwarden.decoding.tools import describe, tool_name
from loopwarden.hosts.qwen_code.spec import HOST
from loopwarden.hosts.qwen_code.usage import SUBAGENT_NAMES, agent_of, meter, spend_in, subagents_folder
from loopwarden.hosts.spec import Transcripts

_HOOK_CONTEXT = "<qwen:user-prompt-submit-context>"


def recognises(record: Record) -> bool:
    has_parts = isinstance(mapping(record, "message").get("parts"), list)
    return has_parts and record.get("type") in ("user", "assistant", "tool_result")


def _subagent_files(source: Source) -> list[Path]:
    return source.parts_in(subagents_folder, SUBAGENT_NAMES, nested=True)


def response_text(function_response: Record) -> str:
    return text_of(first_filled(mapping(function_response, "response"), "error", "output"))


class _Reader:
    def __init__(self, run: Recording) -> None:
        self._run = run
        self._model: str | None = None
        self._replies: dict[str, str | None] = {}  # by agent, its latest; each call of a subagent's is a record

    def add(self, record: Record) -> None:
        agent, time = agent_of(record), time_of(record.get("timestamp"))
        self._run.note_id(string(record.get("sessionId")))
        self._run.note_project(string(record.get("cwd")))
        self._run.note_agent_type(agent, string(record.get("agentName")))
        parts = mappings(mapping(record, "message").get("parts"))
        match record.get("type"):
            case "user":
                typed = [part for part in parts if not text_of(part).startswith(_HOOK_CONTEXT)]
                is_automatic = record.get("provenance") not in (None, "real_user")
                self._run.prompt(text_of(typed), time, agent, automatic=is_automatic)
            case "assistant":
                self._reply(record, parts, time, agent)
            case "tool_result":
                self._results(parts, mapping(record, "toolCallResult").get("status"), time, agent)

    def _reply(self, record: Record, parts: list[Record], time: float | None, agent: str) -> None:
        uuid = string(record.get("uuid"))
        self._model = string(record.get("model")) or self._model
        spend = spend_in(record, self._model)
        if spend:
            self._run.spend(spend, origin=if_random(uuid))
        if spend or not record.get("isSidechain"):
            self._replies[agent] = uuid
        self._run.message(text_of([part for part in parts if not part.get("thought")]), time, agent)
        for asked in filter(None, (mapping(part, "functionCall") for part in parts)):
            call = describe(tool_name(asked.get("name")), mapping(asked, "args"), string(record.get("cwd")))
            batch = self._replies.get(agent)
            self._run.call(call, string(asked.get("id")), time, agent, batch, origin=if_random(uuid))

    def _results(self, parts: list[Record], status: object, time: float | None, agent: str) -> None:
        for answer in filter(None, (mapping(part, "functionResponse") for part in parts)):
            self._run.result(
                string(answer.get("id")),
                response_text(answer),
                time,
                is_error=status == "error" or "error" in mapping(answer, "response"),
                cancelled=status == "cancelled",
                agent=agent,
            )


_FORMAT = line_by_line(HOST.name, recognises, lambda run: _Reader(run).add, _subagent_files)
TRANSCRIPTS = Transcripts(formats=(_FORMAT,), meter=meter)
