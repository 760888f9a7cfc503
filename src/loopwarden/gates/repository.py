"""What a repository holds, in a form that tells later which files changed.

A file's "content" is a short text: its mode and hash as git has them, or its size and time where it is not hashed.
"""

import os
import re
import stat
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha1
from pathlib import Path

from loopwarden.digests import digest
from loopwarden.files import text_in
from loopwarden.gates.entries import RepositoryState
from loopwarden.gates.file_names import path_of
from loopwarden.gates.git import Git
from loopwarden.regexes import regex

_MAX_HASHED_FILES = 2000
_MAX_HASHED_BYTES = 20 * 2**20
_MAX_DEPTH = 4  # of repositories within repositories
_ABSENT = ""
_SHORTEST_HASH = 40
_NOTHING = RepositoryState(None, {})

_SUBMODULE = regex(r"^\s*path\s*=\s*\"?(.+?)\"?\s*$", re.MULTILINE)


class Repository:
    """Any method can raise `GitError`."""

    def __init__(self, root: Path, environment: Mapping[str, str], *, trusted: bool) -> None:
        self.root = root
        self._git = Git(root, environment, trusted=trusted)
        self._commits: dict[str, dict[str, str]] = {}

    def state(self, earlier: RepositoryState = _NOTHING, depth: int = 0) -> RepositoryState:
        """`earlier` is the state with which this one will be compared."""
        paths = self._paths_that_may_differ(earlier)
        folders = {path for path in paths if path.endswith("/")}
        nested = self._nested_states({folder.rstrip("/") for folder in folders}, earlier, depth)
        head = self._git.head()
        files = paths - folders - nested.keys()
        # Only so many files are hashed, and those that were hashed before come first.
        in_order = sorted(files, key=lambda path: (not _is_hashed(earlier.dirty.get(path, _ABSENT)), path))
        return RepositoryState(head, self._contents(in_order), nested)

    def content_digest(self, state: RepositoryState) -> str:
        """The digest is equal for the same files, whether or not they have been committed since."""
        files = self._committed(state.head) | state.dirty
        files |= {folder: self._inner(folder).content_digest(inner) for folder, inner in state.nested.items()}
        return digest_of_files({path: content for path, content in files.items() if content != _ABSENT})

    def changes(self, before: RepositoryState, after: RepositoryState) -> dict[str, str]:
        """Return the paths whose content differs, with what they hold now. A commit by itself changes nothing."""
        return self._changed_files(before, after) | self._nested_changes(before, after)

    def content_in(self, state: RepositoryState, path: str) -> str:
        """A nested repository's files count as absent."""
        if path in state.dirty:
            return state.dirty[path]
        return self._committed(state.head).get(path, _ABSENT)

    def data_in(self, state: RepositoryState, paths: list[str], largest: int, total: int) -> dict[str, bytes]:
        """Return what the files held in that state, where git has it. A file that was absent held nothing."""
        data: dict[str, bytes] = {}
        for folder, inner in state.nested.items():
            if inside := [path.removeprefix(f"{folder}/") for path in paths if path.startswith(f"{folder}/")]:
                found = self._inner(folder).data_in(inner, inside, largest, total)
                data |= {f"{folder}/{path}": held for path, held in found.items()}
        folders = tuple(f"{folder}/" for folder in state.nested)
        contents = {path: self.content_in(state, path) for path in paths if not path.startswith(folders)}
        hashes = {path: content.split()[1] for path, content in contents.items() if _is_hashed(content)}
        blobs = self._git.blobs(list(hashes.values()), largest, total) if hashes else {}
        data |= {path: b"" for path, content in contents.items() if content == _ABSENT}
        return data | {path: blobs[hash] for path, hash in hashes.items() if hash in blobs}

    def _paths_that_may_differ(self, earlier: RepositoryState) -> set[str]:
        with ThreadPoolExecutor(1) as pool:
            flagged = pool.submit(self._git.flagged_paths)
            dirty = self._git.dirty_paths()
        # Most flagged files that are absent lie outside a sparse checkout, and were never there.
        return dirty | {path for path in flagged.result() if path in earlier.dirty or os.path.lexists(self._path(path))}

    def _nested_states(self, folders: set[str], earlier: RepositoryState, depth: int) -> dict[str, RepositoryState]:
        if depth >= _MAX_DEPTH:
            return {}
        return {
            folder: self._inner(folder).state(earlier.nested.get(folder, _NOTHING), depth + 1)
            for folder in sorted(folders | submodules_of(self.root))
            if _is_repository(self._path(folder))
        }

    def _changed_files(self, before: RepositoryState, after: RepositoryState) -> dict[str, str]:
        old, new = before.dirty, after.dirty
        if before.head != after.head or old.keys() != new.keys():
            old, new = self._committed(before.head) | old, self._committed(after.head) | new
        changed = {}
        for path in old | new:
            then, now = old.get(path, _ABSENT), new.get(path, _ABSENT)
            if then != now and not self._has_size_and_time(path, then):
                changed[path] = now
        return changed

    def _nested_changes(self, before: RepositoryState, after: RepositoryState) -> dict[str, str]:
        changed = {}
        for folder in before.nested | after.nested:
            if folder not in after.nested:
                changed[folder] = _ABSENT
                continue
            now = after.nested[folder]
            then = before.nested.get(folder, RepositoryState(now.head, {}))
            for path, content in self._inner(folder).changes(then, now).items():
                changed[f"{folder}/{path}"] = content
        return changed

    def _path(self, name: str) -> Path:
        return path_of(self.root, name)

    def _inner(self, folder: str) -> "Repository":
        return Repository(self._path(folder), self._git.environment, trusted=False)

    def _committed(self, commit: str | None) -> dict[str, str]:
        if commit is None:
            return {}
        if commit not in self._commits:
            self._commits[commit] = self._git.files_of(commit)
        return self._commits[commit]

    def _has_size_and_time(self, path: str, content: str) -> bool:
        """A file that was not hashed then is compared in the same way now, even if it has a hash by now."""
        try:
            return _size_and_time(self._path(path).lstat()) == content
        except OSError:
            return False

    def _contents(self, paths: list[str]) -> dict[str, str]:
        contents = dict.fromkeys(paths, _ABSENT)
        modes: dict[str, str] = {}  # of the files that git is to hash
        for path in paths:
            file = self._path(path)
            try:
                status = file.lstat()
            except OSError:
                continue
            if stat.S_ISLNK(status.st_mode):
                contents[path] = _content_of_link(file)
            elif len(modes) < _MAX_HASHED_FILES and _can_be_hashed(file, status):
                modes[path] = "100755" if status.st_mode & stat.S_IXUSR else "100644"
            else:
                contents[path] = _size_and_time(status)
        for path, hash in self._git.hashes_of(list(modes)).items():
            contents[path] = f"{modes[path]} {hash}"
        return contents


def submodules_of(root: Path) -> set[str]:
    file = root / ".gitmodules"
    if not file.is_file():
        return set()
    return set(filter(_leads_inwards, _SUBMODULE.findall(text_in(file))))


def digest_of_files(files: Mapping[str, str]) -> str:
    return digest(*(f"{path}\0{content}" for path, content in sorted(files.items())))


def _leads_inwards(name: str) -> bool:
    path = Path(name)
    if path.is_absolute() or ".." in path.parts:
        return False
    return bool(path.parts)


def _is_repository(folder: Path) -> bool:
    return (folder / ".git").exists() and not folder.is_symlink()


def _can_be_hashed(file: Path, status: os.stat_result) -> bool:
    is_readable_file = stat.S_ISREG(status.st_mode) and os.access(file, os.R_OK)
    return is_readable_file and status.st_size <= _MAX_HASHED_BYTES


def _content_of_link(link: Path) -> str:
    """`git hash-object` would follow the link, so we hash its target's name as a commit does."""
    target = os.fsencode(link.readlink())
    blob = b"blob %d\0%s" % (len(target), target)
    return f"120000 {sha1(blob).hexdigest()}"


def _size_and_time(status: os.stat_result) -> str:
    return f"{status.st_size} {status.st_mtime_ns}"


def _is_hashed(content: str) -> bool:
    _, _, hash_or_time = content.partition(" ")
    return len(hash_or_time) >= _SHORTEST_HASH
