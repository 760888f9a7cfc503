"""A hook's payload and its reply, free of host detail."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from loopwarden.decoding.fields import Record, arguments_of, identifier, string
from loopwarden.decoding.tools import describe
from loopwarden.engine.events import MAIN_AGENT, ToolCall
from loopwarden.redact import excerpt, masked_id

Kind = Literal["start", "prompt", "before", "after", "batch", "turn_end", "end"]


class PayloadError(Exception):
    """The message says what is wrong, and quotes none of the payload's text."""


class HookEvent(Struct):
    event: str  # the host's name for it
    kind: Kind
    run: str
    cwd: str | None
    agent: str = MAIN_AGENT
    text: str = ""  # the prompt, or the turn's last message
    call: ToolCall | None = None  # about to be made
    results: list[ToolCall] = []
    transcript: str | None = None
    takes_context: bool = False  # what we reply reaches the model
    marks_batches: bool = False  # a "batch" moment ends each reply's calls
    knows_folder: bool = False  # a result says which folder its command started in
    own_folders: tuple[str, ...] = ()  # where the host has its agent keep plans and notes, in no task's scope
    delegates: bool = False  # the call runs a subagent whose own calls look like its parent's


class Reply(Struct):
    context: str = ""  # for the model
    deny: str = ""  # why the call is refused
    stop: str = ""  # why the turn ends now
    hold: str = ""  # why the turn may not end yet
    news: list[str] = []  # for the person: cases that opened
    warnings: list[str] = []  # for the person: anything else

    @property
    def notice(self) -> str:
        return "\n".join(f"loopwarden: {line}" for line in (*self.news, *self.warnings))


def event_of(payload: Record, kinds: dict[str, Kind | None]) -> HookEvent | None:
    """The fields that the hosts with command hooks share. `kinds` maps known events, to None if we pass on them."""
    event, run = string(payload.get("hook_event_name")), string(payload.get("session_id"))
    if event is None or event not in kinds:
        raise PayloadError(f"its event {excerpt(str(event), 40)!r} is unknown")
    if (kind := kinds[event]) is None:
        return None
    if run is None:
        raise PayloadError("it had no session_id")
    agent = masked_id(string(payload.get("agent_id")) or MAIN_AGENT)
    return HookEvent(
        event,
        kind,
        masked_id(run),
        string(payload.get("cwd")),
        agent,
        transcript=string(payload.get("transcript_path")),
    )


def call_from(told: Record, cwd: str | None) -> ToolCall:
    call = describe(string(told.get("tool_name")) or "unknown", arguments_of(told.get("tool_input")), cwd)
    id = identifier(told.get("tool_use_id"))
    return replace(call, id=id and masked_id(id))
