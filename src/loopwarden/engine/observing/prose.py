"""Observe what the agent says."""

import re
from collections import Counter

from loopwarden.digests import digest
from loopwarden.engine.events import Message
from loopwarden.engine.observations import SeenMessage
from loopwarden.engine.observing.deferral import Deferred, when_read
from loopwarden.engine.speech.claims import Claim, claim_in
from loopwarden.engine.stored import StoredMessage, stored_message
from loopwarden.redact import excerpt, masked_id
from loopwarden.regexes import regex

_MEANINGFUL = 30  # characters
_MUCH_REPEATED = 4 * _MEANINGFUL
_MAX_MESSAGE = 200_000

# White space after a sentence, or a line's end. It starts with the space, which is much quicker to find.
_PASSAGE_END = regex(r"\s(?:(?<=[.!?。]\s)\s*|(?<=\n))")
_CODE_BLOCK = regex(r"```.*?(?:```|\Z)", re.DOTALL)


class DeferredMessage(Deferred, SeenMessage):
    def __init__(self, message: Message) -> None:
        self._text = message.text[:_MAX_MESSAGE]
        self._passage, self.repeats = _dominant_passage(self._text)
        words = " ".join(self._text.lower().split())
        self.size = len(self._text)
        self.agent = masked_id(message.agent)
        self.digest = digest(words) if len(words) >= _MEANINGFUL else None
        self.time = message.time

    def stored(self) -> StoredMessage:
        return stored_message(self)

    @when_read
    def excerpt(self) -> str:
        return excerpt(self._passage or self._text)

    @when_read
    def claims_fix(self) -> bool:
        return self._claim.is_fixed

    @when_read
    def asks(self) -> bool:
        return self._claim.asks

    @when_read
    def _claim(self) -> Claim:
        return claim_in(self._text)


def _dominant_passage(text: str) -> tuple[str, int]:
    """The sentence said most often, if repeats make up most of the prose. Code, tables and lists repeat by nature."""
    if len(text) <= _MUCH_REPEATED:
        return "", 1
    passages = [passage.strip() for passage in _PASSAGE_END.split(_CODE_BLOCK.sub("", text))]
    if len(set(passages)) == len(passages):
        return "", 1
    prose = [passage for passage in passages if passage[:1].isalpha() and "|" not in passage]
    counts = Counter(prose)
    repeated = sum(len(passage) * (count - 1) for passage, count in counts.items())
    is_much = repeated >= _MUCH_REPEATED
    is_most = repeated >= sum(map(len, passages)) / 2
    if not (is_much and is_most):
        return "", 1
    return max(counts.items(), key=lambda item: len(item[0]) * (item[1] - 1))
