"""What the lines around a cause add to it: the rest of its sentence, its file and line, and its test."""

import re
from collections import deque

from loopwarden.engine.causes.cause import Cause, Frame
from loopwarden.engine.failures import shapes
from loopwarden.engine.failures.families import HEADING
from loopwarden.regexes import regex

_LINES_BELOW = 200  # within which a stack follows its error
_LINES_ABOVE = 12
_LINES_OF_DETAILS = 16
_ANNOUNCING = (":", ": |-")

_FILE = r"(?:[A-Z]:)?[^\s:()\[\]'\"]{1,300}\.[A-Za-z]\w{0,5}"
_HAS_POSITION = regex(rf"(?:{_FILE}|[Mm]akefile)(?::\[?\d|\(\d|\"?,? (?:on )?line \d)")
_FRAME = regex(
    rf"(?:at (?:async )?(?:(?P<function>[^\s()]{{1,200}}) ?(?:\[as \w+\] )?\()?"
    r"|❯ (?:\S+ )??|--> |┌─ |╭─\[ ?|,-\[|# |from )"
    rf"(?:file://)?(?P<file>{_FILE}):(?P<line>\d{{1,9}})"
)
_GO_FRAME = regex(r"(?P<function>)(?P<file>/\S{1,300}\.go):(?P<line>\d{1,9})(?: \+0x\w+)?$")
_MAKE_POSITION = regex(r"g?make(?:\[\d+\])?: \*\*\* \[(\S{1,300}:\d{1,9}):")
_POSITION_ABOVE = regex(rf"(?:In )?({_FILE})(?:(?::| line )(\d{{1,9}})[\d:]{{0,9}})?(?: \S{{1,80}} .{{0,20}}━+)?$")
_OF_A_LIBRARY = regex(r"/(?:go|golang)[\w.-]{0,20}/src/|/pkg/mod/")
_NAMES_NO_VALUES = regex(
    r"(?:[Ee]rror: )?expect\(|.{0,80}`left [!=]= right` failed|Failure/Error:|.{0,80}\bnot equal$|\+ actual -"
)
_VALUE = regex(r"(?:expected|received|actual|got|want(?:ed)?|left|right|result|but was)\b.{0,20}:", re.IGNORECASE)
_DIFFERING_LINE = regex(r"[-+] (?!Expected|Received|expected|actual)")
_DURATION = regex(r" \([\d.]{1,12} ?m?s\)$|:$")


def cause_at(lines: list[str], index: int) -> Cause:
    below = [text for line in lines[index + 1 : index + _LINES_BELOW] if (text := line.strip())]
    above = [text for line in lines[max(index - _LINES_ABOVE, 0) : index] if (text := line.strip())]
    text = _with_its_details(lines[index].strip(), below)
    if _HAS_POSITION.search(text):
        return Cause(text, test=_test_above(above))
    frames = _frames_in(below)
    position = frames[-1].position if frames else _position_nearby(text, above, below)
    return Cause(text, position, _test_above(above), frames=frames)


def _with_its_details(text: str, below: list[str]) -> str:
    """A line that ends in a colon only announces the next, and a matcher's name says nothing without the values."""
    parts = [text]
    rest = deque(below[:_LINES_OF_DETAILS])
    while rest and parts[-1].endswith(_ANNOUNCING) and not _FRAME.match(rest[0]):
        parts.append(rest.popleft())
    values = list(filter(_VALUE.match, rest)) or list(filter(_DIFFERING_LINE.match, rest))
    if _VALUE.match(parts[-1]):
        parts += values[:1]
    elif _NAMES_NO_VALUES.match(parts[-1]):
        parts += values[:2]
    return " ".join(parts)


def _frames_in(below: list[str]) -> tuple[Frame, ...]:
    """The project's frames of the first stack. These languages print the innermost first."""
    frames: list[Frame] = []
    for text in below:
        found = _FRAME.match(text) or _GO_FRAME.match(text)
        is_next_report = HEADING.match(text) or (frames and not found and not text.startswith("at "))
        if is_next_report:
            break
        if found and not _is_in_library(text):
            frames.insert(0, Frame(found["file"], found["line"], found["function"] or ""))
    return tuple(frames)


def _is_in_library(frame: str) -> bool:
    return bool(shapes.LIBRARY.search(frame.removeprefix("at ")) or _OF_A_LIBRARY.search(frame))


def _position_nearby(text: str, above: list[str], below: list[str]) -> str:
    if below and (recipe := _MAKE_POSITION.match(below[0])):
        return recipe[1]
    is_under_its_file = shapes.POSITION.match(text) or text.startswith(("× ", "✖ "))
    if not is_under_its_file:
        return ""
    heading = next(filter(None, map(_POSITION_ABOVE.match, reversed(above))), None)
    return ":".join(filter(None, heading.groups())) if heading else ""


def _test_above(above: list[str]) -> str:
    heading = next(filter(None, map(HEADING.match, reversed(above))), None)
    return _DURATION.sub("", heading[heading.lastindex or 0]) if heading else ""
