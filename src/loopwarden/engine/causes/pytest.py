"""The causes in a report of pytest's: one for each failing test."""

from dataclasses import dataclass, field

from loopwarden.engine.causes.cause import Cause, Frame
from loopwarden.engine.causes.python import FRAME, own_frames
from loopwarden.engine.failures.families import is_exception
from loopwarden.engine.failures.pytest_report import SUMMARY_LINE, TEST_HEADING
from loopwarden.regexes import regex

_LOCATION = regex(r"(\S{1,300}\.py):(\d{1,9}):(?: in (\S+)| [\w.]{1,100})?$")
_CAPTURED = regex(r"-{3,200} Captured |={3,200} ")
_MAX_ERROR_LINES = 40
_MAX_FRAMES = 30


@dataclass(slots=True)
class _Section:
    """What the report says of one test."""

    test: str
    errors: list[str] = field(default_factory=list)  # the `E` lines of its last exception
    frames: list[Frame] = field(default_factory=list)
    marked_source: str = ""  # the latest line that the report marks with `>`
    is_over: bool = False

    def add(self, line: str, previous: str) -> None:
        if line.startswith("E ") or line == "E":
            self._add_error(line[1:].strip(), is_first=not previous.startswith("E"))
        elif line.startswith("> "):
            self.marked_source = line[1:].strip()
        elif location := _LOCATION.match(line):
            frame = Frame(location[1], location[2], location[3] or "", self.marked_source)
            self.frames = [*self.frames[-_MAX_FRAMES:], frame]
            self.marked_source = ""
        elif self.frames and _LOCATION.match(previous) and line.startswith("    "):  # the short form of a frame
            self.frames[-1] = self.frames[-1]._replace(source=line.strip())
        elif self.errors and _CAPTURED.match(line):
            self.is_over = True

    def cause(self) -> Cause:
        own = own_frames(tuple(self.frames))
        position = own[-1].position if own else ""
        test = self.test if not self.test.endswith(".py") else ""
        return Cause(self._error(), position, test, frames=tuple(self.frames))

    def _add_error(self, text: str, *, is_first: bool) -> None:
        if is_first:
            self.errors = []
        if frame := FRAME.match(text):  # as a syntax error has it
            self.frames.append(Frame(frame[1], frame[2]))
        if text and len(self.errors) < _MAX_ERROR_LINES:
            self.errors.append(text)

    def _error(self) -> str:
        starts = [index for index, text in enumerate(self.errors) if is_exception(text)]
        start = starts[0] if starts and not self.errors[0].startswith("assert ") else 0
        text, *rest = self.errors[start:]
        only_announces = text.endswith((":", "assert False", "assert None"))
        return " ".join([text, *rest[:1]]) if only_announces else text


def pytest_causes(lines: list[str]) -> list[Cause]:
    sections = [_Section("")]  # `tail` can cut the first heading off
    summaries: dict[str, Cause] = {}
    previous = ""
    for line in lines:
        if heading := TEST_HEADING.match(line):
            sections.append(_Section(heading[1]))
        elif summary := SUMMARY_LINE.match(line):
            test = (summary[2] or "").replace("::", ".")
            summaries[test or summary[1]] = Cause(line, test=test, message=summary[3] or "")
        elif not sections[-1].is_over:
            sections[-1].add(line, previous)
        previous = line
    is_pytest = len(sections) > 1 or bool(summaries)
    if not is_pytest:
        return []
    if len(sections) == 1 and summaries:
        sections[0].test = list(summaries)[-1]
    named = [section for section in sections if section.errors and section.test]
    causes = [_in_best_words(section.cause(), summaries.pop(section.test, None)) for section in named]
    return causes + [summary for summary in summaries.values() if summary.message]


def _in_best_words(cause: Cause, summary: Cause | None) -> Cause:
    """The summary's line names the test too, but is often cut to the terminal's width."""
    if summary and summary.message == cause.text:
        return cause._replace(text=summary.text, message=summary.message)
    return cause
