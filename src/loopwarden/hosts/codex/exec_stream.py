"""The stream of `codex exec --json`."""

from collections.abc import Iterator

from loopwarden.decoding.fields import Record, arguments_of, first_filled, integer, mapping, string, text_of
from loopwarden.decoding.format import Format, KnownBy
from loopwarden.decoding.recording import Recording, StartRun
from loopwarden.decoding.source import Source
from loopwarden.decoding.tools import describe
from loopwarden.hosts.codex.spec import HOST

_CALLS = ("command_execution", "file_change", "mcp_tool_call", "web_search", "collab_tool_call")
_MESSAGES = ("agent_message", "assistant_message")
_ARGUMENT_KEYS = ("command", "changes", "query", "prompt")


def recognises(record: Record) -> bool:
    return record.get("type") in ("thread.started", "turn.started", "item.started", "item.completed")


def read(records: Iterator[Record], start: StartRun, source: Source) -> None:
    reader = _Reader(start())
    for record in records:
        reader.add(record)


class _Reader:
    def __init__(self, run: Recording) -> None:
        self._run = run
        self._threads = 0  # a resumed thread numbers its items from 0 again
        self._batch = 0

    def add(self, record: Record) -> None:
        match record.get("type"):
            case "thread.started":
                self._run.note_id(string(record.get("thread_id")))
                self._threads += 1
            case "item.started":
                self._begin(mapping(record, "item"))
            case "item.completed":
                self._complete(mapping(record, "item"))
                self._batch += 1

    def _begin(self, item: Record) -> None:
        kind = _kind_of(item)
        if kind is None or kind not in _CALLS:
            return
        arguments = {key: item[key] for key in _ARGUMENT_KEYS if key in item} | arguments_of(item.get("arguments"))
        call = describe(string(item.get("tool")) or kind, arguments)
        self._run.call(call, self._id_of(item), batch=str(self._batch), is_id_unique=True)

    def _complete(self, item: Record) -> None:
        kind = _kind_of(item)
        if kind in _MESSAGES:
            self._run.message(text_of(item))
        elif kind in _CALLS:
            self._begin(item)  # not every call has a record of its start
            self._run.result(
                self._id_of(item),
                _output_of(item),
                exit_code=integer(item.get("exit_code")),
                is_error=item.get("status") in ("failed", "declined"),
                cancelled=kind == "web_search" or item.get("status") == "in_progress",
            )

    def _id_of(self, item: Record) -> str:
        return f"{self._threads}/{item.get('id')}"


def _kind_of(item: Record) -> str | None:
    return string(first_filled(item, "type", "item_type"))


def _output_of(item: Record) -> str:
    output = item.get("aggregated_output") or mapping(item, "result").get("content")
    return text_of(output or mapping(item, "error").get("message"))


FORMAT = Format(HOST.name, KnownBy.RECORD_TYPE, recognises, read)
