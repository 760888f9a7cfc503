"""Codex rollouts, from the first headerless ones to code mode."""

from collections.abc import Iterator
from urllib.parse import unquote

from loopwarden.decoding import code_mode
from loopwarden.decoding.fields import (
    Record,
    arguments_of,
    count,
    integer,
    mapping,
    moment,
    string,
    text_of,
)
from loopwarden.decoding.recording import Recording, Spend, StartRun
from loopwarden.decoding.source import Source
from loopwarden.decoding.tools import describe


def recognises(record: Record) -> bool:
    if "payload" in record:
        return record.get("type") in ("session_meta", "response_item", "event_msg", "turn_context")
    return record.get("record_type") == "state" or (record.get("type") == "function_call" and "call_id" in record)


def read(records: Iterator[Record], start: StartRun, source: Source) -> None:
    reader = Reader(start())
    for record in records:
        reader.add(record)


def spend_of(usage: Record, model: str | None) -> Spend:
    sent, received = count(usage.get("input_tokens")), count(usage.get("output_tokens"))
    return Spend(model, sent, received, count(usage.get("cached_input_tokens")))


def folder_of(item: Record) -> str:
    return unquote((string(item.get("cwd")) or "").removeprefix("file://"))


class Reader:
    def __init__(self, run: Recording, cwd: str | None = None) -> None:
        self._run = run
        self._cwd = cwd
        self._model: str | None = None
        self._batch = 0
        self._first_call = 1
        self._has_usage_records = False
        self._scripts: dict[str | None, tuple[str, int]] = {}  # code mode: source, and calls counted before it

    def add(self, record: Record) -> None:
        payload = mapping(record, "payload") if "payload" in record else record
        time = moment(record.get("timestamp"))
        kind = record.get("type")
        if kind in ("session_meta", "turn_context"):
            self._cwd = string(payload.get("cwd")) or self._cwd
            self._model = string(payload.get("model")) or self._model
            self._run.id = self._run.id or string(payload.get("id"))
            self._run.project = self._run.project or self._cwd
        elif kind == "token_usage_record":
            self._has_usage_records = True
            self._spend(mapping(payload, "usage"), None)
        elif kind != "event_msg":
            self._item(payload, time)
        elif payload.get("type") == "item_completed" and self._scripts:
            self._inner_call(mapping(payload, "item"), time)
        elif payload.get("type") == "token_count" and not self._has_usage_records:
            total = count(mapping(payload, "info", "total_token_usage").get("total_tokens"))
            self._spend(mapping(payload, "info", "last_token_usage"), ("total", total))

    def _spend(self, usage: Record, key: object) -> None:
        if usage:
            self._run.spend(spend_of(usage, self._model), key, first_call=self._first_call)
            self._first_call = self._run.calls + 1

    def _item(self, item: Record, time: float | None) -> None:
        kind = string(item.get("type")) or ""
        id = string(item.get("call_id"))
        if kind == "message" and item.get("role") == "user":
            self._run.prompt(text_of(item.get("content")), time)
        elif kind == "message" and item.get("role") == "assistant":
            self._run.message(text_of(item.get("content")), time)
        elif kind == "custom_tool_call" and item.get("name") == "exec":
            self._scripts[id] = (text_of(item.get("input")), self._run.calls)
        elif kind.endswith("_call"):
            name = string(item.get("name")) or kind.removesuffix("_call")
            arguments = arguments_of(item.get("arguments") or item.get("input") or item.get("action"))
            self._run.call(describe(name, arguments, self._cwd), id, time, batch=str(self._batch))
            if id is None:  # a web search, whose result is not recorded
                self._run.result(None, "", cancelled=True)
        elif kind.endswith("_output"):
            output = item.get("output")
            text = text_of(output.get("content") if isinstance(output, dict) else output)
            if id in self._scripts:
                self._end_script(id, text, time)
            else:
                self._run.result(id, text, time)
            self._batch += 1

    def _inner_call(self, item: Record, time: float | None) -> None:
        """In code mode the calls that a script makes show only as completed items."""
        id = string(item.get("id"))
        if item.get("type") == "CommandExecution":
            cwd = folder_of(item) or self._cwd
            call = describe("exec_command", {"cmd": item.get("command")}, cwd)
            self._run.call(call, id, time, batch=str(self._batch))
            self._run.result(id, text_of(item.get("aggregated_output")), exit_code=integer(item.get("exit_code")))
        elif item.get("type") == "FileChange":
            call = describe("apply_patch", {"changes": item.get("changes")}, self._cwd)
            self._run.call(call, id, time, batch=str(self._batch))
            self._run.result(id, text_of(item.get("stdout")), is_error=item.get("status") == "failed")

    def _end_script(self, id: str | None, text: str, time: float | None) -> None:
        """A script is a call of its own if it failed or made no call that shows, as with a rejected patch."""
        script, calls_before = self._scripts.pop(id)
        failed = text.startswith("Script failed")
        if not failed and self._run.calls > calls_before:
            return
        self._run.call(code_mode.call_in(script, self._cwd), id, time, batch=str(self._batch))
        self._run.result(id, text, time)
