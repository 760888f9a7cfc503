"""A turn that the agent wants to end, with all that the gates need to review it in another process."""

from pathlib import Path

from msgspec import Struct

from loopwarden.gates.declaration import Declaration
from loopwarden.gates.entries import Checked, Stamped
from loopwarden.gates.ledger import Gated
from loopwarden.gates.roots import Roots
from loopwarden.gates.scope import Patterns
from loopwarden.gates.work import Span, Work

_CLOSING_MARKS = " \n*_)"  # what can follow a question mark


class TurnInRepository(Struct):
    root: str
    gated: Gated
    declared: Declaration  # as it is now
    scope: Patterns | None  # the one in force
    earlier: Checked | None  # the latest decision
    others: list[Span] = []  # other runs' calls during this turn

    @property
    def work(self) -> Work:
        return self.gated.work


class Turn(Struct, frozen=True):
    run: str
    thread: str | None
    time: float  # at which the agent tried to end it
    prompted_at: float
    repositories: list[TurnInRepository]  # those in which it has open work
    roots_with_check: set[str]  # of all that the run knows
    refusals: int
    handoff: Stamped | None
    asks: bool  # the agent's last message is a question
    stopped: str  # why the agent may not go on, if it may not


def turn_of(roots: Roots, thread: str | None, last_message: str, *, stopped: str) -> Turn:
    ledger = roots.ledger
    return Turn(
        run=roots.run,
        thread=thread,
        time=roots.now,
        prompted_at=ledger.prompted_at,
        repositories=[_turn_in(root, roots) for root in ledger.open_work],
        roots_with_check={root for root, gated in ledger.repositories.items() if gated.pinned.check},
        refusals=ledger.refusals,
        handoff=ledger.handoff,
        asks=last_message.rstrip(_CLOSING_MARKS).endswith("?"),
        stopped=stopped,
    )


def _turn_in(root: str, roots: Roots) -> TurnInRepository:
    return TurnInRepository(
        root=root,
        gated=roots.ledger.repositories[root],
        declared=roots.declared(Path(root)),
        scope=roots.scope_of(Path(root)),
        earlier=roots.ledger.checks.get(root),
    )
