"""What is kept and shown of a check that failed."""

from loopwarden.digests import digest
from loopwarden.engine.failures.assessment import Assessment
from loopwarden.engine.failures.noise import lines_of
from loopwarden.redact import excerpt, mask, printable

_KEPT_FACTS = 5
_SHOWN_LINES = 40
_SHOWN_WIDTH = 300  # characters of a line
_SHOWN_LENGTH = 4000  # characters of all


def fact_digests(result: Assessment) -> frozenset[str]:
    """The counts are left out, so that fewer of the same failures are a subset."""
    return frozenset(digest(fact) for fact in result.facts if not fact.startswith(("fail count", "error count")))


def main_facts(result: Assessment) -> tuple[str, ...]:
    facts = [fact for fact in dict.fromkeys((result.headline, *result.facts)) if fact]
    return tuple(map(excerpt, facts[:_KEPT_FACTS]))


def last_lines(output: str) -> list[str]:
    masked = mask("\n".join(lines_of(output)))
    lines = [printable(line)[:_SHOWN_WIDTH] for line in masked.split("\n") if line][-_SHOWN_LINES:]
    while sum(map(len, lines)) > _SHOWN_LENGTH:
        del lines[0]
    return lines
