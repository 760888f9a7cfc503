"""Compare a turn's files with its baseline, and name the ways in which it may have got round the check."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path, PurePosixPath

from loopwarden.digests import checksum
from loopwarden.gates.changes import Changes
from loopwarden.gates.entries import Baselined, Outline, Shortcut
from loopwarden.gates.repository import Repository
from loopwarden.gates.shortcuts import configuration
from loopwarden.gates.shortcuts.configuration import CONFTEST, WHOLE
from loopwarden.gates.shortcuts.languages import language_of
from loopwarden.gates.shortcuts.matching import Fates, Located, fates
from loopwarden.gates.shortcuts.outlines import outline_of
from loopwarden.gates.shortcuts.reach import MAX_FILE, Reach, text_from, text_of
from loopwarden.redact import name_excerpt
from loopwarden.settings import PROJECT_FILE, Check

_MAX_FILES = 500
_MAX_FROM_GIT = 2**24  # bytes
_PATIENCE = 5.0  # seconds of work, on the files before and after the turn each
_MAX_FACTS = 20  # of one shortcut


class Comparison:
    """Making one can raise `GitError`."""

    def __init__(self, repository: Repository, check: Check, baseline: Baselined, changes: Changes) -> None:
        assert baseline.state
        root = repository.root
        self._baseline = baseline
        self._reach = Reach(root, check.line)
        self._own = changes.under_check("own", "inherited").keys()
        now = {path: content for path, content in changes.contents.items() if self._matters(path)}
        then = {path: repository.content_in(baseline.state, path) for path in now}
        # New files come first and deleted ones last, since a test that seems to be gone may be in another file.
        paths = sorted(now.keys() - _moved_tests(then, now), key=lambda path: (bool(then[path]), not now[path], path))
        self._after = _outlines((path, text_of(root, path)) for path in paths[:_MAX_FILES])
        kept = {path: outline for path, outline in baseline.outlines.items() if path in self._after}
        others = [path for path in self._after if path not in kept]
        stored = repository.data_in(baseline.state, others, MAX_FILE, _MAX_FROM_GIT)
        self._before = kept | _outlines((path, text_from(data)) for path, data in stored.items())
        compared = {path for path in self._before if not self._after[path].is_broken}
        self.unread = [path for path in paths if path in self._own and path not in compared]

    def shortcuts(self) -> list[Shortcut]:
        found = [*self._deletions(), *self._marks(), *self._edits()]
        return [shortcut for shortcut in found if shortcut.path in self._own]

    def silences_a_known_failure(self) -> bool:
        """Had one of the tests that are gone or skipped failed when it last ran before the turn?"""
        silenced = [each for each in (*self._fates.gone, *self._fates.marked) if each.path in self._own]
        return any(each.test.name in self._baseline.failing.get(each.path, ()) for each in silenced)

    @cached_property
    def _fates(self) -> Fates:
        return fates(self._before, self._after)

    def _matters(self, path: str) -> bool:
        is_named = path in self._reach.scripts or PurePosixPath(path).name == CONFTEST
        return is_named or bool(language_of(path) or self._parts_that_count(path))

    def _deletions(self) -> Iterator[Shortcut]:
        for path, gone in _by_path(self._fates.gone).items():
            tests = "tests" if len(gone) > 1 else "test"
            keys = [f"test {each.test.name}" for each in gone]
            yield self._shortcut(f"deleted {len(gone)} {tests} in {name_excerpt(path)}", path, keys)

    def _marks(self) -> Iterator[Shortcut]:
        for path, marked in _by_path(self._fates.marked).items():
            how_many = f" for {len(marked)} tests" if len(marked) > 1 else ""
            keys = [f"marks {each.test.name}" for each in marked]
            yield self._shortcut(f"added a skip mark{how_many} in {name_excerpt(path)}", path, keys)
        for path, before in self._before.items():
            if before.tests and self._after[path].focused > before.focused:
                yield self._shortcut(f"added a mark that runs only some tests in {name_excerpt(path)}", path, ["focus"])

    def _edits(self) -> Iterator[Shortcut]:
        for path, before in self._before.items():
            if before.is_broken or self._after[path].is_broken:  # and mending it is honest work
                continue
            after, name = self._after[path].parts, name_excerpt(path)
            changed = [part for part in before.parts | after if before.parts.get(part) != after.get(part)]
            outer_parts = self._parts_that_count(path)
            counted = [part for part in changed if any(configuration.is_within(part, each) for each in outer_parts)]
            new_hooks = [part for part in changed if part.startswith("hook ") and part in after]
            if path in self._reach.scripts and WHOLE in changed:
                yield self._shortcut(f"edited {name}, which the check runs", path, [WHOLE])
            elif counted:
                yield self._shortcut(f"edited {name}, which configures the check", path, counted)
            elif new_hooks:
                yield self._shortcut(f"edited a hook in {name} that decides which tests count", path, new_hooks)

    def _parts_that_count(self, path: str) -> list[str]:
        if path == PROJECT_FILE:
            return ["check"]
        parts = [part for file, part in self._reach.parts if file == path]
        file = PurePosixPath(path)
        folder = file.parent.parent if file.parent.name == ".config" else file.parent
        if str(folder) in self._reach.folders:
            parts += [part for tool, part in configuration.configured_by(file.name) if tool in self._reach.tools]
        return parts

    def _shortcut(self, phrase: str, path: str, keys: list[str]) -> Shortcut:
        before = _facts(self._before.get(path, Outline()))
        return Shortcut(phrase, path, {key: before.get(key, 0) for key in keys[:_MAX_FACTS]})


def still_stands(shortcut: Shortcut, root: Path) -> bool:
    """A shortcut stands until the file has the tests again, has lost the marks, or configures as it did."""
    outline = outline_of(shortcut.path, text_of(root, shortcut.path))
    if outline is None or outline.is_broken:
        return True
    now = _facts(outline)
    return any(now.get(key, 0) != value for key, value in shortcut.before.items())


def _moved_tests(then: dict[str, str], now: dict[str, str]) -> set[str]:
    """Return both paths of each file of tests that was moved as it is. These need no reading, however many they are."""
    tests = [path for path in now if language_of(path)]
    left = {then[path]: path for path in tests if then[path] and not now[path]}
    arrived = {now[path]: path for path in tests if not then[path]}
    return {path for content in left.keys() & arrived.keys() for path in (left[content], arrived[content])}


def _facts(outline: Outline) -> dict[str, int]:
    facts = Counter({part: checksum(value) for part, value in outline.parts.items()})
    facts["focus"] = outline.focused
    for test in outline.tests:
        facts.update({f"test {test.name}": 1, f"marks {test.name}": test.marks})
    return facts


def _outlines(texts: Iterable[tuple[str, str | None]]) -> dict[str, Outline]:
    outlines = {}
    give_up_at = time.thread_time() + _PATIENCE
    for path, text in texts:
        if time.thread_time() > give_up_at:
            break
        if outline := outline_of(path, text):
            outlines[path] = outline
    return outlines


def _by_path(tests: list[Located]) -> dict[str, list[Located]]:
    by_path = defaultdict(list)
    for each in tests:
        by_path[each.path].append(each)
    return by_path
