"""Find the objects that URLs name, and scan one as the same file would be scanned on disk."""

import math
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from msgspec import UNSET
from msgspec.structs import replace

from loopwarden.engine.rules import Rules
from loopwarden.fleet.mirror import StoreMirror
from loopwarden.fleet.reach import Reach
from loopwarden.fleet.stores import Entry, Store, why_unreadable
from loopwarden.fleet.urls import shown
from loopwarden.scan.one_file import scan_file
from loopwarden.scan.results import Findings, Problem
from loopwarden.transcripts.discovery import Candidate
from loopwarden.transcripts.parts import Family, families_headed_by, families_joined_by

# A worker's threads overlap downloads. Scanning needs the interpreter's lock anyway, and shares a parser.
SCANNING = threading.Lock()


class RemoteObject(NamedTuple):
    path: str  # the URL to report
    url: str  # as given, with any credentials
    key: str
    size: int
    named: bool
    written: float
    reaches: tuple[Reach, ...]  # of all the scan's URLs, if this may be a part of a run that one of them brings

    def scan(self, rules: Rules) -> Findings:
        """Scan a copy, which is the file that the findings name. This never raises."""
        try:
            store = Store(self.url)
            if self.reaches and self._is_read_with_another(store):
                return Findings()
            with TemporaryDirectory(prefix="loopwarden-") as scratch:
                mirror = StoreMirror(store, self.key, Path(scratch), named=self.named, while_fetching=_not_scanning)
                with SCANNING:
                    findings = scan_file(Candidate(str(mirror.copy), self.named), rules, mirror)
        except Exception as error:  # noqa: BLE001 - each store has exceptions of its own
            return Findings(errors=[Problem(self.path, why_unreadable(error, self.url))])
        written = self.written if math.isfinite(self.written) else UNSET
        return replace(findings, runs=[run if run.ended else replace(run, written=written) for run in findings.runs])

    def _is_read_with_another(self, store: Store) -> bool:
        own = Reach.of(self.url)
        keys = (key for family in families_joined_by(self.key) for key in _transcripts_of(family, store))
        paths = (own.beside(self.path, self.key, key) for key in keys)
        return any(reach.covers(path) for path in paths for reach in self.reaches)


@contextmanager
def _not_scanning() -> Iterator[None]:
    SCANNING.release()
    try:
        yield
    finally:
        SCANNING.acquire()


def _transcripts_of(family: Family, store: Store) -> Iterator[str]:
    with suppress(FileNotFoundError, NotADirectoryError, PermissionError):
        for key in store.starting_with(family.start_of_transcript):
            if family in families_headed_by(key):
                yield key


def objects(url: str, urls: Sequence[str], since: float | None) -> Iterator[RemoteObject | Problem]:
    """What `url`, one of `urls`, adds to those before it. Nothing is remembered, so any number can pass."""
    reaches = tuple(map(Reach.of, urls))
    *earlier, own = reaches[: urls.index(url) + 1]
    try:
        store, is_empty = Store(url), True
        for entry, inside in _entries(store, own):
            path, named = own.joined(inside), inside == own.pattern
            if not own.covers(path):
                continue
            is_empty = False
            is_too_old = since is not None and entry.written < since and not named
            if is_too_old or any(reach.covers(path) for reach in earlier):
                continue
            may_be_part = store.has_folders and bool(families_joined_by(entry.key))
            yield RemoteObject(path, url, entry.key, entry.size, named, entry.written, reaches if may_be_part else ())
        if is_empty and own.pattern:
            yield Problem(shown(url), "no object matches the pattern")
    except Exception as error:  # noqa: BLE001 - each store has exceptions of its own
        yield Problem(shown(url), why_unreadable(error, url))


def _entries(store: Store, reach: Reach) -> Iterator[tuple[Entry, str]]:
    """Each with the rest of its path, after the URL's start."""
    # One may be allowed to list a folder but not to ask what it is. And a pattern is seldom an object's own name.
    no_obstacle = (PermissionError, FileNotFoundError) if reach.pattern else (PermissionError,)
    with suppress(*no_obstacle):
        if not store.url.endswith("/") and (entry := store.entry(store.root)):
            yield entry, reach.pattern
            return
    root = store.root.removesuffix(reach.pattern).rstrip("/")
    empty = True
    for entry in store.beneath(root):
        empty = False
        yield entry, entry.key.removeprefix(root).lstrip("/")
    if empty:
        store.entry(root)  # raises for a mistyped prefix, which lists as empty too
