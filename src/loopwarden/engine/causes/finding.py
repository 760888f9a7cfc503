"""Find the causes in an output, by the reader that knows its form best."""

from loopwarden.engine.causes.cause import Cause
from loopwarden.engine.causes.pytest import pytest_causes
from loopwarden.engine.causes.python import traceback_causes
from loopwarden.engine.causes.ranking import MAX_CAUSES, Rank, ranked_causes, says_nothing
from loopwarden.engine.causes.task_labels import without_task_labels
from loopwarden.engine.failures.families import PASSED

_LAST_LINES = 40


def causes_in(lines: list[str], *, is_report_of_a_check: bool, worst: Rank = Rank.SUMMING_UP) -> list[Cause]:
    """The main one first. None where no line tells of trouble."""
    lines = without_task_labels(lines)
    text = "\n".join(lines)
    may_be_pytest = ".py" in text
    if may_be_pytest and (causes := pytest_causes(lines)):
        return causes[:MAX_CAUSES]
    if 'File "' in text and (causes := traceback_causes(lines)):
        return causes[:MAX_CAUSES]
    return ranked_causes(lines, is_report_of_a_check=is_report_of_a_check, worst=worst)


def last_words(lines: list[str]) -> str:
    """The last line that says something, or else the last of any kind."""
    printed = [text for line in lines[-_LAST_LINES:] if (text := line.strip())]
    telling = (text for text in reversed(printed) if PASSED.match(text) or not says_nothing(text))
    return next(telling, "".join(printed[-1:]))
