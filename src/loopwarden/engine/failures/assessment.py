"""Whether a result is a failure, and which failure it is."""

from itertools import pairwise

from msgspec import Struct

from loopwarden.digests import digest
from loopwarden.engine.failures.facts import facts_in
from loopwarden.engine.failures.families import is_exception
from loopwarden.engine.failures.findings import findings_in
from loopwarden.engine.failures.noise import lines_of, normalise
from loopwarden.engine.failures.outcome import Outcome, outcome_of
from loopwarden.engine.failures.pytest_report import pytest_facts
from loopwarden.engine.failures.responses import error_in_response
from loopwarden.engine.failures.startup import without_startup
from loopwarden.engine.shell.command import Command, command_of
from loopwarden.regexes import regex

RULES_VERSION = 1  # fingerprints made under different versions never match

_COUNT = regex(r"(?:fail|error) count: (\d{1,9})")
_LAST_LINES = 12  # what stands for a failure in which no line looks like an error

# From the most telling to the least.
_HEADLINES = (
    regex(
        r"\w(?:Error|Exception)\b.{3}|\bassert "
        r"|\berror(?:\[\w+\]| TS\d+)?: (?!test failed|could not compile|failed to push)"
    ),
    regex(r"(?i)\b(?:expected|received|got|want|denied|refused|not found|no such|timed out|undefined|cannot)\b"),
    regex(r"(?i)(?:error|fail)(?! count)"),
)


class Assessment(Struct, frozen=True):
    """`fingerprint` is equal for the same failure, and None unless `outcome` is "failed"."""

    outcome: Outcome
    fingerprint: str | None = None
    reason: str = ""
    facts: tuple[str, ...] = ()  # what the fingerprint is made of; not masked
    headline: str = ""  # the fact that says most
    findings: int = 0  # those of a compiler or a linter that the output lists

    @property
    def tally(self) -> int:
        """The number of failing tests or errors, or 0 where the output neither counts nor lists them."""
        if not self.facts:
            return self.findings
        return sum(int(found[1]) for found in map(_COUNT.fullmatch, self.facts) if found) or self.findings


def assess(command: str | None, output: str | bytes | None, exit_code: int | None = None) -> Assessment:
    """Assess one shell command's result. Never raises; of a huge output it reads the two ends."""
    if isinstance(output, bytes):
        output = output.decode("utf-8", "replace")
    if not isinstance(exit_code, int):
        exit_code = None
    # Callers outside the package may pass anything.
    line, text = str(command or ""), str(output or "")
    return assess_output(line, without_startup(lines_of(text), _command_in(line)), text, exit_code)


def assess_output(command: str, lines: list[str], output: str, exit_code: int | None) -> Assessment:
    """`lines` are those of `output`. Long ones are cut, so a response's body is read from the output itself."""
    assessment = assess_lines(command, lines, exit_code)
    if assessment.outcome != "failed" and (error := error_in_response(_command_in(command), output)):
        return failure(lines_of(error), None, "the response reports an error")
    return assessment


def assess_lines(command: str, lines: list[str], exit_code: int | None) -> Assessment:
    outcome, reason = outcome_of(_command_in(command), lines, exit_code)
    if outcome == "failed":
        return failure(lines, exit_code, reason)
    return Assessment(outcome, reason=reason)


def _command_in(line: str) -> Command:
    """A command that was not recorded counts as running a program."""
    return command_of(line if line.strip() else "unknown")


def failure(lines: list[str], exit_code: int | None, reason: str) -> Assessment:
    """The assessment of a result that is known to have failed."""
    if facts := pytest_facts(lines):
        return _made_of(facts, reason)
    findings = findings_in(lines)
    facts = list(dict.fromkeys([*facts_in(lines), *findings.facts]))
    if findings.repeats and not any(map(_COUNT.fullmatch, facts)):  # or else one less would be the same failure
        facts.append(f"error count: {findings.number}")
    only_counts = all(map(_COUNT.fullmatch, facts))
    if not facts:
        printed = [line for line in lines if line]
        facts = [normalise(line) for line in printed[-_LAST_LINES:]]
    says_little = only_counts and len(facts) <= 1
    if says_little and exit_code:
        facts.append(f"exit status {exit_code}")
    return _made_of(facts, reason, findings.headline, findings.number)


def _made_of(facts: list[str], reason: str, headline: str = "", findings: int = 0) -> Assessment:
    fingerprint = digest(str(RULES_VERSION), *sorted(facts))
    return Assessment("failed", fingerprint, reason, tuple(facts), headline or _headline(facts), findings)


def _headline(facts: list[str]) -> str:
    if not facts:
        return ""
    statements = [_completed(fact, following) for fact, following in pairwise([*facts, ""])]
    if raised := list(filter(is_exception, statements)):
        return raised[-1]  # of a chain, the one that ended the program
    for pattern in _HEADLINES:
        if found := next(filter(pattern.search, statements), None):
            return found
    return statements[0]


def _completed(fact: str, following: str) -> str:
    """A line that ends in a colon only announces the next."""
    if fact.endswith(":"):
        return f"{fact} {following}"
    return fact
