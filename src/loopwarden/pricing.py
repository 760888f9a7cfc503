"""What the model's replies cost, by the file's own figures or the price list bundled with genai-prices."""

import re
import sys
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache
from typing import TYPE_CHECKING, Literal, NamedTuple

from loopwarden.decoding.recording import Spend
from loopwarden.regexes import regex
from loopwarden.units import HOUR

if TYPE_CHECKING:  # it is slow to import, and many runs record no tokens
    from genai_prices.types import ModelInfo, ModelPrice, TieredPrices

Basis = Literal[
    "known",  # the host's own figure, or the model's listed price
    "family",  # the price of the model's newest listed relative
    "assumed",  # nothing like the model is listed
]

_MILLION = 1e6
_PRICES_HOLD_FOR = HOUR / 2  # some change with the time of day
_PRICE_KEYS = ("input_mtok", "cache_read_mtok", "cache_write_mtok", "cache_write_1h_mtok", "output_mtok")
_BEDROCK_NAME = regex(r"(?:^|\.)[a-z]+\.[a-z].*(?:-v\d+(?::\d+)?|:\d+)$|(?:^|\.)anthropic\.")
_CONTEXT_SIZE = regex(r"\[\w+\]$")  # as in `sonnet[1m]`
_NOT_OF_A_FAMILY = frozenset(("latest", "preview", "exp", "v"))
_LONGEST_VERSION = 2  # digits; a longer number is a date or a size


class Price(NamedTuple):
    dollars: float
    basis: Basis


class _Rates(NamedTuple):
    """Dollars for a million tokens, in the order of `_PRICE_KEYS`."""

    input: float
    cache_read: float
    cache_write: float
    cache_write_1h: float
    output: float


class _Tariff(NamedTuple):
    tiers: list[tuple[int, _Rates]]  # each holds for a reply with more input than this, the highest first
    basis: Basis


# Those of a large model, since a budget that goes blind on an unknown one is no budget.
_ASSUMED = _Tariff([(-1, _Rates(5, 0.5, 6.25, 10, 25))], "assumed")


def has_price_list() -> bool:
    """Until it has been loaded, the next price can take a good part of a second."""
    return "genai_prices" in sys.modules


def price_of(spend: Spend, time: float | None) -> Price:
    """`time` stands in for the reply's own. The library takes half a millisecond for a sum, so it only gives rates."""
    if spend.dollars:
        return Price(spend.dollars, "known")
    tariff = _tariff_for(spend, time)
    return Price(_dollars(spend, next(rates for start, rates in tariff.tiers if spend.input > start)), tariff.basis)


def price_by_total(spend: Spend, total: Spend, time: float | None) -> Price:
    """The reply's part of what the host says that its model has cost. Our rates only weigh the kinds of token."""
    _, rates = _tariff_for(spend, time).tiers[-1]
    if not _dollars(total, rates):  # its relative is free
        _, rates = _ASSUMED.tiers[-1]
    return Price((total.dollars or 0) * _dollars(spend, rates) / _dollars(total, rates), "known")


def _tariff_for(spend: Spend, time: float | None) -> _Tariff:
    when = spend.time or time
    return _tariff_of(spend.model, when and when - when % _PRICES_HOLD_FOR) if spend.model else _ASSUMED


def _dollars(spend: Spend, rates: _Rates) -> float:
    uncached = max(spend.input - spend.cache_read - spend.cache_write, 0)
    millionths = (
        uncached * rates.input
        + spend.cache_read * rates.cache_read
        + (spend.cache_write - spend.cache_write_1h) * rates.cache_write
        + spend.cache_write_1h * rates.cache_write_1h
        + spend.output * rates.output
    )
    return millionths / _MILLION


@lru_cache(maxsize=4096)
def _tariff_of(model: str, time: float | None) -> _Tariff:
    when = datetime.fromtimestamp(time, UTC) if time else None
    name = _CONTEXT_SIZE.sub("", model.lower())
    if listed := _listed(name, when):
        return _Tariff(_tiers_of(listed), "known")
    relative = _newest_relative(name.rpartition("/")[2].rpartition("anthropic.")[2])
    if relative and (listed := _listed(relative, when)):
        return _Tariff(_tiers_of(listed), "family")
    return _ASSUMED


def _listed(name: str, when: datetime | None) -> "ModelPrice | None":
    model = _model_named(name)
    return model.get_prices(when or datetime.now(UTC)) if model else None


@lru_cache(maxsize=256)
def _model_named(name: str) -> "ModelInfo | None":
    from genai_prices import Usage, calc_price

    bare_name = name.rpartition("/")[2]
    readings: list[tuple[str, str | None]] = [(bare_name, "aws" if _BEDROCK_NAME.search(bare_name) else None)]
    if "/" in name:
        readings.append((name.removeprefix("openrouter/"), "openrouter"))
    for reference, provider in readings:
        with suppress(LookupError, ValueError):
            return calc_price(Usage(), reference, provider_id=provider).model
    return None


def _tiers_of(listed: "ModelPrice") -> list[tuple[int, _Rates]]:
    prices = [getattr(listed, key) for key in _PRICE_KEYS]
    starts = {-1, *(tier.start for price in prices for tier in getattr(price, "tiers", ()))}
    return [(start, _rates_above(start, prices)) for start in sorted(starts, reverse=True)]


def _rates_above(start: int, prices: "list[float | TieredPrices | None]") -> _Rates:
    """A kind of token that has no price of its own costs what the wider kind does."""
    sent, read, written, written_1h, received = (_rate_above(start, price) for price in prices)
    sent = sent or 0
    written = sent if written is None else written
    return _Rates(sent, sent if read is None else read, written, written_1h or written, received or 0)


def _rate_above(start: int, price: "float | TieredPrices | None") -> float | None:
    from genai_prices.types import TieredPrices

    if price is None:
        return None
    if not isinstance(price, TieredPrices):
        return float(price)
    reached = [tier.price for tier in price.tiers if tier.start <= start]
    return float(reached[-1] if reached else price.base)


def _newest_relative(name: str) -> str | None:
    """`claude-opus-9` is of the family `claude-opus`. Failing a family, `gpt-9-codex` falls back on `gpt`."""
    from genai_prices.data import providers

    names = [model.id for provider in providers for model in provider.models]
    family = _family_of(name)
    while family:
        if relatives := [other for other in names if _family_of(other) == family and _listed(other, None)]:
            return max(relatives, key=_version_of)
        family = family[:-1]
    return None


def _family_of(name: str) -> list[str]:
    return [word for word in re.findall("[a-z]+", name) if word not in _NOT_OF_A_FAMILY]


def _version_of(name: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", name) if len(number) <= _LONGEST_VERSION]
