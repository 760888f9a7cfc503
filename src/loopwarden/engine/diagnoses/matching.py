"""Where in a file some lines come closest to standing. The work grows with the file, and no faster."""

import heapq
from collections import Counter, defaultdict
from difflib import SequenceMatcher

from loopwarden.regexes import regex

_CLOSE_ENOUGH = 0.6  # of two texts' likeness
_CANDIDATES = 3
_LINES_LEFT_OUT = (0, 1, 3)  # by the edit, so that the passage is longer
_COMMONPLACE = 20  # occurrences, beyond which a line says nothing of the place
_COMPARED = 1500  # characters
_LONGEST_LINE = 2000

_WORD = regex(r"\w+")


def essence(line: str) -> str:
    """The line without what an edit most often gets wrong."""
    return "".join(line[:_LONGEST_LINE].split()).replace("\\", "")


def closest_start(sought: list[str], lines: list[str]) -> int | None:
    """The index at which the passage begins, or None if nothing is close."""
    wanted = _WORD.findall("\n".join(sought)[:_COMPARED])
    starts = _starts_by_equal_lines(sought, lines) or _starts_by_shared_words(sought, lines)

    def likeness(start: int) -> float:
        ends = (start + len(sought) + more for more in _LINES_LEFT_OUT)
        passages = (_WORD.findall("\n".join(lines[start:end])[:_COMPARED]) for end in ends)
        # The words' order is left out of it, since to align rows of like values takes seconds.
        return max(SequenceMatcher(None, wanted, passage, autojunk=False).quick_ratio() for passage in passages)

    best = max(starts, key=likeness, default=None)
    return best if best is not None and likeness(best) >= _CLOSE_ENOUGH else None


def _starts_by_equal_lines(sought: list[str], lines: list[str]) -> list[int]:
    """Each line that both have votes for a start, and a long or a rare line counts for more."""
    telling = {text for text in map(essence, sought) if _WORD.search(text)}
    positions: defaultdict[str, list[int]] = defaultdict(list)
    for index, text in enumerate(map(essence, lines)):
        if text in telling:
            positions[text].append(index)
    votes: Counter[int] = Counter()
    for offset, text in enumerate(map(essence, sought)):
        if len(positions[text]) <= _COMMONPLACE:
            votes.update({max(index - offset, 0): len(text) // len(positions[text]) + 1 for index in positions[text]})
    return [start for start, _ in votes.most_common(_CANDIDATES)]


def _starts_by_shared_words(sought: list[str], lines: list[str]) -> list[int]:
    offset, longest = max(enumerate(sought), key=lambda numbered: len(numbered[1]))
    words = set(_WORD.findall(longest[:_LONGEST_LINE]))

    def share(index: int) -> float:
        others = set(_WORD.findall(lines[index], 0, _LONGEST_LINE))
        return len(words & others) / (len(words | others) or 1)

    best = heapq.nlargest(_CANDIDATES, range(len(lines)), key=share)
    return [max(index - offset, 0) for index in best if share(index)]
