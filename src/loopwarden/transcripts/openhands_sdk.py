"""The events of the OpenHands SDK, which replaced those of the classic agent."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from loopwarden.decoding.envelopes import NO_EXIT_YET
from loopwarden.decoding.fields import (
    Record,
    arguments_of,
    first_filled,
    integer,
    mapping,
    mappings,
    string,
    text_of,
    time_of,
)
from loopwarden.decoding.format import Format, KnownBy
from loopwarden.decoding.recording import Recording, StartRun
from loopwarden.decoding.source import Source
from loopwarden.decoding.tools import describe, tool_name
from loopwarden.hosts.spec import PartFiles
from loopwarden.regexes import regex
from loopwarden.transcripts.openhands import EVENTS_TO_TELL, add_text

# The SDK writes a file for each event, and the first stands for the run.
PARTS = PartFiles(transcript="event-00000-*.json", part="event-*.json")

_NUMBERED = regex(r"event-(\d{1,12})-")
_RESULTS = ("ObservationEvent", "AgentErrorEvent", "UserRejectObservation")
_EVENTS = ("SystemPromptEvent", "MessageEvent", "ActionEvent", *_RESULTS)


def recognises(record: Record) -> bool:
    return any(map(_is_event, [record, *mappings(record.get("history"))[:EVENTS_TO_TELL]]))


def read(records: Iterator[Record], start: StartRun, source: Source) -> None:
    later_files = _files_after(source)
    loose: _Reader | None = None
    for record in chain(records, chain.from_iterable(map(source.records_of_part, later_files))):
        if _is_event(record):
            if loose is None:
                loose = _Reader(start(), _conversation_of(source.names[0]) if later_files else None)
            loose.add(record)
        elif recognises(record):
            reader = _Reader(start(), string(record.get("instance_id")))
            for event in mappings(record["history"]):
                reader.add(event)


def _is_event(record: Record) -> bool:
    """A conversation can start with any kind of event, such as a hook's."""
    kind = string(record.get("kind")) or ""
    return kind in _EVENTS or (kind.endswith("Event") and {"id", "source", "timestamp"} <= record.keys())


def _files_after(source: Source) -> list[Path]:
    if _number_of(source.path) != 0:
        return []
    files = source.parts_in(lambda first: first.parent, PARTS.part, nested=False)
    return sorted((file for file in files if _number_of(file) != 0), key=lambda file: _number_of(file) or 0)


def _number_of(file: Path) -> int | None:
    numbered = _NUMBERED.match(file.name)
    return int(numbered[1]) if numbered else None


def _conversation_of(file: Path) -> str | None:
    return file.parent.parent.name if file.parent.name == "events" else None


class _Reader:
    def __init__(self, run: Recording, id: str | None = None) -> None:
        self._run = run
        self._run.note_id(id)
        self._cwd: str | None = None
        self._actions: dict[str | None, str | None] = {}  # by the model's call id, which need not be unique

    def add(self, event: Record) -> None:
        time = time_of(event.get("timestamp"))
        if event.get("kind") == "MessageEvent":
            add_text(event, text_of(mapping(event, "llm_message").get("content")), time, self._run)
        elif event.get("kind") == "ActionEvent":
            self._action(event, time)
        elif event.get("kind") in _RESULTS:
            self._result(event, time)

    def _action(self, event: Record, time: float | None) -> None:
        arguments = mapping(event, "action") or _raw_arguments(mapping(event, "tool_call"))
        arguments = {key: value for key, value in arguments.items() if key != "kind" and value is not None}
        id = self._actions[string(event.get("tool_call_id"))] = string(event.get("id"))
        self._run.message(text_of(event.get("thought")), time)
        described = describe(tool_name(event.get("tool_name")), arguments, self._cwd)
        self._run.call(described, id, time, batch=string(event.get("llm_response_id")))

    def _result(self, event: Record, time: float | None) -> None:
        seen = mapping(event, "observation")
        details = mapping(seen, "metadata")
        if cwd := string(details.get("working_dir")):
            self._cwd = cwd
            self._run.note_late_folder(cwd)
        code = integer(details.get("exit_code") if seen.get("exit_code") is None else seen["exit_code"])
        error = text_of(event.get("error") or seen.get("error"))
        text = error or text_of(first_filled(seen, "content", "output"))
        if code == NO_EXIT_YET:
            text += text_of(details.get("suffix"))
        self._run.result(
            self._actions.pop(string(event.get("tool_call_id")), None),
            text,
            time,
            exit_code=code,
            is_error=bool(error or seen.get("is_error")),
            cancelled=event["kind"] == "UserRejectObservation",
        )


def _raw_arguments(call: Record) -> Record:
    """The arguments as the model gave them, for a call that was too malformed to become an action."""
    function = mapping(call, "function") or call
    return arguments_of(function.get("arguments"))


FORMAT = Format("openhands", KnownBy.KEYS, recognises, read)
