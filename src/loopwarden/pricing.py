"""What a stretch of a run cost, by the file's own figures or the price list bundled with genai-prices."""

from datetime import UTC, datetime
from functools import lru_cache

from loopwarden.decoding.recording import Spend

_DECIMALS = 6


def tokens_in(spends: list[Spend]) -> int | None:
    return sum(spend.input + spend.output for spend in spends) or None


def dollars_in(spends: list[Spend], time: float | None) -> float | None:
    """The cost, or None unless every reply has a price: half a sum would mislead."""
    prices = [spend.dollars or _listed_price(spend, time) for spend in spends if spend.input or spend.output]
    if not prices or None in prices:
        return None
    return round(sum(filter(None, prices)), _DECIMALS)


@lru_cache(maxsize=50_000)  # cases overlap
def _listed_price(spend: Spend, time: float | None) -> float | None:
    if not spend.model:
        return None
    from genai_prices import Usage, calc_price  # slow to import, and most runs have no case

    try:
        usage = Usage(
            input_tokens=spend.input,
            output_tokens=spend.output,
            cache_read_tokens=spend.cache_read,
            cache_write_tokens=spend.cache_write,
        )
        when = datetime.fromtimestamp(time, UTC) if time else None
        return float(calc_price(usage, spend.model.rpartition("/")[2], genai_request_timestamp=when).total_price)
    except (LookupError, ValueError):
        return None
