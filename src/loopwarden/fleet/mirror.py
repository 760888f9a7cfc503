"""A copy of one object in a temporary folder, to which its neighbours are fetched as its reader asks for them."""

import os
import posixpath
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from itertools import takewhile
from pathlib import Path

from loopwarden.decoding.source import UnreadableError
from loopwarden.fleet.stores import Store, why_unreadable

_FOLDERS_ABOVE = 2  # that are copied with their names, which readers go by


class StoreMirror:
    def __init__(
        self,
        store: Store,
        key: str,
        scratch: Path,
        *,
        named: bool,
        while_fetching: Callable[[], AbstractContextManager[None]],
    ) -> None:
        *folders, name = key.split("/")
        above = folders[-_FOLDERS_ABOVE:] if store.has_folders else []
        copied = [*takewhile(lambda folder: folder not in ("", ".", ".."), reversed(above))][::-1]
        self._store, self._named, self._while_fetching = store, named, while_fetching
        self._scratch = Path(os.path.realpath(scratch))
        self._prefix = key.removesuffix("/".join([*copied, name]))
        self.copy = self._scratch.joinpath(*copied, name.partition("?")[0])
        self._fetch(key, self.copy)

    def bring_file(self, path: Path) -> None:
        if self._may_look_for(path) and not path.exists():
            with self._fetching(), suppress(FileNotFoundError, NotADirectoryError, IsADirectoryError, PermissionError):
                self._fetch(self._key_of(path), path)

    def bring_folder(self, folder: Path, is_wanted: Callable[[str], bool], *, nested: bool) -> None:
        if not self._may_look_for(folder):
            return
        key = self._key_of(folder)
        with self._fetching():
            for inside in self._names_beneath(key):
                is_near_enough = nested or "/" not in inside
                if is_near_enough and is_wanted(inside.rpartition("/")[2]) and folder / inside != self.copy:
                    self._fetch(posixpath.join(key, inside), folder / inside)

    def _names_beneath(self, key: str) -> list[str]:
        try:
            return [entry.key.removeprefix(key).lstrip("/") for entry in self._store.beneath(key)]
        except (FileNotFoundError, NotADirectoryError):
            return []
        except PermissionError:
            if self._named:  # one may be allowed to read an object but not to list its bucket
                return []
            raise

    def _may_look_for(self, path: Path) -> bool:
        return self._store.has_folders and path.is_relative_to(self._scratch)

    def _key_of(self, path: Path) -> str:
        return (self._prefix + "/".join(path.relative_to(self._scratch).parts)).rstrip("/")

    @contextmanager
    def _fetching(self) -> Iterator[None]:
        try:
            with self._while_fetching():
                yield
        except Exception as error:  # each store has exceptions of its own
            raise UnreadableError(why_unreadable(error, self._store.url)) from error

    def _fetch(self, key: str, target: Path) -> None:
        if ".." in target.parts:  # a key is any text, and this one would be written outside our folder
            raise ValueError("an object's name holds '..'")
        target.parent.mkdir(parents=True, exist_ok=True)
        self._store.copy(key, str(target))
