"""What the journal holds about a run. Its state is these, applied in order.

This is a stored format, which releases share. Never change or remove a tag or a field's encoded name. A new field needs
a default. A new kind needs nothing more: `codec.py` stores it so that earlier releases pass over it.
"""

from msgspec import Struct, field

from loopwarden.budget.entries import BudgetEntry
from loopwarden.engine.endings import RunEnding
from loopwarden.engine.hints import Hint
from loopwarden.engine.ladder import Action
from loopwarden.engine.observations import Role, SeenPrompt
from loopwarden.engine.restarts import Restarts
from loopwarden.engine.rules import Mode, Rules
from loopwarden.engine.stored import StoredCall, StoredMessage
from loopwarden.gates.entries import GateEntry


class Configured(Struct, frozen=True, tag="configured"):
    mode: Mode
    rules: Rules


class Opened(Struct, frozen=True, tag="opened"):
    """The run has started, or is heard from again after its end."""

    project: str
    time: float
    thread: str | None = None  # in an IDE that has threads of its own
    server: str | None = None  # where that IDE takes reports
    transcript: str | None = None


class Ended(Struct, frozen=True, tag="ended"):
    time: float


class Began(Struct, frozen=True, tag="began"):
    """A call before its result. Results come out of order, so it takes its number here."""

    number: int
    id: str | None
    agent: str
    call_key: str = field(name="call")
    role: Role
    cwd: str | None
    batch: str | None
    time: float
    delegates: bool = False
    channel: str = ""  # through which its hook came


class BatchEnded(Struct, frozen=True, tag="batch"):
    agent: str
    time: float | None = None


class Heard(Struct, frozen=True, tag="heard"):
    """A payload that has no id, so that its second copy is known."""

    digest: str
    channel: str
    time: float
    copy: bool = False


class Told(Struct, frozen=True, tag="told"):
    """A verdict that was delivered."""

    action: Action
    case: int
    message: str
    at: int  # the latest call
    time: float
    calls: tuple[int, ...] = ()  # some of the case's, by which it is found again


class Hinted(Struct, frozen=True, tag="hinted"):
    """A hint that was given."""

    hint: Hint
    time: float


class Attended(Struct, frozen=True, tag="attended"):
    """The host has said whether a person would answer the agent's question."""

    is_attended: bool


class Ticked(Struct, frozen=True, tag="ticked"):
    """A limit on time has been looked at."""

    time: float


class Restarted(Struct, frozen=True, tag="restarted"):
    """The run was started on the task of the run before it, with no person between."""

    earlier: Restarts
    pause: float  # seconds
    briefing: str  # empty if the agent was told nothing
    time: float
    transcripts: tuple[str, ...] = ()  # of the latest few runs before it


class Rested(Struct, frozen=True, tag="rested"):
    """The only turn of a run is over."""

    ending: RunEnding
    time: float


class Followed(Struct, frozen=True, tag="followed"):
    """Another run has been started on this one's task."""


class Halted(Struct, frozen=True, tag="halted"):
    """The run was ended for a loop, and not by the ladder."""

    reason: str
    time: float


class Named(Struct, frozen=True, tag="named"):
    agent: str
    agent_type: str


class Mentioned(Struct, frozen=True, tag="mentioned"):
    """Something that the person is told only once."""

    message: str


class Withheld(Struct, frozen=True, tag="withheld"):
    """All that waits for a hook whose reply the person gets to see."""

    notices: list[str]


class Dismissed(Struct, frozen=True, tag="dismissed"):
    case: int
    calls: tuple[int, ...] = ()  # as in `Told`


class Undismissed(Struct, frozen=True, tag="undismissed"):
    """The person has taken a dismissal back."""

    case: int
    calls: tuple[int, ...] = ()  # as in `Told`


class Reset(Struct, frozen=True, tag="reset"):
    pass


Entry = (
    StoredCall
    | SeenPrompt
    | StoredMessage
    | Configured
    | Opened
    | Ended
    | Began
    | BatchEnded
    | Heard
    | Told
    | Hinted
    | Attended
    | Ticked
    | Restarted
    | Rested
    | Followed
    | Halted
    | Named
    | Mentioned
    | Withheld
    | Dismissed
    | Undismissed
    | Reset
    | GateEntry
    | BudgetEntry
)
