"""Find the objects that URLs name, and scan one as the same file would be scanned on disk."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from loopwarden.decoding.format import DATABASE_ENDING, LOG_ENDING
from loopwarden.fleet.stores import Entry, Store, why_unreadable
from loopwarden.fleet.urls import shown
from loopwarden.hosts.side_files import SESSION_ENDINGS, is_subagent_file, subagents_folder
from loopwarden.hosts.spec import SubagentFiles
from loopwarden.scan.results import Findings, Problem
from loopwarden.transcripts.discovery import (
    PROJECT_NOTES,
    SKIPPED_FOLDERS,
    SUBAGENT_FOLDERS,
    SUBAGENT_LAYOUTS,
    Candidate,
)


class RemoteObject(NamedTuple):
    path: str  # the URL to report
    url: str  # as given, with any credentials
    key: str
    size: int
    named: bool
    old: bool  # last written before `--since`
    parents: tuple[str, ...]  # if one of these exists, this object is read with it

    def scan(self, scan_file: Callable[[Candidate], Findings]) -> Findings:
        """Scan a copy, which is the file that the findings name. This never raises."""
        try:
            store = Store(self.url)
            if any(_exists(store, parent) for parent in self.parents):
                return Findings()
            with TemporaryDirectory(prefix="loopwarden-") as scratch:
                findings = scan_file(Candidate(str(self._copy(store, Path(scratch))), self.named))
        except Exception as error:  # noqa: BLE001 - each store has exceptions of its own
            return Findings(errors=[Problem(self.path, why_unreadable(error, self.url))])
        if self.old:  # a run without times is as old as its file
            findings.runs = [run for run in findings.runs if run.ended]
        return findings

    def _copy(self, store: Store, scratch: Path) -> Path:
        """Fetch the object, and what the readers look for beside a file."""
        folder, _, name = self.key.rpartition("/")
        copy = scratch / "run" / name.partition("?")[0]
        _fetch(store, self.key, copy)
        if self.url.startswith(("http://", "https://")):  # a web server has no folders to look into
            return copy
        if name.endswith(SESSION_ENDINGS):
            for layout in SUBAGENT_LAYOUTS:
                for entry in self._subagents(store, layout):
                    _fetch(store, entry.key, copy.parent / entry.key.removeprefix(folder).lstrip("/"))
        if name.endswith(DATABASE_ENDING):
            _fetch_if_there(store, self.key + LOG_ENDING, copy.with_name(name + LOG_ENDING))
        for note in PROJECT_NOTES:
            if folder.endswith(f"/{note.beside}"):
                _fetch_if_there(store, folder.removesuffix(note.beside) + note.name, scratch / note.name)
        return copy

    def _subagents(self, store: Store, layout: SubagentFiles) -> list[Entry]:
        try:
            entries = list(store.beneath(subagents_folder(layout, self.key)))
        except (FileNotFoundError, NotADirectoryError):
            return []
        except PermissionError:
            if self.named:  # one may be allowed to read an object but not to list its bucket
                return []
            raise
        return [entry for entry in entries if is_subagent_file(layout, Path(entry.key).name)]


def objects(url: str, urls: Sequence[str], since: float | None) -> Iterator[RemoteObject | Problem]:
    """What `url`, one of `urls`, adds to those before it. Nothing is remembered, so any number can pass."""
    given = list(map(shown, urls))
    earlier = given[: urls.index(url)]
    try:
        store = Store(url)
        for entry, named in _entries(store, url):
            inside = "" if named else entry.key.removeprefix(store.root).lstrip("/")
            path = _joined(shown(url), inside)
            old = since is not None and entry.written < since
            if old and not named:
                continue
            if _is_skipped(inside) or _is_covered(path, earlier):
                continue
            parents = tuple(
                key
                for key, parent in zip(_parents(entry.key), _parents(path), strict=False)
                if _is_covered(parent, given)
            )
            yield RemoteObject(path, url, entry.key, entry.size, named, old, parents)
    except Exception as error:  # noqa: BLE001 - each store has exceptions of its own
        yield Problem(shown(url), why_unreadable(error, url))


def _entries(store: Store, url: str) -> Iterator[tuple[Entry, bool]]:
    with suppress(PermissionError):  # one may be allowed to list a folder but not to ask what it is
        if not url.endswith("/") and (entry := store.entry(store.root)):
            yield entry, True
            return
    empty = True
    for entry in store.beneath(store.root):
        empty = False
        yield entry, False
    if empty:
        store.entry(store.root)  # raises for a mistyped prefix, which lists as empty too


def _joined(url: str, inside: str) -> str:
    """In a chain such as `zip://runs::s3://bucket/a.zip`, the path belongs to the first link that has one."""
    if not inside:
        return url
    scheme, _, rest = url.partition("://")
    folder, link, outer = rest.partition("::") if "://" in rest else (rest, "", "")
    if folder:
        folder = _with_slash(folder)
    return f"{scheme}://{folder}{inside}{link}{outer}"


def _with_slash(folder: str) -> str:
    return folder.removesuffix("/") + "/"


def _split_chain(url: str) -> tuple[str, str, str]:
    """A chain's inner links, the `::` and its last link. A plain URL has only the first of these."""
    if url.count("://") > 1:
        return url.rpartition("::")
    return url, "", ""


def _is_skipped(inside: str) -> bool:
    return not SKIPPED_FOLDERS.isdisjoint(inside.split("/")[:-1])


def _is_covered(path: str, urls: Sequence[str]) -> bool:
    return path in urls or any(_is_found_beneath(url, path) for url in urls)


def _is_found_beneath(url: str, path: str) -> bool:
    link, _, outer = _split_chain(url)
    folder = _with_slash(link)
    is_beneath = path.startswith(folder) and path.endswith(outer)
    return is_beneath and not _is_skipped(path.removeprefix(folder))


def _parents(path: str) -> list[str]:
    """The transcripts of which this could be a subagent's file, nearest first."""
    link, chain, outer = _split_chain(path)
    folders = link.split("/")[:-1]
    depths = [depth for depth in reversed(range(1, len(folders))) if folders[depth] in SUBAGENT_FOLDERS]
    return ["/".join(folders[:depth]) + ending + chain + outer for depth in depths for ending in SESSION_ENDINGS]


def _exists(store: Store, key: str) -> bool:
    try:
        return store.entry(key) is not None
    except FileNotFoundError:
        return False


def _fetch_if_there(store: Store, key: str, target: Path) -> None:
    with suppress(FileNotFoundError, PermissionError):
        _fetch(store, key, target)


def _fetch(store: Store, key: str, target: Path) -> None:
    if ".." in target.parts:  # a key is any text, and this one would be written outside our folder
        raise ValueError("an object's name holds '..'")
    target.parent.mkdir(parents=True, exist_ok=True)
    store.copy(key, str(target))
