"""What happens in a run."""

from typing import Any, Literal, NamedTuple

from msgspec import Struct

from loopwarden.engine.outline import PlanState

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
    rewinds: bool = False  # the conversation goes on from an earlier point, and the agent forgets what came after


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
    number: int | None = None  # its position in the run, where results come out of order
    batch: str | None = None  # shared by the calls that one reply made together
    time: float | None = None  # seconds since the epoch


class Replacement(NamedTuple):
    path: str
    old: str | None  # None where the whole file is written
    new: str


class Arguments(Struct, frozen=True):
    """A call's arguments, whatever its tool calls them."""

    text: str = ""  # all that matter, in a fixed order
    subject: str = ""  # the one that says best what the call is about, such as a query
    values: tuple[str, ...] = ()  # those that say what is asked, without their names
    search_terms: str = ""
    search_scope: str = ""  # which files are searched, beside the path
    plan: PlanState | None = None  # of the to-do list that it writes
    code: str = ""  # for an interpreter
    keys: str = ""  # typed into a running program


class Edit(Struct, frozen=True):
    """What an editing tool is asked to change."""

    paths: tuple[str, ...] = ()
    replacements: tuple[Replacement, ...] = ()
    moved_to: tuple[str, ...] = ()
    patch: str = ""  # where the change comes as one
    is_opaque: bool = False  # the record names at most the files, and not the change


class NeutralCall(ToolCall, frozen=True):
    """A call as the engine and the gates get it from `decoding.neutral`. `input` is empty: these stand for it."""

    arguments: Arguments = Arguments()
    edit: Edit = Edit()
    tool_waits: bool = False
    tool_looks_up: bool = False  # its name or its arguments say that it only fetches an answer
    tool_delegates: bool = False  # it hands a brief to another agent
    tool_steps_debugger: bool = False
    tool_is_external: bool = False  # a server's, whose effect is unknown
    says_nothing_found: bool = False
    says_not_applied: bool = False
    says_terminal_is_busy: bool = False


Event = Prompt | Message | ToolCall
NeutralEvent = Prompt | Message | NeutralCall
