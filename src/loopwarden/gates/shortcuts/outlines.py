"""Outlines of files: all that is needed to tell a shortcut later, without their text."""

import json
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from loopwarden.digests import checksum
from loopwarden.gates.entries import Outline
from loopwarden.gates.file_names import path_of
from loopwarden.gates.shortcuts.configuration import digests_of_parts, is_configuration
from loopwarden.gates.shortcuts.languages import language_of
from loopwarden.gates.shortcuts.reach import text_of
from loopwarden.gates.shortcuts.tests_in_file import outline_of_tests
from loopwarden.regexes import regex

# Of a baseline, for which a call waits and which is stored.
_MAX_FILES = 100
_MAX_TESTS = 2000
_PATIENCE = 1.0  # seconds of work
_MAX_LOOKED_AT = 5000  # paths
_SAMPLED_WORDS = 12
_PYTESTS_FAILURES = ".pytest_cache/v/cache/lastfailed"
_MAY_BE_A_SCRIPT = regex(r"\.(?:sh|bash)$|check|test|lint|verify|(?:^|/)[^./]+$")


def outline_of(path: str, text: str | None) -> Outline | None:
    """Return None for a file that could not be read."""
    if text is None:
        return None
    if language := language_of(path):
        return outline_of_tests(text, language)
    parts = digests_of_parts(path, text)
    return Outline(is_broken=True) if parts is None else Outline(parts=parts)


def outlines_to_keep(root: Path, dirty: Iterable[str]) -> dict[str, Outline]:
    """Git cannot say later what these files held. The ones that were changed last are the likeliest to matter."""
    paths = list(dirty)[:_MAX_LOOKED_AT]
    known = [path for path in paths if language_of(path) or is_configuration(path)]
    scripts = filter(_MAY_BE_A_SCRIPT.search, set(paths).difference(known))
    in_order = [path for kind in (known, scripts) for path in sorted(kind, key=lambda path: -_changed_at(root, path))]
    outlines: dict[str, Outline] = {}
    tests, give_up_at = 0, time.thread_time() + _PATIENCE
    for path in in_order[:_MAX_FILES]:
        if outline := outline_of(path, text_of(root, path)):
            outlines[path] = _sampled(outline)
            tests += len(outline.tests)
        if tests > _MAX_TESTS or time.thread_time() > give_up_at:
            break
    return outlines


def failing_tests(root: Path) -> dict[str, frozenset[int]]:
    """Return the names of the tests in each file that failed when pytest last ran them, whoever ran it."""
    failing: dict[str, set[int]] = {}
    with suppress(ValueError, TypeError, AttributeError, RecursionError):
        for test in list(json.loads(text_of(root, _PYTESTS_FAILURES) or "{}"))[:_MAX_TESTS]:
            path, *_, name = test.partition("[")[0].split("::") if "::" in test else (test, "")
            failing.setdefault(path, set()).add(checksum(name))
    return {path: frozenset(names) for path, names in failing.items()}


def _sampled(outline: Outline) -> Outline:
    tests = (
        replace(test, words=frozenset(sorted(test.words)[:_SAMPLED_WORDS]), lead=frozenset()) for test in outline.tests
    )
    return replace(outline, tests=tuple(tests))


def _changed_at(root: Path, path: str) -> float:
    with suppress(OSError):
        return path_of(root, path).lstat().st_mtime
    return 0
