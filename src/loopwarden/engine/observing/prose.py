"""Observe what the agent says."""

import re
from collections import Counter

from loopwarden.digests import digest
from loopwarden.engine.events import Message
from loopwarden.engine.observations import SeenMessage
from loopwarden.engine.speech.claims import claim_in
from loopwarden.redact import excerpt, masked_id
from loopwarden.regexes import regex

_MEANINGFUL = 30  # characters
_MAX_MESSAGE = 200_000

_PASSAGE_END = regex(r"(?<=[.!?。])\s+|\n")
_CODE_BLOCK = regex(r"```.*?(?:```|\Z)", re.DOTALL)


def observe_message(message: Message) -> SeenMessage:
    text = message.text[:_MAX_MESSAGE]
    words = " ".join(text.lower().split())
    passage, repeats = _dominant_passage(text)
    own = digest(words) if len(words) >= _MEANINGFUL else None
    claim = claim_in(text)
    return SeenMessage(
        masked_id(message.agent), own, excerpt(passage or text), repeats, message.time, claim.is_fixed, claim.asks
    )


def _dominant_passage(text: str) -> tuple[str, int]:
    """The sentence said most often, if repeats make up most of the prose. Code, tables and lists repeat by nature."""
    passages = [passage.strip() for passage in _PASSAGE_END.split(_CODE_BLOCK.sub("", text))]
    prose = [passage for passage in passages if passage[:1].isalpha() and "|" not in passage]
    counts = Counter(prose)
    repeated = sum(len(passage) * (count - 1) for passage, count in counts.items())
    is_much = repeated >= 4 * _MEANINGFUL
    is_most = repeated >= sum(map(len, passages)) / 2
    if not (is_much and is_most):
        return "", 1
    return max(counts.items(), key=lambda item: len(item[0]) * (item[1] - 1))
