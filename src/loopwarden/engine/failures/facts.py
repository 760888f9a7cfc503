"""Pick out what failed from a tool's output: test names, errors, values, files and counts."""

import re
from collections.abc import Iterator
from itertools import pairwise

from loopwarden.engine.failures import shapes
from loopwarden.engine.failures.families import CRASH, EXCEPTION, FAILED, HEADING, PASSED, TROUBLE, is_exception
from loopwarden.engine.failures.noise import normalise
from loopwarden.regexes import regex

_DETAIL_LINES = 40  # how far a report may run on after its first line
_MAX_SUMMARY = 200  # characters
_BEYOND_ANY_INDENT = 200  # so that, below a test's heading, indenting alone does not make a line a detail

_REPORT_STARTS = (EXCEPTION, shapes.DIAGNOSTIC, FAILED, CRASH, TROUBLE)
_SAY_NOTHING = (shapes.PASSING, PASSED, shapes.CHATTER)
_END_OF_TEST_NAME = regex(r" ?\(?<duration>\)?$|:$")


def facts_in(lines: list[str]) -> list[str]:
    """The facts, in order of appearance, each once."""
    reader = _Reader()
    for line, following in pairwise([*_without_backtraces(lines), ""]):
        text = line.strip()
        is_quoted_source = shapes.POINTER.match(following.strip())
        if text and not is_quoted_source:
            reader.add(text, indent=len(line) - len(line.lstrip()))
    return list(reader.facts or reader.tally)


def _without_backtraces(lines: list[str]) -> Iterator[str]:
    """A Rust program prints one only on request, and its panic has named the place already."""
    is_inside = False
    for line in lines:
        if is_inside and shapes.BACKTRACE_LINE.match(line):
            continue
        is_inside = line.endswith("tack backtrace:")
        yield line


class _Reader:
    """A report is a line that tells of an error, and the details below it. A heading names its test or file."""

    def __init__(self) -> None:
        self.facts: dict[str, None] = {}
        self.tally: dict[str, None] = {}
        self._heading = ""
        self._report_indent = 0
        self._details_left = 0
        self._muted_below: int | None = None  # lines indented further belong to a warning or a frame
        self._python_frame = ""  # the latest one in the project, until its traceback ends
        self._wants_frame = False
        self._next_is_message = False

    def add(self, text: str, indent: int) -> None:
        if self._is_muted(text, indent):
            return
        self._muted_below = None
        if prefix := shapes.LOG_PREFIX.match(text):
            text = text[prefix.end() :]
        is_message, self._next_is_message = self._next_is_message, False
        if heading := HEADING.match(text):
            self._begin_test(heading[heading.lastindex or 0], text, indent)
        elif shapes.TALLY.match(text):
            self.tally[normalise(text)] = None
        elif shapes.SECTION.match(text):
            self._end_section()
        elif shapes.CODE_FRAME.match(text):
            if not text.startswith("Failure/Error:"):  # RSpec gives the values below that
                self._end_report()
        elif frame := _stack_frame(text):
            self._take_frame(frame, indent)
        elif _matches_any(_SAY_NOTHING, text):
            if not text.startswith(("duration_ms", "location")):  # node:test has these inside a report
                self._end_report()
        elif shapes.WARNING.match(text):
            self._begin_warning(indent)
        elif _is_progress(text):
            pass
        elif shapes.FILE_HEADING.match(text) and not self._is_in_report(indent):
            self._heading = normalise(text)
        elif _is_summary(text):
            self._take_counts(text)
        elif self._starts_report(text, indent):
            self._begin_report(text, indent)
        elif is_message or self._is_detail(text, indent):
            self._details_left -= 1
            self._keep(text, holds_values=_holds_values(text))

    def _is_muted(self, text: str, indent: int) -> bool:
        if self._muted_below is None:
            return False
        return indent > self._muted_below and not shapes.DIAGNOSTIC.match(text)

    def _is_in_report(self, indent: int) -> bool:
        return self._details_left > 0 and indent > self._report_indent

    def _is_detail(self, text: str, indent: int) -> bool:
        if not self._details_left:
            return False
        return self._is_in_report(indent) or bool(shapes.VALUE.match(text))

    def _starts_report(self, text: str, indent: int) -> bool:
        if _matches_any(_REPORT_STARTS, text):
            return True
        if self._python_frame and indent == 0:  # what ends a traceback is the exception, whatever its name
            return True
        if shapes.ERROR_WORDS.search(text):
            return True
        return not self._is_in_report(indent) and bool(shapes.COMPARISON.search(text))

    def _begin_test(self, name: str, text: str, indent: int) -> None:
        self._heading = _END_OF_TEST_NAME.sub("", normalise(name))
        self._end_report()
        if not text.startswith("==="):  # Go names a test there before it knows the outcome
            self.facts[self._heading] = None
            self._expect_details(indent + _BEYOND_ANY_INDENT)

    def _begin_warning(self, indent: int) -> None:
        self._end_report()
        self._muted_below = indent
        self._wants_frame = False

    def _begin_report(self, text: str, indent: int) -> None:
        if indent <= 1 and _is_about_whole_run(text):
            self._heading = ""
        if position := shapes.POSITION.match(text):
            text = " ".join(text[position.end() :].split())
        self._keep(text, holds_values=bool(shapes.COMPARISON.search(text)))
        if self._python_frame:
            self._keep(f"in {self._python_frame}")
        self._wants_frame = not self._python_frame
        self._python_frame = ""
        self._expect_details(indent)
        self._next_is_message = text.endswith(":") and "panicked" in text

    def _expect_details(self, indent: int) -> None:
        self._details_left = _DETAIL_LINES
        self._report_indent = indent

    def _end_report(self) -> None:
        self._details_left = 0

    def _end_section(self) -> None:
        self._end_report()
        self._heading = ""

    def _take_frame(self, frame: re.Match[str], indent: int) -> None:
        """Keep the innermost frame in the project: Python prints it last, the others first."""
        self._end_report()
        if file := frame["python"]:
            self._muted_below = indent
            if not shapes.LIBRARY.search(file):
                function = frame["python_function"] or ""
                self._python_frame = f"{file.rpartition('/')[2]} {function}"
            return
        location = frame["other"] or frame["go"]
        is_in_project = location and not shapes.LIBRARY.search(location)
        if is_in_project and self._wants_frame:
            self._wants_frame = False
            self._keep(f"at {location}")

    def _take_counts(self, text: str) -> None:
        self._end_section()
        if shapes.FIXABLE.search(text):
            return
        if remaining := shapes.REMAINING.search(text):
            text = f"{remaining[1]} errors"
        for number_before, noun_after, noun_before, number_after in shapes.FAILURE_COUNT.findall(text):
            noun = noun_before or noun_after
            number = number_before or number_after
            self.facts[f"{noun.lower()} count: {number}"] = None

    def _keep(self, text: str, *, holds_values: bool = False) -> None:
        fact = normalise(text, holds_values=holds_values)
        if self._heading:
            fact = f"{self._heading}: {fact}"
        self.facts[fact] = None


def _matches_any(patterns: tuple[re.Pattern[str], ...], text: str) -> bool:
    return any(pattern.match(text) for pattern in patterns)


def _stack_frame(text: str) -> re.Match[str] | None:
    frame = shapes.FRAME.match(text)
    if frame and not shapes.DIAGNOSTIC.match(text):
        return frame
    return None


def _is_progress(text: str) -> bool:
    """ShellCheck's `^--` looks like a ruled line, and starts a finding."""
    return bool(shapes.PROGRESS.match(text)) and not text.startswith("^-")


def _is_summary(text: str) -> bool:
    """Whether the line counts the failures of a whole run."""
    if len(text) > _MAX_SUMMARY:
        return False
    if shapes.DIAGNOSTIC.match(text) or is_exception(text):
        return False
    if shapes.OTHER_COUNT.search(text):
        return bool(FAILED.match(text) or shapes.ERROR_WORDS.search(text))
    if "make" in text:  # its `Error 2` is an exit status
        return False
    return bool(FAILED.match(text) and shapes.FAILURE_COUNT.search(text))


def _is_about_whole_run(text: str) -> bool:
    return bool(FAILED.match(text)) and not shapes.DIAGNOSTIC.match(text)


def _holds_values(text: str) -> bool:
    return bool(shapes.VALUE.match(text) or shapes.COMPARISON.search(text))
