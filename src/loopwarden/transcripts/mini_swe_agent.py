"""mini-swe-agent: fenced commands in 1.x, tool calls in 2.x."""

import re
from collections.abc import Iterator

from loopwarden.decoding.fields import Record, amount, arguments_of, mapping, mappings, moment, string, text_of
from loopwarden.decoding.recording import Recording, StartRun
from loopwarden.decoding.source import Source
from loopwarden.decoding.tools import describe
from loopwarden.engine.events import ToolCall
from loopwarden.transcripts.openhands import chat_spend

_BLOCK = re.compile(r"```(?:bash|mswea_bash_command)[ \t]*\n(.*?)\n```", re.DOTALL)


def recognises(record: Record) -> bool:
    named = text_of(record.get("trajectory_format")).startswith("mini-swe-agent")
    return isinstance(record.get("messages"), list) and (named or "exit_status" in mapping(record, "info"))


def read(records: Iterator[Record], start: StartRun, source: Source) -> None:
    for document in filter(recognises, records):
        run = start()
        run.id = string(document.get("instance_id"))
        cwd = string(mapping(document, "info", "config", "environment").get("cwd"))
        expected: str | None = None  # what the next user message answers: "command" or "refusal"
        for message in mappings(document["messages"]):
            role, text = message.get("role"), text_of(message.get("content"))
            time = moment(message.get("timestamp") or mapping(message, "extra").get("timestamp"))
            if role == "assistant":
                expected = _add_reply(message, text, time, cwd, run)
            elif role == "tool":
                run.result(string(message.get("tool_call_id")), text, time)
            elif mapping(message, "extra").get("interrupt_type") == "FormatError" and not expected:
                run.call(ToolCall("reply", cwd=cwd), None, time)  # 2.x does not keep the reply that it refused
                run.result(None, text, time, is_error=True)
            elif role == "user" and expected:
                run.result(None, text, time, is_error=(expected == "refusal" and "<returncode>" not in text) or None)
                expected = None
            elif role == "user":
                run.prompt(text, time, automatic=run.calls > 0)


def _add_reply(message: Record, text: str, time: float | None, cwd: str | None, run: Recording) -> str | None:
    reply = mapping(message, "extra", "response")
    if usage := mapping(reply, "usage"):
        run.spend(chat_spend(reply, usage, amount(mapping(message, "extra").get("cost") or usage.get("cost"))))
    run.message(text.partition("```")[0], time)
    if calls := mappings(message.get("tool_calls")):
        batch = str(run.calls)
        for call in calls:
            function = mapping(call, "function")
            described = describe(string(function.get("name")) or "bash", arguments_of(function.get("arguments")), cwd)
            run.call(described, string(call.get("id")), time, batch=batch)
        return None
    blocks = _BLOCK.findall(text)
    if len(blocks) == 1:
        run.call(describe("bash", {"command": blocks[0].strip()}, cwd), None, time)
        return "command"
    run.call(ToolCall("reply", input={"commands": blocks}, cwd=cwd), None, time)
    return "refusal"
