"""Usage in the shape of Chat Completions, with the keys that LiteLLM and Harbor add to it."""

from loopwarden.decoding.fields import Record, count, first_filled, mapping, string
from loopwarden.decoding.recording import Spend

_WRITE_KEYS = ("cache_creation_input_tokens", "cache_creation_tokens", "cache_write_input_tokens", "cache_write_tokens")


def chat_spend(reply: Record, usage: Record, dollars: float | None) -> Spend:
    details = mapping(usage, "prompt_tokens_details")
    written, for_an_hour = cache_writes_in(details | usage)
    return Spend(
        model=string(reply.get("model")),
        input=count(usage.get("prompt_tokens")),
        output=count(usage.get("completion_tokens")),
        cache_read=count(details.get("cached_tokens")),
        cache_write=written,
        cache_write_1h=for_an_hour,
        dollars=dollars or None,
    )


def cache_writes_in(usage: Record) -> tuple[int, int]:
    """All tokens that were written to the cache, and those of them that are kept for an hour."""
    written = count(first_filled(usage, *_WRITE_KEYS))
    by_lifetime = mapping(first_filled(usage, "cache_creation", "cache_creation_token_details"))
    return written, min(count(by_lifetime.get("ephemeral_1h_input_tokens")), written)
