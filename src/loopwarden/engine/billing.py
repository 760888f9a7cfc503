"""What some calls of a run cost in time, tokens and money. Scans and live runs both reckon by this."""

from bisect import bisect_left, bisect_right
from collections.abc import Container, Iterator, Sequence
from operator import attrgetter
from typing import Protocol

from msgspec import Struct

from loopwarden.engine.spent import DOLLAR_DECIMALS, SECOND_DECIMALS, Spent
from loopwarden.engine.worklog import Worklog

_REACH = 50  # calls of other agents, or of its own batch, that may lie between a reply and a call that it made

_call_of = attrgetter("call")


class Reply(Protocol):
    """One reply of the model."""

    @property
    def call(self) -> int:
        """The first that it made or, if it only spoke, the next of the run."""

    @property
    def agent(self) -> str: ...


class ReplyWithPrice(Reply, Protocol):
    @property
    def tokens(self) -> int: ...

    @property
    def dollars(self) -> float: ...

    @property
    def basis(self) -> str:
        """See `pricing.Basis`."""


class Bill(Struct, frozen=True, array_like=True):
    seconds: dict[int, float | None]  # by the number of each call
    shares: dict[int, float]  # of replies, by their position; one that made several calls is shared among them

    def without(self, calls: Container[int], replies: Container[int]) -> "Bill":
        return Bill(
            {number: seconds for number, seconds in self.seconds.items() if number not in calls},
            {position: share for position, share in self.shares.items() if position not in replies},
        )

    def spent(self, replies: Sequence[ReplyWithPrice]) -> Spent:
        """There is no cost unless every reply has a price: half a sum would mislead."""
        paid = [(replies[position], share) for position, share in self.shares.items()]
        known_seconds = [seconds for seconds in self.seconds.values() if seconds is not None]
        bases = {reply.basis for reply, _ in paid}
        has_price = bool(paid) and "assumed" not in bases
        return Spent(
            calls=len(self.seconds),
            seconds=round(sum(known_seconds), SECOND_DECIMALS) if known_seconds else None,
            tokens=int(sum(reply.tokens * share for reply, share in paid)) or None,
            dollars=round(sum(reply.dollars * share for reply, share in paid), DOLLAR_DECIMALS) if has_price else None,
            estimated=has_price and "family" in bases,
        )


def bill_for_loop(calls: Sequence[int], log: Worklog, replies: Sequence[Reply]) -> Bill:
    """A loop's time starts with its first result. What is said between its calls is a part of it.

    The calls are in order, and the replies in the order of their calls.
    """
    billed = set(calls)
    seconds: dict[int, float | None] = {}
    for number in calls:
        work = log.calls.get(number)
        if work is None or work.seconds is None:
            seconds[number] = None
        else:
            before = 0 if number == calls[0] else work.seconds
            seconds[number] = before + (work.seconds_after if number + 1 in billed else 0)
    return Bill(seconds, _shares(calls, log, replies, with_words=True))


def bill_for_calls(calls: Sequence[int], log: Worklog, replies: Sequence[Reply]) -> Bill:
    """These calls alone: the replies that made them, and the time since the call before each."""
    seconds = {number: work.seconds for number in calls if (work := log.calls.get(number))}
    return Bill(seconds, _shares(sorted(calls), log, replies, with_words=False))


def _shares(calls: Sequence[int], log: Worklog, replies: Sequence[Reply], *, with_words: bool) -> dict[int, float]:
    billed = set(calls)
    shares: dict[int, float] = {}
    answered: set[int] = set()
    for position in _positions_near(calls, replies):
        made = _made_by(replies[position], log)
        if not made:
            continue
        only_spoke = made[0] in answered  # a later reply made that call
        answered.add(made[0])
        if only_spoke:
            is_inside_the_loop = with_words and made[0] in billed and made[0] != calls[0]
            share = float(is_inside_the_loop)
        else:
            share = len(billed.intersection(made)) / len(made)
        if share:
            shares[position] = share
    return shares


def _positions_near(calls: Sequence[int], replies: Sequence[Reply]) -> Iterator[int]:
    """Of the replies that may have made one of the calls, each once and the latest first."""
    limit = len(replies)
    for number in reversed(calls):
        start = bisect_left(replies, max(number - _REACH, 1), key=_call_of)
        yield from reversed(range(start, min(bisect_right(replies, number, key=_call_of), limit)))
        limit = min(limit, start)


def _made_by(reply: Reply, log: Worklog) -> list[int]:
    """The agent's next call, with the others of its batch."""
    if log.calls.get(reply.call) is None:  # it is yet to end, or has been forgotten
        return [reply.call]
    made: list[int] = []
    batch = None
    for number in range(reply.call, reply.call + _REACH):
        work = log.calls.get(number)
        if work is None or work.agent != reply.agent:
            continue
        is_of_the_batch = not made or (work.batch is not None and work.batch == batch)
        if not is_of_the_batch:
            break
        made.append(number)
        batch = work.batch
    return made
