"""A cause as a masked excerpt, cut around the words that tell of the trouble."""

import re

from loopwarden.engine.causes.cause import Cause
from loopwarden.engine.failures import shapes
from loopwarden.engine.observing.obstacles import OBSTACLE_WORDS, has_wording_of_obstacle
from loopwarden.redact import EXCERPT_LENGTH, excerpt, excerpt_around
from loopwarden.regexes import regex

_OBSTACLE = regex(OBSTACLE_WORDS.pattern, re.IGNORECASE)
_TROUBLE = regex(
    rf"\w(?:Error|Exception): |\b(?:assert|expected|(?:did|does|is|was) not)\b|{shapes.ERROR_WORDS.regex.pattern}",
    re.IGNORECASE,
)
_MESSAGE_OPENING = 30  # characters


def quote_of(cause: Cause) -> str:
    text = cause.text
    if len(text) <= EXCERPT_LENGTH:
        return excerpt(text)
    if cause.message and cause.message in text:
        return excerpt_around(text, re.compile(re.escape(cause.message[:_MESSAGE_OPENING])))
    return excerpt_around(text, _OBSTACLE if has_wording_of_obstacle(text) else _TROUBLE)
