"""The Python API: watch one run of any agent, in memory."""

from collections.abc import Iterable, Mapping
from typing import Any

import msgspec
from msgspec.structs import asdict, replace

from loopwarden.engine.cases import Case
from loopwarden.engine.events import Event, Message, Prompt, ToolCall
from loopwarden.engine.ladder import Ladder, Mode, Verdict
from loopwarden.engine.observing.calls import intent_of
from loopwarden.engine.redact import masked_id
from loopwarden.engine.rules import Kind
from loopwarden.engine.signals import Signal
from loopwarden.engine.tracker import Tracker
from loopwarden.settings import Settings, mistake_in
from loopwarden.transcripts import events
from loopwarden.transcripts.recording import Recording


class EventError(ValueError):
    """An event is malformed. The message names the field."""


class Monitor:
    """Follows one run, and says what to do about it. It uses no files, settings files, threads or processes.

    Give every event to `observe`, and in modes "block" and "stop" every call to `before` as well.
    A verdict counts as delivered once it is returned, so each nudge comes only once.
    """

    def __init__(
        self,
        mode: Mode = "nudge",
        *,
        threshold: int = 3,
        allow: Iterable[str] = (),
        detectors: Mapping[Kind, int | bool] | None = None,
    ) -> None:
        patterns = [allow] if isinstance(allow, str) else list(allow)
        chosen = {"mode": mode, "threshold": threshold, "allow": patterns, "detectors": dict(detectors or {})}
        for key, value in chosen.items():
            if mistake := mistake_in(key, value):
                raise ValueError(mistake)
        self._tracker = Tracker(msgspec.convert(chosen, Settings).rules)
        self._ladder = Ladder(self._tracker, mode)
        self._recording = Recording("events", self._see)

    @property
    def cases(self) -> list[Case]:
        """Open and closed, the oldest first."""
        return self._tracker.cases

    @property
    def signals(self) -> list[Signal]:
        return self._tracker.signals

    def observe(self, event: Event | Mapping[str, Any]) -> Verdict:
        """Take in a prompt, a message or a finished call: an event object, or a dict in the events format."""
        checked = _checked(event)
        if isinstance(checked, dict):
            events.add(checked, self._recording)
        else:
            self._see(checked)
        return self._delivered(self._ladder.after(masked_id(_agent_of(checked))))

    def before(self, call: ToolCall | Mapping[str, Any]) -> Verdict:
        """May this call be made? With "block" or "stop", give the agent `refusal` in place of a result."""
        checked = _checked({"type": "tool", **call} if isinstance(call, Mapping) else call)
        if isinstance(checked, dict) and checked["type"] == "tool":
            checked = replace(events.call_of(checked), agent=_agent_of(checked))
        if not isinstance(checked, ToolCall):
            raise EventError("type must be 'tool': only a call can be asked about beforehand")
        intent = intent_of(checked)
        verdict = self._delivered(self._ladder.before(intent))
        return self._delivered(self._ladder.before(intent), only="stop") or verdict

    def dismiss(self, case: Case | None = None) -> None:
        """The loop is intended: close this case, or all that are open."""
        for each in [case] if case else self.cases:
            self._ladder.dismiss(each.id)

    def reset(self) -> None:
        """Forget all cases and counts."""
        self._tracker.reset()

    def _see(self, event: Event) -> None:
        self._ladder.see(self._tracker.observe(replace(event, number=None) if isinstance(event, ToolCall) else event))

    def _delivered(self, verdict: Verdict, only: str | None = None) -> Verdict:
        if verdict.case is None or only not in (None, verdict.action):
            return Verdict()
        self._ladder.note(verdict.action, verdict.case.id)
        return verdict


def _checked(event: object) -> Event | dict[str, Any]:
    try:
        if isinstance(event, Prompt | Message | ToolCall):
            sound: Event = msgspec.convert(asdict(event), type(event))
            return _with_kind(sound) if isinstance(sound, ToolCall) else sound
        if isinstance(event, Mapping):
            events.validate(event)
            return dict(event)
    except ValueError as error:
        raise EventError(f"malformed event: {error}") from error
    raise EventError(f"an event is a Prompt, a Message, a ToolCall or a dict, not {type(event).__name__}")


def _with_kind(call: ToolCall) -> ToolCall:
    if call.kind != "other":
        return call
    guess = events.call_of(asdict(call) | {"kind": None})
    return replace(call, kind=guess.kind, command=guess.command, path=guess.path)


def _agent_of(event: Event | dict[str, Any]) -> str:
    return events.agent_of(event) if isinstance(event, dict) else event.agent
