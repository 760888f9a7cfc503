"""OpenHands: a list of events, or an evaluation's `output.jsonl` with one run a line."""

from collections.abc import Iterable, Iterator

from loopwarden.decoding.envelopes import NO_EXIT_YET
from loopwarden.decoding.fields import (
    Record,
    amount,
    identifier,
    integer,
    items,
    mapping,
    mappings,
    one_or_many,
    string,
    text_of,
    time_of,
)
from loopwarden.decoding.format import Format, KnownBy
from loopwarden.decoding.recording import Recording, StartRun
from loopwarden.decoding.source import Source
from loopwarden.decoding.tools import describe
from loopwarden.transcripts.chat_usage import chat_spend

EVENTS_TO_TELL = 5  # at the start of a history

_NO_CALLS = (
    "system",
    "message",
    "recall",
    "change_agent_state",
    "condensation",
    "condensation_request",
    "loop_recovery",
    "null",
)
_HOUSEKEEPING = (
    "thought",
    "blocking",
    "hidden",
    "confirmation_state",
    "impl_source",
    "is_static",
    "security_risk",
    "translated_ipython_code",
)


def recognises(record: Record) -> bool:
    return _is_event(record) or any(map(_is_event, _history(record)[:EVENTS_TO_TELL]))


def read(records: Iterator[Record], start: StartRun, source: Source) -> None:
    loose: _Reader | None = None
    for record in records:
        if _is_event(record):
            if loose is None:
                loose = _Reader(start())
            loose.add([record])
        elif history := _history(record):
            run = start()
            run.note_id(identifier(record.get("instance_id")))
            _Reader(run).add(history)


def _is_event(record: Record) -> bool:
    if "source" not in record:
        return False
    return isinstance(record.get("action"), str) or isinstance(record.get("observation"), str)


def _history(record: Record) -> list[Record]:
    # Early evaluations kept pairs of an action and its observation.
    return [event for item in items(record.get("history")) for event in mappings(one_or_many(item))]


class _Reader:
    def __init__(self, run: Recording) -> None:
        self._run = run
        self._cwd: str | None = None
        self._dollars = 0.0

    def add(self, events: Iterable[Record]) -> None:
        for event in events:
            time = time_of(event.get("timestamp"))
            if action := string(event.get("action")):
                self._action(action, event, time)
            elif event.get("observation") != "null":
                self._observation(event, time)

    def _action(self, action: str, event: Record, time: float | None) -> None:
        arguments = mapping(event, "args")
        if action == "message":
            add_text(event, text_of(arguments.get("content")), time, self._run)
        if action in _NO_CALLS or event.get("source") != "agent":
            return
        metadata = mapping(event, "tool_call_metadata")
        reply = mapping(metadata, "model_response")
        self._spend(event, reply)
        self._run.message(text_of(arguments.get("thought")), time)
        arguments = {key: value for key, value in arguments.items() if key not in _HOUSEKEEPING and value is not None}
        self._run.call(
            describe(action, arguments, self._cwd), identifier(event.get("id")), time, batch=string(reply.get("id"))
        )

    def _observation(self, event: Record, time: float | None) -> None:
        if event.get("observation") == "error" and event.get("cause") is None:
            # The call was too malformed to be recorded: all that is left is what the agent was told.
            self._run.prompt(text_of(event.get("content")), time, automatic=True)
            return
        extras = mapping(event, "extras")
        details = extras | mapping(extras, "metadata")
        if cwd := string(details.get("working_dir")):
            self._cwd = cwd
            self._run.note_late_folder(cwd)
        text = text_of(event.get("content"))
        exit_code = integer(details.get("exit_code"))
        if exit_code == NO_EXIT_YET:  # only the suffix says whether the command was even started
            text += text_of(details.get("suffix"))
        is_editors_error = exit_code is None and text.startswith("ERROR:")
        is_error = is_editors_error or event.get("observation") == "error"
        self._run.result(
            identifier(event.get("cause")),
            text,
            time,
            exit_code=exit_code,
            is_error=is_error or None,
            cancelled=event.get("observation") == "user_rejected",
        )

    def _spend(self, event: Record, reply: Record) -> None:
        if not (usage := mapping(reply, "usage")):
            return
        total = amount(mapping(event, "llm_metrics").get("accumulated_cost")) or self._dollars
        if total > self._dollars or not self._run.has_spend(string(reply.get("id"))):
            self._run.spend(chat_spend(reply, usage, total - self._dollars), string(reply.get("id")))
        self._dollars = total


def add_text(event: Record, text: str, time: float | None, run: Recording) -> None:
    if event.get("source") == "user":
        run.prompt(text, time)
    else:
        run.message(text, time)


FORMAT = Format("openhands", KnownBy.KEYS, recognises, read)
