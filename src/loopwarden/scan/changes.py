"""An edit as a diff, and an output beside an earlier one. All lines come out masked and printable."""

from difflib import SequenceMatcher
from typing import Literal, NamedTuple

from loopwarden.engine.failures.noise import normalise
from loopwarden.engine.observing.parsed import ParsedCall
from loopwarden.redact import masked_lines

_CONTEXT = 1  # lines around a change
_MAX_COMPARED = 2000  # lines; the comparison can take the square of that
_MAX_EDIT = 100_000  # characters

Mark = Literal["+", "-", " ", "@"]  # the last is for a remark of ours


class Line(NamedTuple):
    mark: Mark
    text: str


def diff_of(parsed: ParsedCall) -> list[Line]:
    """Empty for an edit that does not show its change, such as a script's."""
    if parsed.patch:
        return [
            _line_of_patch(line) for line in _lines_in(parsed.patch) if not line.startswith(("*** Begin", "*** End"))
        ]
    if parsed.command:
        return []
    lines: list[Line] = []
    for _, old, new in parsed.call.edit.replacements:
        if lines or old is None:
            lines.append(Line("@", "the whole file" if old is None else "and"))
        before, after = _lines_in(old or ""), _lines_in(new)
        lines += _differences(before, after, before, after, context=_CONTEXT)
    return lines


def changes_between(earlier: list[str], later: list[str]) -> list[Line]:
    """Lines that differ only in times, ids and the like count as the same."""
    earlier, later = earlier[-_MAX_COMPARED:], later[-_MAX_COMPARED:]
    return _differences(earlier, later, list(map(normalise, earlier)), list(map(normalise, later)), context=0)


def _differences(old: list[str], new: list[str], old_keys: list[str], new_keys: list[str], context: int) -> list[Line]:
    lines: list[Line] = []
    if old_keys == new_keys:
        return lines
    for group in SequenceMatcher(None, old_keys, new_keys).get_grouped_opcodes(context):
        for kind, old_start, old_end, new_start, new_end in group:
            if kind == "equal":
                lines += [Line(" ", text) for text in new[new_start:new_end]]
            else:
                lines += [Line("-", text) for text in old[old_start:old_end]]
                lines += [Line("+", text) for text in new[new_start:new_end]]
    return lines


def _lines_in(text: str) -> list[str]:
    return masked_lines(text[:_MAX_EDIT].removesuffix("\n"))[:_MAX_COMPARED] if text else []


def _line_of_patch(line: str) -> Line:
    if line.startswith("+"):
        return Line("+", line[1:])
    if line.startswith("-"):
        return Line("-", line[1:])
    return Line("@", line) if line.startswith(("@@", "*** ")) else Line(" ", line.removeprefix(" "))
