"""A recorded run's replies, each with its price."""

from collections.abc import Iterable
from operator import attrgetter

from msgspec import Struct

from loopwarden.decoding.recording import Spend
from loopwarden.engine.spent import Spent, run_spent
from loopwarden.pricing import price_by_total, price_of


class UnpricedReply(Struct, frozen=True, gc=False):
    call: int
    agent: str
    mark: int


class PricedReply(Struct, frozen=True, array_like=True, gc=False):
    call: int
    agent: str
    tokens: int
    dollars: float
    basis: str


def unpriced_replies(spends: Iterable[Spend]) -> list[UnpricedReply]:
    """In the order of their calls, as are the priced ones."""
    replies = (UnpricedReply(spend.first_call, spend.agent, spend.mark) for spend in spends if spend.tokens)
    return sorted(replies, key=attrgetter("call"))


def priced_replies(spends: Iterable[Spend], totals: dict[str | None, Spend], time: float | None) -> list[PricedReply]:
    """`time` stands in for a reply's own."""
    replies = (_priced(spend, totals, time) for spend in spends if spend.tokens)
    return sorted(replies, key=attrgetter("call"))


def _priced(spend: Spend, totals: dict[str | None, Spend], time: float | None) -> PricedReply:
    price = price_of(spend, time)
    if price.basis != "known" and spend.model in totals:
        price = price_by_total(spend, totals[spend.model], time)
    return PricedReply(spend.first_call, spend.agent, spend.tokens, *price)


def spent_in_all(calls: int, seconds: float | None, replies: list[PricedReply]) -> Spent:
    tokens = sum(reply.tokens for reply in replies)
    dollars = sum(reply.dollars for reply in replies if reply.basis != "assumed")
    return run_spent(calls, seconds, tokens, dollars, {reply.basis for reply in replies})
