"""The stream of `codex exec --json`."""

from collections.abc import Iterator

from loopwarden.decoding.fields import Record, arguments_of, integer, mapping, string, text_of
from loopwarden.decoding.recording import Recording, StartRun
from loopwarden.decoding.source import Source
from loopwarden.decoding.tools import describe

_CALLS = ("command_execution", "file_change", "mcp_tool_call", "web_search", "collab_tool_call")


def recognises(record: Record) -> bool:
    return record.get("type") in ("thread.started", "turn.started", "item.started", "item.completed")


def read(records: Iterator[Record], start: StartRun, source: Source) -> None:
    run = start()
    threads = batch = 0
    for record in records:
        kind = record.get("type")
        if kind == "thread.started":
            run.id = run.id or string(record.get("thread_id"))
            threads += 1  # a resumed thread numbers its items from 0 again
        elif kind in ("item.started", "item.completed"):
            item = mapping(record, "item")
            _add(item, f"{threads}/{item.get('id')}", str(batch), kind == "item.completed", run)
            batch += kind == "item.completed"


def _add(item: Record, id: str, batch: str, completed: bool, run: Recording) -> None:
    kind = item.get("type") or item.get("item_type")
    if kind in ("agent_message", "assistant_message") and completed:
        run.message(text_of(item))
    if kind not in _CALLS:
        return
    arguments = {key: item[key] for key in ("command", "changes", "query", "prompt") if key in item}
    run.call(
        describe(string(item.get("tool")) or kind, arguments | arguments_of(item.get("arguments"))), id, batch=batch
    )
    if completed:
        output = item.get("aggregated_output") or mapping(item, "result").get("content")
        run.result(
            id,
            text_of(output or mapping(item, "error").get("message")),
            exit_code=integer(item.get("exit_code")),
            is_error=item.get("status") in ("failed", "declined"),
            cancelled=kind == "web_search" or item.get("status") == "in_progress",
        )
