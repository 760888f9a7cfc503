"""The events of the OpenHands SDK, which replaced those of the classic agent."""

from collections.abc import Iterator

from loopwarden.decoding.fields import Record, arguments_of, integer, mapping, mappings, moment, string, text_of
from loopwarden.decoding.recording import Recording, StartRun
from loopwarden.decoding.source import Source
from loopwarden.decoding.tools import describe

_RESULTS = ("ObservationEvent", "AgentErrorEvent", "UserRejectObservation")
_EVENTS = ("SystemPromptEvent", "MessageEvent", "ActionEvent", *_RESULTS)


def recognises(record: Record) -> bool:
    return any(event.get("kind") in _EVENTS for event in [record, *mappings(record.get("history"))[:5]])


def read(records: Iterator[Record], start: StartRun, source: Source) -> None:
    loose: _Reader | None = None
    for record in records:
        if record.get("kind") in _EVENTS:
            loose = loose or _Reader(start())
            loose.add(record)
        elif recognises(record):
            reader = _Reader(start(), string(record.get("instance_id")))
            for event in mappings(record["history"]):
                reader.add(event)


class _Reader:
    def __init__(self, run: Recording, id: str | None = None) -> None:
        self._run = run
        self._run.id = id
        self._cwd: str | None = None
        self._actions: dict[str | None, str | None] = {}  # by the model's call id, which need not be unique

    def add(self, event: Record) -> None:
        time = moment(event.get("timestamp"))
        if event.get("kind") == "MessageEvent":
            say = self._run.prompt if event.get("source") == "user" else self._run.message
            say(text_of(mapping(event, "llm_message").get("content")), time)
        elif event.get("kind") == "ActionEvent":
            self._action(event, time)
        elif event.get("kind") in _RESULTS:
            self._result(event, time)

    def _action(self, event: Record, time: float | None) -> None:
        call = mapping(event, "tool_call")
        arguments = mapping(event, "action") or arguments_of((mapping(call, "function") or call).get("arguments"))
        arguments = {key: value for key, value in arguments.items() if key != "kind" and value is not None}
        id = self._actions[string(event.get("tool_call_id"))] = string(event.get("id"))
        self._run.message(text_of(event.get("thought")), time)
        described = describe(string(event.get("tool_name")) or "unknown", arguments, self._cwd)
        self._run.call(described, id, time, batch=string(event.get("llm_response_id")))

    def _result(self, event: Record, time: float | None) -> None:
        seen = mapping(event, "observation")
        details = mapping(seen, "metadata")
        self._cwd = string(details.get("working_dir")) or self._cwd
        code = integer(details.get("exit_code") if seen.get("exit_code") is None else seen["exit_code"])
        error = text_of(event.get("error") or seen.get("error"))
        text = error or text_of(seen.get("content") or seen.get("output"))
        self._run.result(
            self._actions.pop(string(event.get("tool_call_id")), None),
            text + text_of(details.get("suffix")) if code == -1 else text,
            time,
            exit_code=code,
            is_error=bool(error or seen.get("is_error")),
            cancelled=event["kind"] == "UserRejectObservation",
        )
