"""A recorded run's replies, each with its price."""

from operator import attrgetter

from msgspec import Struct

from loopwarden.decoding.recording import Recording, Spend
from loopwarden.engine.spent import Spent, run_spent
from loopwarden.pricing import price_by_total, price_of


class PricedReply(Struct, frozen=True, array_like=True, gc=False):
    call: int
    agent: str
    tokens: int
    dollars: float
    basis: str


def priced_replies(run: Recording, time: float | None) -> list[PricedReply]:
    """In the order of their calls. `time` stands in for a reply's own."""
    replies = []
    for spend in spends_in_order(run):
        price = price_of(spend, time)
        if price.basis != "known" and spend.model in run.totals:
            price = price_by_total(spend, run.totals[spend.model], time)
        replies.append(PricedReply(spend.first_call, spend.agent, spend.tokens, *price))
    return replies


def spends_in_order(run: Recording) -> list[Spend]:
    return sorted((spend for spend in run.spends.values() if spend.tokens), key=attrgetter("first_call"))


def spent_in_all(calls: int, seconds: float | None, replies: list[PricedReply]) -> Spent:
    tokens = sum(reply.tokens for reply in replies)
    dollars = sum(reply.dollars for reply in replies if reply.basis != "assumed")
    return run_spent(calls, seconds, tokens, dollars, {reply.basis for reply in replies})
