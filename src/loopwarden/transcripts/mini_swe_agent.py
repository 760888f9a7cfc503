"""mini-swe-agent: fenced commands in 1.x, tool calls in 2.x."""

import re
from collections.abc import Iterator
from typing import Literal

from loopwarden.decoding.fields import Record, amount, arguments_of, mapping, mappings, string, text_of, time_of
from loopwarden.decoding.format import Format, KnownBy
from loopwarden.decoding.recording import Recording, StartRun
from loopwarden.decoding.source import Source
from loopwarden.decoding.tools import describe
from loopwarden.engine.events import ToolCall
from loopwarden.regexes import regex
from loopwarden.transcripts.chat_usage import chat_spend

_BLOCK = regex(r"```(?:bash|mswea_bash_command)[ \t]*\n(.*?)\n```", re.DOTALL)


def recognises(record: Record) -> bool:
    if not isinstance(record.get("messages"), list):
        return False
    is_named = text_of(record.get("trajectory_format")).startswith("mini-swe-agent")
    return is_named or "exit_status" in mapping(record, "info")


def read(records: Iterator[Record], start: StartRun, source: Source) -> None:
    for document in filter(recognises, records):
        run = start()
        run.note_id(string(document.get("instance_id")))
        reader = _Reader(run, string(mapping(document, "info", "config", "environment").get("cwd")))
        for message in mappings(document["messages"]):
            reader.add(message)


class _Reader:
    def __init__(self, run: Recording, cwd: str | None) -> None:
        self._run = run
        self._cwd = cwd
        self._expected: Literal["output", "refusal"] | None = None  # what the next user message is

    def add(self, message: Record) -> None:
        role, text, extra = message.get("role"), text_of(message.get("content")), mapping(message, "extra")
        time = time_of(message.get("timestamp") or extra.get("timestamp"))
        if role == "assistant":
            self._reply(message, text, time)
        elif role == "tool":
            self._run.result(string(message.get("tool_call_id")), text, time)
        elif extra.get("interrupt_type") == "FormatError" and not self._expected:
            self._run.call(ToolCall("reply", cwd=self._cwd), None, time)  # 2.x does not keep the reply that it refused
            self._run.result(None, text, time, is_error=True)
        elif role == "user":
            self._user(text, time)

    def _user(self, text: str, time: float | None) -> None:
        expected, self._expected = self._expected, None
        if expected is None:
            self._run.prompt(text, time, automatic=self._run.calls > 0)
        elif expected == "refusal" and "<returncode>" not in text:
            self._run.result(None, text, time, is_error=True)
        else:
            self._run.result(None, text, time)

    def _reply(self, message: Record, text: str, time: float | None) -> None:
        extra = mapping(message, "extra")
        if usage := mapping(extra, "response", "usage"):
            dollars = amount(extra.get("cost") or usage.get("cost"))
            self._run.spend(chat_spend(mapping(extra, "response"), usage, dollars))
        self._run.message(text.partition("```")[0], time)
        if calls := mappings(message.get("tool_calls")):
            self._tool_calls(calls, time)
        else:
            self._fenced_commands(_BLOCK.findall(text), time)

    def _tool_calls(self, calls: list[Record], time: float | None) -> None:
        batch = str(self._run.calls)
        for call in calls:
            function = mapping(call, "function")
            name, arguments = string(function.get("name")) or "bash", arguments_of(function.get("arguments"))
            self._run.call(describe(name, arguments, self._cwd), string(call.get("id")), time, batch=batch)
        self._expected = None

    def _fenced_commands(self, commands: list[str], time: float | None) -> None:
        """The agent refuses a reply that has no command, or several."""
        if len(commands) == 1:
            self._run.call(describe("bash", {"command": commands[0].strip()}, self._cwd), None, time)
            self._expected = "output"
        else:
            self._run.call(ToolCall("reply", input={"commands": commands}, cwd=self._cwd), None, time)
            self._expected = "refusal"


FORMAT = Format("mini-swe-agent", KnownBy.KEYS, recognises, read)
