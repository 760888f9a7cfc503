"""The Python API: watch one run of any agent, in memory."""

from collections.abc import Iterable, Mapping
from typing import Any

import msgspec
from msgspec.structs import asdict, replace

from loopwarden.decoding.neutral import neutral
from loopwarden.decoding.recording import Recording
from loopwarden.engine.cases import Case
from loopwarden.engine.events import MAIN_AGENT, Event, Message, Prompt, ToolCall
from loopwarden.engine.hints import Hint
from loopwarden.engine.ladder import Verdict
from loopwarden.engine.messages import with_passage
from loopwarden.engine.observing.calls import intent_of
from loopwarden.engine.observing.parsed import ParsedCall
from loopwarden.engine.rules import Kind, Mode
from loopwarden.engine.session import Session
from loopwarden.engine.signals import Signal
from loopwarden.redact import masked_id
from loopwarden.settings import Settings, mistake_in
from loopwarden.transcripts import events


class EventError(ValueError):
    """An event is malformed. The message names the field."""


class Monitor:
    """Follows one run, and says what to do about it. It uses no files, settings files, threads or processes.

    Give every event to `observe`, and in modes "block" and "stop" every call to `before` as well.
    A verdict counts as delivered once it is returned, so no nudge comes twice.
    `attended` says whether a person would answer the agent's question. With None, a prompt in mid-run means yes.
    A hint is no verdict: ask `take_hint` before each request to the model.
    """

    def __init__(
        self,
        mode: Mode = "nudge",
        *,
        threshold: int = 3,
        allow: Iterable[str] = (),
        detectors: Mapping[Kind, int | bool] | None = None,
        hints: bool = True,
        attended: bool | None = None,
    ) -> None:
        patterns = [allow] if isinstance(allow, str) else list(allow)
        chosen = {
            "mode": mode,
            "threshold": threshold,
            "allow": patterns,
            "detectors": dict(detectors or {}),
            "hints": hints,
        }
        for key, value in chosen.items():
            if mistake := mistake_in(key, value):
                raise ValueError(mistake)
        self._session = Session(msgspec.convert(chosen, Settings).rules, mode)
        self._session.is_attended = attended
        self._recording = Recording("events", self._see)

    @property
    def cases(self) -> list[Case]:
        """Open and closed, the oldest first."""
        return self._session.cases

    @property
    def hints(self) -> list[Hint]:
        """All that have been due, taken or not, the oldest first."""
        if self._session.mode == "watch":
            return []
        return self._session.hints

    @property
    def signals(self) -> list[Signal]:
        return self._session.signals

    def observe(self, event: Event | Mapping[str, Any]) -> Verdict:
        """Take in a prompt, a message or a finished call: an event object, or a dict in the events format."""
        checked = _checked(event)
        if isinstance(checked, dict):
            events.add(checked, self._recording)
        else:
            self._see(checked)
        verdict = self._session.deliver_due(masked_id(_agent_of(checked)))
        if verdict.action == "nudge":
            return replace(verdict, message=with_passage(verdict.message, self._session.latest_miss))
        return verdict

    def before(self, call: ToolCall | Mapping[str, Any]) -> Verdict:
        """May this call be made? With "block" or "stop", give the agent `refusal` in place of a result."""
        return self._session.deliver_before(intent_of(ParsedCall(neutral(_checked_call(call)))))

    def take_hint(self, agent: str = MAIN_AGENT) -> str:
        """A note for this agent's next request, or "". It comes once, and is not for the person."""
        hint = self._session.hint_for(masked_id(agent))
        if hint is None:
            return ""
        self._session.note_hint_given(hint.agent)
        return hint.message

    def dismiss(self, case: Case | None = None) -> None:
        """The loop is intended: close this case, or all that are open."""
        dismissed = [case] if case else self.cases
        for each in dismissed:
            self._session.dismiss(each.id)

    def reset(self) -> None:
        """Forget all cases and counts."""
        self._session.reset()

    def _see(self, event: Event) -> None:
        if isinstance(event, ToolCall):
            event = replace(event, number=None)  # calls are numbered as they are observed
        self._session.take(neutral(event))


def _checked(event: object) -> Event | dict[str, Any]:
    try:
        if isinstance(event, Prompt | Message | ToolCall):
            sound: Event = msgspec.convert(asdict(event), type(event))
            return _with_kind(sound)
        if isinstance(event, Mapping):
            events.validate(event)
            return dict(event)
    except ValueError as error:
        raise EventError(f"malformed event: {error}") from error
    raise EventError(f"an event is a Prompt, a Message, a ToolCall or a dict, not {type(event).__name__}")


def _checked_call(call: object) -> ToolCall:
    if isinstance(call, Mapping):
        call = {"type": "tool", **call}
    checked = _checked(call)
    if isinstance(checked, ToolCall):
        return checked
    if isinstance(checked, dict) and checked["type"] == "tool":
        return replace(events.call_of(checked), agent=events.agent_of(checked))
    raise EventError("type must be 'tool': only a call can be asked about beforehand")


def _with_kind(event: Event) -> Event:
    if not isinstance(event, ToolCall) or event.kind != "other":
        return event
    guess = events.call_of(asdict(event) | {"kind": None})
    return replace(event, kind=guess.kind, command=guess.command, path=guess.path)


def _agent_of(event: Event | dict[str, Any]) -> str:
    if isinstance(event, dict):
        return events.agent_of(event)
    return event.agent
