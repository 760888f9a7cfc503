"""What a stretch of printed lines is about.

A build that works through its files, or a test runner through its tests, says the same things about each of them.
A loop says them about the same ones again.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from loopwarden.engine.failures.families import FAILED, HEADING, PASSED
from loopwarden.engine.failures.noise import normalise
from loopwarden.regexes import regex
from loopwarden.terminal.lines.kinds import FILE, FIRST_PERSON, without_lead

_MAX_READ = 300  # characters of a line in which names are looked for

_TEST = regex(r"_{3,} (.+?) _{3,}$|(\S+\.py::\S+)|test (\S+) \.\.\.|(test\w+ \([\w.]+\))|(?:ok \d+ -|[✓✔]) (.+)")
# Jest puts this bullet before a test's name, and Claude Code before its calls and sentences.
_BULLETED_TITLE = regex(r"● (?!\w+\(|.*[.…]$)")
_DURATION = regex(r" \(?∅\)?$")
_NAME = regex(rf"(?<![\w.@~+/-])(?P<name>[\w/@-]+@\d[\w.]*|{FILE})(?P<position>:\[?\d+(?:[:,]\d+)?|\(\d+(?:,\d+)?\))?")
_COUNTER_OR_URL = regex(r"\d+/\d+|//.*")
_NEXT_ITEM = regex(r"(?:\[ *\d+/\d+\] )?(?:Building|Compiling|Installing|Processing|Testing|Epoch) \S")
# Each try may write a log of its own, and a stack's frames move with every edit.
_NAMES_NO_SUBJECT = regex(r'File "|at |.*\.log\b')

# A test runner's mark for one finished test. What the next test prints can follow it on the same line.
_TEST_ENDED = regex(r"(?:\S+\.py )?(?:[.FE]+[A-Z][a-z]|\.$)|PASSED$")
_LAST_WORDS = regex(r"\b[1-9]\d* (?:previous )?(?:errors?|failed)\b|(?i:fatal error)|^panic: |^Node\.js v")
_DIAGNOSTIC = regex(r"error\[|.*\w[:(]\d")
_REPORT_TITLE = regex(r"=+ (?:FAILURES|ERRORS) =")
_BUILD = regex(r"(?i)finished|buil[dt]|compiled")

_NEW_TRY = regex(
    rf"{FIRST_PERSON}|(?:Bash|Edit|Update|Write)\("
    r"|\W*(?i:retry|(?:\w+ )?(?:attempt|try|iteration|round|turn|run) #?[\d∅]|trying again)"
)
# The files that a stuck agent opens and changes differ too.
_AGENT_AT_WORK = regex(r"(?i:(?:read|edit|search|look|inspect|fix|patch|modify|updat|try)(?:ing|e?d)?)\b")
_SENTENCE = regex(r"[A-Z][a-z']*(?:,? [^\s:]+){4,}(?<!\.\.)[.?!]$|(?!.*:).*\b(?:[a-z']+ ){4}")
_AGENT_STEP = regex(r"\W*(?i:step|thought)(?: number)?(?: #?\d+(?:/\d+)?)?(?:\W*$|: )")


class Clues(NamedTuple):
    """What one line shows of a job's advance."""

    test: str | None = None
    names: frozenset[str] = frozenset()  # of files, folders and packages
    positions: frozenset[str] = frozenset()  # such as `a.c:3`
    is_narration: bool = False  # an agent's own words, which differ at every round even when it is stuck
    starts_a_try: bool = False
    ends_a_test: bool = False
    opens_a_report: bool = False  # of all the failures of one run
    ends_a_run: bool = False  # with a failure
    says_checks_passed: bool = False
    says_build_passed: bool = False

    @property
    def separates_runs(self) -> bool:
        return self.ends_a_run or self.starts_a_try


@lru_cache(maxsize=1024)
def clues_in(line: str) -> Clues:
    """The clues in a line whose times have been replaced with ∅."""
    line = line[:_MAX_READ]
    text = without_lead(line)
    timed = text.replace("∅", "0s")  # tools' summaries are known by their durations too
    if PASSED.match(timed):
        is_build = bool(_BUILD.search(text))
        return Clues(says_checks_passed=not is_build, says_build_passed=is_build)
    if _REPORT_TITLE.match(text):
        return Clues(opens_a_report=True)
    if test := _test_in(line):
        return Clues(test=test)
    if _NEW_TRY.match(text) or _NEW_TRY.match(line):
        return Clues(is_narration=True, starts_a_try=True)
    ends_a_run = _ends_a_run(timed)
    if _BULLETED_TITLE.match(line) or _NEXT_ITEM.match(text):
        return Clues(names=frozenset([normalise(text)]))
    if _SENTENCE.match(text) or _AGENT_STEP.match(text):
        return Clues(is_narration=True, ends_a_run=ends_a_run)
    named = _names_in(text)
    return Clues(
        names=frozenset(found["name"] for found in named),
        positions=frozenset(found[0] for found in named if found["position"]),
        ends_a_test=bool(_TEST_ENDED.match(text)),
        ends_a_run=ends_a_run,
    )


def subjects_of(stretch: Iterable[Clues]) -> frozenset[str]:
    """The tests, files and positions that a stretch deals with, as far as they can show progress."""
    stretch = list(stretch)
    subjects = {clues.test for clues in stretch if clues.test}
    # Other files in another try are other attempts at the same thing.
    if any(clues.starts_a_try for clues in stretch):
        return frozenset(subjects)
    subjects.update(*(clues.names for clues in stretch))
    # Within a tool's run another position is another mistake. In its next run it may be the same one, moved.
    if not any(clues.ends_a_run for clues in stretch):
        subjects.update(*(clues.positions for clues in stretch))
    return frozenset(subjects)


def has_succeeded(latest_first: list[Clues]) -> bool:
    """Whether something was finished in the round that leads up to a repeated line."""
    if any(clues.says_checks_passed for clues in latest_first):
        return True
    is_about_a_test = latest_first[0].test is not None  # which has to be built in order to fail
    if not is_about_a_test and any(clues.says_build_passed for clues in latest_first):
        return True
    is_one_run = not any(clues.separates_runs for clues in latest_first)
    return is_one_run and any(clues.ends_a_test for clues in latest_first)


def is_one_report(latest_first: Iterable[Clues], length: int) -> bool:
    """Whether the latest `length` lines lie within one list of failures, where each has an entry, however alike."""
    for age, clues in enumerate(latest_first):
        if clues.opens_a_report:
            return age >= length
        if clues.separates_runs:
            return False
    return False


def _test_in(line: str) -> str | None:
    text = without_lead(line)
    found = HEADING.match(text) or _TEST.match(text)
    if found is None and line.startswith("-"):  # these dashes were part of the heading
        found = HEADING.match(line)
    if found is None:
        return None
    name = next(filter(None, found.groups()), found[0])
    return normalise(_DURATION.sub("", name))


def _ends_a_run(text: str) -> bool:
    is_summary = FAILED.match(text) and not _DIAGNOSTIC.match(text)
    return bool(is_summary or _LAST_WORDS.search(text))


def _names_in(text: str) -> list[re.Match[str]]:
    if _NAMES_NO_SUBJECT.match(text) or _AGENT_AT_WORK.match(text):
        return []
    steady = normalise(text, holds_positions=True)
    return [found for found in _NAME.finditer(steady) if not _COUNTER_OR_URL.fullmatch(found["name"])]
