"""What is kept and shown of a check that failed."""

from loopwarden.digests import digest
from loopwarden.engine.causes.finding import causes_in, last_words
from loopwarden.engine.causes.quoting import quote_of
from loopwarden.engine.failures.assessment import Assessment
from loopwarden.engine.failures.noise import lines_of
from loopwarden.redact import excerpt, mask, printable

_SHOWN_LINES = 40
_SHOWN_WIDTH = 300  # characters of a line
_SHOWN_LENGTH = 4000  # characters of all


def fact_digests(result: Assessment) -> frozenset[str]:
    """The counts are left out, so that fewer of the same failures are a subset."""
    return frozenset(digest(fact) for fact in result.facts if not fact.startswith(("fail count", "error count")))


def main_causes(lines: list[str], result: Assessment, exit_code: int) -> tuple[str, ...]:
    """A line for each of the first few failures, as it was printed."""
    causes = causes_in(lines, is_report_of_a_check=bool(result.tally))
    if not causes:
        return (excerpt(last_words(lines)) or f"(no output, exit status {exit_code})",)
    quotes = (f"{quote_of(cause)} ({excerpt(cause.where)})" if cause.where else quote_of(cause) for cause in causes)
    return tuple(dict.fromkeys(quotes))


def last_lines(output: str) -> list[str]:
    masked = mask("\n".join(lines_of(output)))
    lines = [printable(line)[:_SHOWN_WIDTH] for line in masked.split("\n") if line][-_SHOWN_LINES:]
    while sum(map(len, lines)) > _SHOWN_LENGTH:
        del lines[0]
    return lines
