"""Codex's rollouts, from the first headerless ones to code mode."""

import re
from pathlib import PureWindowsPath
from typing import NamedTuple
from urllib.parse import unquote

from loopwarden.decoding.envelopes import yielded_cell
from loopwarden.decoding.fields import (
    Record,
    arguments_of,
    first_filled,
    identifier,
    integer,
    mapping,
    string,
    text_of,
    time_of,
)
from loopwarden.decoding.format import line_by_line
from loopwarden.decoding.recording import Recording, Spend
from loopwarden.decoding.tools import describe
from loopwarden.engine.events import ToolCall
from loopwarden.hosts.codex import code_mode
from loopwarden.hosts.codex.spec import HOST, IS_ATTENDED
from loopwarden.hosts.codex.usage import UsageReader
from loopwarden.regexes import regex

# A fork with one of these refers to its parent's calls, and does not repeat them.
_REFERS_TO_HISTORY = ("history_base", "forked_from_ordinal_exclusive", "subagent_history_start_ordinal")
_FILE_URL = regex(r"file://(?:localhost(?=/))?(?P<server>[^/]*)(?P<path>.*)", re.DOTALL)
_DRIVE = regex(r"/[A-Za-z]:(?:/|\Z)")


def recognises(record: Record) -> bool:
    if "payload" in record:
        return record.get("type") in ("session_meta", "response_item", "event_msg", "turn_context")
    if record.get("record_type") == "state":
        return True
    return record.get("type") == "function_call" and "call_id" in record


def folder_of(item: Record, default: str | None) -> str | None:
    """Where a completed command ran."""
    folder = string(item.get("cwd"))
    url = _FILE_URL.match(folder or "")
    if url is None:
        return folder or default
    path = unquote(url["path"])
    if url["server"]:
        return str(PureWindowsPath(f"//{url['server']}{path}"))
    if _DRIVE.match(path):  # in the form that the rollout's other records have
        return str(PureWindowsPath(path[1:]))
    return path or default


class _Script(NamedTuple):
    """A script of code mode that has not ended yet."""

    source: ToolCall  # as its command, since only a call's text is kept out of checkpoints
    calls_before: int


class Reader:
    def __init__(self, run: Recording, cwd: str | None = None) -> None:
        self._run = run
        self._cwd = cwd
        self._batch = 0
        self._first_call = 1
        self._usage = UsageReader()
        self._scripts: dict[str | None, _Script] = {}
        self._cells: dict[str, int] = {}  # scripts that have yielded, each with the number of its inner calls by then
        self._waits: dict[str | None, tuple[str, ToolCall]] = {}  # calls that wait for one of those
        self._inner_calls = 0
        self._replays_parent = False
        self._first_thread: str | None = None  # of the fork's line
        run.on_finish = self._count_unanswered_waits

    def add(self, record: Record) -> None:
        payload = mapping(record.get("payload", record))  # the first rollouts have no wrapper around their items
        time = time_of(record.get("timestamp"))
        if usage := self._usage.usage_in(record):
            self._note_reply(*usage)
        match record.get("type"):
            case "session_meta":
                self._note_line_of_forks(payload)
                self._context(payload)
            case "turn_context":
                self._context(payload)
            case "event_msg":
                if payload.get("type") == "item_completed" and (self._scripts or self._cells):
                    self._inner_call(mapping(payload, "item"), time)
            case _:
                self._item(payload, time)

    def _count_unanswered_waits(self) -> None:
        for id, (_, wait) in self._waits.items():
            self._call(wait, id, None)
        self._waits.clear()

    def _note_line_of_forks(self, payload: Record) -> None:
        """An older fork replays its parent with new times, starting with the parent's own opening record."""
        parent = string(payload.get("forked_from_id"))
        if self._first_thread is None and parent:
            self._run.is_fork = True
            self._replays_parent = not any(key in payload for key in _REFERS_TO_HISTORY)
        if self._replays_parent:
            self._first_thread = parent or string(payload.get("id"))
        else:
            self._first_thread = self._first_thread or string(payload.get("id"))

    def _origin(self, *position: object) -> str | None:
        return self._first_thread and f"{self._first_thread} {position}"

    def _context(self, payload: Record) -> None:
        if cwd := string(payload.get("cwd")):
            self._cwd = cwd
        if source := string(payload.get("source")):
            self._run.is_attended = IS_ATTENDED.get(source)
        self._run.note_id(string(payload.get("id")))
        self._run.note_project(self._cwd)

    def _note_reply(self, key: object, spend: Spend) -> None:
        self._run.spend(spend, key, first_call=self._first_call, origin=self._origin(key, spend.output))
        self._first_call = self._run.calls + 1

    def _item(self, item: Record, time: float | None) -> None:
        kind = string(item.get("type"))
        if kind is None:
            return
        id = string(item.get("call_id"))
        if kind == "message":
            self._message(item, time)
        elif kind == "custom_tool_call" and item.get("name") == code_mode.TOOL:
            source = ToolCall(code_mode.TOOL, command=text_of(item.get("input")))
            self._scripts[id] = _Script(source, self._run.calls)
        elif kind.startswith("tool_search"):
            pass  # it loads the definitions of tools, and is answered with no output
        elif kind.endswith("_call"):
            self._tool_call(item, kind, id, time)
        elif kind.endswith("_output"):
            self._output(item.get("output"), id, time)

    def _message(self, item: Record, time: float | None) -> None:
        match item.get("role"):
            case "user":
                self._run.prompt(text_of(item.get("content")), time)
            case "assistant":
                self._run.message(text_of(item.get("content")), time)

    def _tool_call(self, item: Record, kind: str, id: str | None, time: float | None) -> None:
        name = string(item.get("name")) or kind.removesuffix("_call")
        arguments = arguments_of(first_filled(item, "arguments", "input", "action"))
        call, cell = describe(name, arguments, self._cwd), identifier(arguments.get("cell_id"))
        if cell and cell in self._cells:
            self._waits[id] = cell, call
            return
        self._call(call, id, time)
        if id is None:  # a web search, whose result is not recorded
            self._run.result(None, "", cancelled=True)

    def _output(self, output: object, id: str | None, time: float | None) -> None:
        if isinstance(output, dict):
            output = output.get("content")
        if id in self._scripts:
            self._end_script(id, text_of(output), time)
        elif id in self._waits:
            self._end_wait(id, text_of(output), time)
        else:
            self._run.result(id, text_of(output), time)
        self._batch += 1

    def _inner_call(self, item: Record, time: float | None) -> None:
        """In code mode the calls that a script makes show only as completed items."""
        id = string(item.get("id"))
        if item.get("type") == "CommandExecution":
            self._inner_calls += 1
            self._call(describe("exec_command", {"cmd": item.get("command")}, folder_of(item, self._cwd)), id, time)
            self._run.result(id, text_of(item.get("aggregated_output")), exit_code=integer(item.get("exit_code")))
        elif item.get("type") == "FileChange":
            self._inner_calls += 1
            self._call(describe("apply_patch", {"changes": item.get("changes")}, self._cwd), id, time)
            self._run.result(id, text_of(item.get("stdout")), is_error=item.get("status") == "failed")

    def _end_script(self, id: str | None, text: str, time: float | None) -> None:
        """A script is a call of its own if it failed or made no call that shows, as with a rejected patch."""
        script = self._scripts.pop(id)
        made_no_call = self._run.calls == script.calls_before
        if made_no_call or text.startswith("Script failed"):
            self._call(code_mode.call_in(script.source.command or "", self._cwd), id, time)
            self._run.result(id, text, time)
        if cell := yielded_cell(text):
            self._cells[cell] = self._inner_calls

    def _end_wait(self, id: str | None, text: str, time: float | None) -> None:
        """A wait for a script is a call of its own on the same terms as the script."""
        cell, wait = self._waits.pop(id)
        saw_no_call = self._cells.pop(cell, None) == self._inner_calls
        if saw_no_call or text.startswith("Script failed"):
            self._call(wait, id, time)
            self._run.result(id, text, time)
        if yielded_cell(text):
            self._cells[cell] = self._inner_calls

    def _call(self, call: ToolCall, id: str | None, time: float | None) -> None:
        self._run.call(call, id, time, batch=str(self._batch), origin=self._origin(id, self._run.calls))


FORMAT = line_by_line(HOST.name, recognises, lambda run: Reader(run).add)
