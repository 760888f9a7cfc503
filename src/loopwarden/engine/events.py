"""What happens in a run, free of host detail."""

from typing import Any, Literal

from msgspec import Struct

MAIN_AGENT = "main"

# All that we say to an agent starts with one of these, so that we know it when it comes back in a transcript.
OWN_WORDS = "[loopwarden]"
OWN_REFUSAL = f"{OWN_WORDS} Call refused."
OWN_STOP = f"{OWN_WORDS} Stopped:"

ToolKind = Literal["shell", "edit", "read", "search", "other"]

Ending = Literal[
    "finished",
    "running",  # sent to the background, or polled while still at work
    "timeout",
    "refused",  # by a rule, a hook or a sandbox
    "blocked",  # by our own ladder, which says nothing about the failure behind it
    "cancelled",  # by the person or with a sibling, or the result is missing: no attempt was made
]


class Prompt(Struct, frozen=True):
    """Text put to the agent. `automatic` marks what no person typed, such as hook feedback."""

    text: str
    agent: str = MAIN_AGENT
    automatic: bool = False
    time: float | None = None


class Message(Struct, frozen=True):
    """Prose from the agent."""

    text: str
    agent: str = MAIN_AGENT
    time: float | None = None


class ToolCall(Struct, frozen=True):
    """A call with its result. `None` in `exit_code` or `is_error` means unknown."""

    tool: str
    kind: ToolKind = "other"
    input: dict[str, Any] = {}
    command: str | None = None
    path: str | None = None
    cwd: str | None = None
    output: str = ""
    exit_code: int | None = None
    is_error: bool | None = None
    ending: Ending = "finished"
    agent: str = MAIN_AGENT
    id: str | None = None
    number: int | None = None  # its place in the run, where results come out of order
    batch: str | None = None  # shared by the calls that one reply made together
    time: float | None = None  # seconds since the epoch


Event = Prompt | Message | ToolCall
