"""Find the tests in a file's text, and the marks that keep each from counting. Blocks are told by their indentation."""

import re
from bisect import bisect_left
from collections import Counter
from itertools import islice

from loopwarden.digests import checksum
from loopwarden.gates.entries import Outline, OutlinedTest
from loopwarden.gates.shortcuts.languages import Language
from loopwarden.regexes import regex

_MAX_FOUND = 5000  # matches of one pattern
_MAX_BLOCK = 200_000  # characters
_MAX_LEAD = 2000  # characters before a test, in which its parameters can stand
_WORD = regex(r"\w+")
_INDENTATION = regex(r"[ \t]*")
_NOT_A_LINE_BREAK = regex(r"[^\n]")


def outline_of_tests(text: str, language: Language) -> Outline:
    code = re.sub(language.noise, _blanked, text, flags=re.MULTILINE)
    declarations = _found(language.test, code)
    limits = [*(found.start() for found in declarations), len(code)][1:]
    blocks = [
        range(found.start(), _end_of_block(code, found.start(), found.end(), limit))
        for found, limit in zip(declarations, limits, strict=True)
    ]
    marks = _marks(code, language, [found.end() for found in declarations], blocks)
    tests, previous_end = [], 0
    for index, (found, block) in enumerate(zip(declarations, blocks, strict=True)):
        name = text[found.start("name") : found.end("name")].strip("\"'`")
        lead = text[max(previous_end, block.start - _MAX_LEAD) : found.end()]
        words = _words(text[found.end() : block.stop])
        tests.append(OutlinedTest(checksum(name), words, marks[index], _words(lead)))
        previous_end = block.stop
    return Outline(tuple(tests), focused=len(_found(language.focus, code)))


def _found(pattern: str, code: str) -> list[re.Match[str]]:
    return list(islice(re.finditer(pattern, code, re.MULTILINE), _MAX_FOUND))


def _blanked(noise: re.Match[str]) -> str:
    """Positions stay as they are, and so do the quotes around a string of one line."""
    text = noise[0]
    is_string = text[0] in "\"'`" and len(text) > 1
    if is_string and "\n" not in text:
        return text[0] + " " * (len(text) - 2) + text[0]
    return _NOT_A_LINE_BREAK.sub(" ", text)


def _words(text: str) -> frozenset[int]:
    """Half a checksum tells a test's few words apart, and says little about them."""
    return frozenset(checksum(word) & 0xFFFF for word in set(_WORD.findall(text)))


def _end_of_block(code: str, start: int, end_of_head: int, limit: int) -> int:
    """The next line that is indented no deeper ends a block, unless it only opens or closes a bracket."""
    line_start = code.rfind("\n", 0, start) + 1
    indentation = _INDENTATION.match(code, line_start)
    assert indentation
    next_statement = re.compile(rf"\n[ \t]{{0,{len(indentation[0])}}}[^\s{{)\]]")
    found = next_statement.search(code, end_of_head, limit)
    return found.start() if found else limit


def _marks(code: str, language: Language, heads: list[int], blocks: list[range]) -> Counter[int]:
    """Count the marks on each test, by its index. `heads` are the positions at which the tests' names end."""
    starts = [block.start for block in blocks]
    groups = [found.end() for found in _found(language.group, code)]

    def tests_in_block_at(position: int) -> range:
        end = _end_of_block(code, position, position, position + _MAX_BLOCK)
        return range(bisect_left(starts, position), bisect_left(starts, end))

    marks = Counter(dict.fromkeys(range(len(blocks)), len(_found(language.mark_of_file, code))))
    for mark in _found(language.mark_before, code):
        test, group = bisect_left(heads, mark.end()), bisect_left(groups, mark.end())
        group_comes_first = group < len(groups) and test < len(heads) and groups[group] < heads[test]
        marks.update(tests_in_block_at(groups[group]) if group_comes_first else [test])
    for mark in _found(language.mark_within, code):
        last_character = mark.end() - 1
        test = bisect_left(starts, mark.end()) - 1
        is_in_a_test = test >= 0 and last_character in blocks[test]
        marks.update([test] if is_in_a_test else tests_in_block_at(last_character))
    return marks
