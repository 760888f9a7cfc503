"""pytest lists source code and captured output between its errors, so it has a reader of its own."""

from itertools import pairwise
from typing import NamedTuple

from loopwarden.engine.failures.noise import normalise
from loopwarden.regexes import regex

_MAX_LINES_PER_TEST = 40

TEST_HEADING = regex(r"_{1,200} (?:ERROR (?:collecting|at \w+ of) )?([^_ ].{0,400}?|_\w.{0,400}?) _{1,200}$")
SUMMARY_LINE = regex(r"(?:FAILED|ERROR) (\S+?\.\w+)(?:::(.+?))?(?: - (.*))?$")
_IMPORTING = regex(r"(\S{1,300}\.py):\d+: in <module>")
_TOTALS = regex(r"(?:=+ )?(?:\d+ \w+, ){0,6}\d+ \w+ in \d")
_COUNT = regex(r"(\d+) (fail(?=ed)|error)")
_BARE_TRUTH = regex(r"(?:AssertionError: )?assert (?:not )?(?:True|False|None)$")


class _Summary(NamedTuple):
    """A line of the short summary at a report's end."""

    file: str
    test: str | None
    message: str | None

    @property
    def name(self) -> str:
        """The name as the test's heading has it."""
        return (self.test or self.file).replace("::", ".")


def pytest_facts(lines: list[str]) -> list[str]:
    """The facts of a pytest report that says what failed. Any other output has none."""
    report = _Report()
    for line in lines:
        report.add(line)
    return report.facts()


class _Report:
    def __init__(self) -> None:
        self._errors: dict[str, list[str]] = {}  # by test
        self._last_imported: dict[str, str] = {}  # by test
        self._summaries: list[_Summary] = []
        self._counts: list[str] = []
        self._test: str | None = None  # `tail` can cut the first heading off, and errors without one are left out

    def add(self, line: str) -> None:
        if self._test is not None and line.startswith("E "):
            self._errors.setdefault(self._test, []).append(line.removeprefix("E").strip())
        elif self._test is not None and (importing := _IMPORTING.match(line)):
            self._last_imported[self._test] = importing[1]
        elif heading := TEST_HEADING.match(line):
            self._test = heading[1]
        elif summary := SUMMARY_LINE.match(line):
            self._summaries.append(_Summary(*summary.groups()))
        elif _TOTALS.match(line):
            self._counts += [f"{noun} count: {number}" for number, noun in _COUNT.findall(line)]

    def facts(self) -> list[str]:
        if not self._errors and not any(summary.message for summary in self._summaries):
            return []
        facts = [f"{test}: {fact}" for test, texts in self._errors.items() for fact in _error_facts(texts)]
        facts += [f"{test}: in {file}" for test, file in self._last_imported.items() if test.endswith(".py")]
        for summary in self._summaries:
            if summary.message and summary.name not in self._errors:
                facts.append(f"{summary.name}: {normalise(summary.message, holds_values=True)}")
            facts.append(f"{summary.file}: {summary.name}")
        return list(dict.fromkeys(facts + self._counts))


def _error_facts(texts: list[str]) -> list[str]:
    needs_explaining = _BARE_TRUTH.match(texts[0])  # elsewhere, "where" only repeats the source
    kept = []
    for text, following in pairwise([*texts, ""]):
        is_quoted_source = following.startswith("^")
        if not text or is_quoted_source:
            continue
        if needs_explaining or not _repeats_source(text):
            kept.append(normalise(text, holds_values=True))
    return kept[:_MAX_LINES_PER_TEST]


def _repeats_source(text: str) -> bool:
    if text.startswith("+  "):
        return " where " in text or " and " in text
    return text.startswith(("?", "^", "Use -v"))
