"""Pi's sessions, and the stream of `--mode json`.

A session's entries form a tree. They are read in the order in which they were written, as the hooks saw them.
"""

from loopwarden.decoding.fields import Record, mapping, mappings, string, text_of, time_of
from loopwarden.decoding.format import line_by_line
from loopwarden.decoding.recording import Recording
from loopwarden.decoding.tools import describe, tool_name
from loopwarden.hosts.pi.spec import HOST
from loopwarden.hosts.pi.usage import forked_at, meter, spend_in
from loopwarden.hosts.spec import Transcripts
from loopwarden.regexes import regex

# The transcript has a skill's whole text, where the extension gets the line as it was typed.
_SKILL = regex(r'<skill name="([^"]{1,200})"(?s:.*?)</skill>')


def recognises(record: Record) -> bool:
    if record.get("type") == "session":
        return "id" in record and "cwd" in record
    return record.get("type") == "message" and "parentId" in record and "role" in mapping(record, "message")


class _Reader:
    def __init__(self, run: Recording) -> None:
        self._run = run
        self._cwd: str | None = None
        self._forked_at: float | None = None
        self._entries: set[str] = set()
        self._latest_entry: str | None = None

    def add(self, record: Record) -> None:
        message = mapping(record, "message")
        time = time_of(record.get("timestamp") or message.get("timestamp"))
        if record.get("type") == "session":
            self._start(record)
            return
        self._follow_tree(record, time)
        entry = string(record.get("id"))
        origin = f"{HOST.name} {entry} {time}" if entry and time else None  # a fork keeps both
        is_whole = "parentId" in record or record.get("type") in ("message", "message_end")
        if not is_whole:  # a stream tells of a message many times as it grows
            return
        if spend := spend_in(record, self._forked_at):
            self._run.spend(spend, origin=origin)
        match message.get("role"):
            case "user":
                self._run.prompt(_as_typed(text_of(message.get("content"))), time)
            case "assistant":
                self._reply(message, time, origin)
            case "toolResult":
                self._result(message, time, origin)

    def _start(self, header: Record) -> None:
        self._cwd, self._forked_at = string(header.get("cwd")), forked_at(header)
        self._run.note_id(string(header.get("id")))
        self._run.note_project(self._cwd)
        self._run.is_fork |= self._forked_at is not None

    def _follow_tree(self, record: Record, time: float | None) -> None:
        """A parent that the file lacks shows damage, and no branch."""
        entry, parent = string(record.get("id")), string(record.get("parentId"))
        if entry is None or "parentId" not in record:
            return
        is_parent_known = parent is None or parent in self._entries
        if parent != self._latest_entry and is_parent_known:
            self._run.rewind(time)
        self._entries.add(entry)
        self._latest_entry = entry

    def _reply(self, message: Record, time: float | None, origin: str | None) -> None:
        self._run.message(text_of(message.get("content")), time)
        if message.get("stopReason") in ("aborted", "error"):  # whose calls are never made
            return
        batch = str(self._run.calls)
        for block in mappings(message.get("content")):
            if block.get("type") == "toolCall":
                call = describe(tool_name(block.get("name")), mapping(block, "arguments"), self._cwd)
                self._run.call(call, string(block.get("id")), time, batch=batch, origin=origin)

    def _result(self, message: Record, time: float | None, origin: str | None) -> None:
        id = string(message.get("toolCallId"))
        for nested in mappings(mapping(message, "nestedCalls").get("calls")):
            self._nested_call(nested, time, id, origin)
        self._run.result(id, text_of(message.get("content")), time, is_error=message.get("isError") is True)

    def _nested_call(self, nested: Record, time: float | None, batch: str | None, origin: str | None) -> None:
        """Of a call that another tool has made, only an error is on record."""
        id, status = string(nested.get("id")), nested.get("status")
        call = describe(tool_name(nested.get("name")), mapping(nested, "arguments"), self._cwd)
        self._run.call(call, id, time, batch=batch, origin=origin)
        text = text_of(nested.get("error"))
        self._run.result(id, text, time, is_error=status == "error", cancelled=status == "unfinished")


def _as_typed(prompt: str) -> str:
    if skill := _SKILL.match(prompt):
        return f"/skill:{skill[1]} {prompt[skill.end() :].strip()}"
    return prompt


_FORMAT = line_by_line(HOST.name, recognises, lambda run: _Reader(run).add)
TRANSCRIPTS = Transcripts(formats=(_FORMAT,), meter=meter)
