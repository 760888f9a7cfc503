"""The answer to both questions for one result."""

import re

from msgspec import Struct

from loopwarden.digests import digest
from loopwarden.engine.failures.facts import facts_in
from loopwarden.engine.failures.families import EXCEPTION
from loopwarden.engine.failures.noise import lines_of, normalise
from loopwarden.engine.failures.outcome import Outcome, outcome_of
from loopwarden.engine.failures.pytest_report import pytest_facts
from loopwarden.engine.shell.command import command_of

RULES_VERSION = 1  # fingerprints made under different versions never match

_COUNT = re.compile(r"(?:fail|error) count: (\d{1,9})")
_LAST_LINES = 12  # what stands for a failure in which no line looks like an error

# From the most telling to the least.
_HEADLINES = (
    re.compile(
        r"\w(?:Error|Exception)\b.{3}|\bassert "
        r"|\berror(?:\[\w+\]| TS\d+)?: (?!test failed|could not compile|failed to push)"
    ),
    re.compile(r"(?i)\b(?:expected|received|got|want|denied|refused|not found|no such|timed out|undefined|cannot)\b"),
    re.compile(r"(?i)error|fail(?! count)"),
)


class Assessment(Struct, frozen=True):
    """`fingerprint` is equal for the same failure, and None unless `outcome` is "failed"."""

    outcome: Outcome
    fingerprint: str | None = None
    reason: str = ""
    facts: tuple[str, ...] = ()  # what the fingerprint is made of; not masked
    headline: str = ""  # the fact that says most

    @property
    def tally(self) -> int:
        """Failing tests or errors, or 0 where the output does not count them."""
        return sum(int(found[1]) for found in map(_COUNT.fullmatch, self.facts) if found)


def assess(command: str | None, output: str | bytes | None, exit_code: int | None = None) -> Assessment:
    """Judge one shell command's result. Never raises; of a huge output it reads the two ends."""
    text = output.decode("utf-8", "replace") if isinstance(output, bytes) else str(output or "")
    code = exit_code if isinstance(exit_code, int) else None
    return assess_lines(str(command or ""), lines_of(text), code)


def assess_lines(command: str, lines: list[str], exit_code: int | None) -> Assessment:
    outcome, reason = outcome_of(command_of(command if command.strip() else "unknown"), lines, exit_code)
    return failure(lines, exit_code, reason) if outcome == "failed" else Assessment(outcome, reason=reason)


def failure(lines: list[str], exit_code: int | None, reason: str) -> Assessment:
    """The assessment of a result that is known to have failed."""
    facts = pytest_facts(lines) or facts_in(lines)
    if all(map(_COUNT.fullmatch, facts)):
        facts += [normalise(line) for line in lines if line][-_LAST_LINES:] if not facts else []
        facts += [f"exit status {exit_code}"] if exit_code and len(facts) < 2 else []
    return Assessment("failed", digest(str(RULES_VERSION), *sorted(facts)), reason, tuple(facts), _headline(facts))


def _headline(facts: list[str]) -> str:
    # A line that ends in a colon only announces the next.
    facts = [
        f"{fact} {after}" if fact.endswith(":") else fact for fact, after in zip(facts, [*facts[1:], ""], strict=False)
    ]
    if raised := [fact for fact in facts if EXCEPTION.match(fact) and not fact.startswith("error")]:
        return raised[-1]  # of a chain, the one that ended the program
    for pattern in _HEADLINES:
        if found := next(filter(pattern.search, facts), None):
            return found
    return facts[0] if facts else ""
