"""What the journal holds about a run's spending. `live/journal/entries.py` says how these may change."""

from msgspec import Struct

from loopwarden.decoding.usage import Bookmark
from loopwarden.settings import Budget


class Job(Struct, frozen=True):
    """One `run --guard`. Its limits are for all the runs that its command starts, together."""

    id: str
    started: float
    limits: Budget = Budget()
    pipe: str = ""  # on which the guard hears of its runs


class Charge(Struct, frozen=True, array_like=True):
    """One reply of the model. A later charge with the same key replaces it."""

    key: str
    time: float
    agent: str
    call: int  # the first that it made, or would have made; 0 from before the hooks
    tokens: int
    dollars: float
    basis: str  # see `pricing.Basis`


class Metered(Struct, frozen=True, tag="metered"):
    charges: list[Charge]
    bookmarks: dict[str, Bookmark]  # those that have moved


class Limited(Struct, frozen=True, tag="limited"):
    """The limits that hold for the run from here on."""

    own: Budget
    repository: Budget

    @property
    def in_force(self) -> Budget:
        return self.own.lowered_to(self.repository)


class Guarded(Struct, frozen=True, tag="guarded"):
    job: Job | None  # None once the run goes on without it


class Elsewhere(Struct, frozen=True, tag="elsewhere"):
    """What other runs have spent of the limits that they share with this one."""

    day: str = ""
    daily_dollars: float = 0
    job_dollars: float = 0
    job_calls: int = 0


class Warned(Struct, frozen=True, tag="warned"):
    whom: str  # an agent, or the person and the limit
    at: float


class Exhausted(Struct, frozen=True, tag="exhausted"):
    """The run was stopped at a limit."""

    reason: str
    time: float


class Lifted(Struct, frozen=True, tag="lifted"):
    """The person lets the run go on: each limit that it has reached counts anew from here."""


BudgetEntry = Metered | Limited | Guarded | Elsewhere | Warned | Exhausted | Lifted
