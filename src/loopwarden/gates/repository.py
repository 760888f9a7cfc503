"""What a repository holds, in a form that tells later which files changed. Nothing here writes to it."""

import os
import re
import stat
import subprocess
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha1
from pathlib import Path

from msgspec import Struct

from loopwarden.digests import digest
from loopwarden.files import text_in
from loopwarden.redact import excerpt

_TIMEOUT = 20  # seconds for one git command
_MAX_HASHED_FILES = 2000  # beyond these, size and time stand in for content
_MAX_HASHED_BYTES = 20 * 2**20
_MAX_DEPTH = 4
_ABSENT = ""
_SHORTEST_HASH = 40

_TO_PRIVATE = {0xDC00 + byte: 0x10FE00 + byte for byte in range(0x80, 0x100)}
_FROM_PRIVATE = {private: surrogate for surrogate, private in _TO_PRIVATE.items()}

_FLAGGED = re.compile(rb"\0[a-zS] ([^\0]+)")
_SUBMODULE = re.compile(r"^\s*path\s*=\s*\"?(.+?)\"?\s*$", re.MULTILINE)


class GitError(Exception):
    """The message is git's own."""


class Snapshot(Struct, frozen=True):
    head: str | None  # None before the first commit
    dirty: dict[str, str]  # the mode and hash of each path that may differ from it
    nested: dict[str, "Snapshot"] = {}


class Repository:
    def __init__(self, root: Path, environment: Mapping[str, str], *, trusted: bool) -> None:
        self.root = root
        self._environment = {name: value for name, value in environment.items() if not _redirects_git(name)}
        self._options = ["--no-optional-locks", "-c", "core.fsmonitor=false"]
        self._trees: dict[str, dict[str, str]] = {}
        if not trusted:
            self._switch_filters_off()

    def snapshot(self, like: Snapshot | None = None, depth: int = 0) -> Snapshot:
        """`like` is an earlier snapshot, to which this one will be compared."""
        earlier = like or Snapshot(None, {})
        with ThreadPoolExecutor(1) as pool:
            flagged = pool.submit(self._flagged_files)
            listing = self._git("status", "--porcelain", "-z", "-uall", "--no-renames", "--ignore-submodules=all")
        paths = {_name(entry[3:]) for entry in listing.split(b"\0") if entry}
        # Most flagged files that are absent lie outside a sparse checkout, and were never there.
        paths |= {path for path in flagged.result() if path in earlier.dirty or os.path.lexists(self._path(path))}
        inner = {path.rstrip("/") for path in paths if path.endswith("/")} | submodules_of(self.root)
        nested = {
            path: self._inner(path).snapshot(earlier.nested.get(path), depth + 1)
            for path in sorted(inner)
            if depth < _MAX_DEPTH and (self._path(path) / ".git").exists() and not self._path(path).is_symlink()
        }
        head = self._git("rev-parse", "--quiet", "--verify", "HEAD", may_say_no=True).decode().strip()
        # Only so many files are hashed, and those that were hashed before come first.
        files = [path for path in paths if not path.endswith("/") and path not in nested]
        files.sort(key=lambda path: (not _is_hashed(earlier.dirty.get(path, _ABSENT)), path))
        return Snapshot(head or None, self._contents(files), nested)

    def content_digest(self, snapshot: Snapshot) -> str:
        """Equal for the same files, whether or not they have been committed since."""
        files = self._tree(snapshot.head) | snapshot.dirty
        files |= {folder: self._inner(folder).content_digest(inner) for folder, inner in snapshot.nested.items()}
        return digest_of_files({path: content for path, content in files.items() if content})

    def changes(self, before: Snapshot, after: Snapshot) -> dict[str, str]:
        """The paths whose content differs, with what they hold now. A commit by itself changes nothing."""
        old, new = before.dirty, after.dirty
        if before.head != after.head or old.keys() != new.keys():
            old, new = self._tree(before.head) | old, self._tree(after.head) | new
        changed = {}
        for path in old | new:
            then, now = old.get(path, _ABSENT), new.get(path, _ABSENT)
            if then != now and not self._has_size_and_time(path, then):
                changed[path] = now
        for folder in before.nested | after.nested:
            if folder not in after.nested:
                changed[folder] = _ABSENT
                continue
            earlier = before.nested.get(folder) or Snapshot(after.nested[folder].head, {})
            inner = self._inner(folder).changes(earlier, after.nested[folder])
            changed |= {f"{folder}/{path}": content for path, content in inner.items()}
        return changed

    def _path(self, name: str) -> Path:
        return path_of(self.root, name)

    def _inner(self, path: str) -> "Repository":
        return Repository(self._path(path), self._environment, trusted=False)

    def _flagged_files(self) -> list[str]:
        """`git status` does not look at files that are marked assume-unchanged or skip-worktree."""
        return [_name(path) for path in _FLAGGED.findall(b"\0" + self._git("ls-files", "-v", "-z"))]

    def _tree(self, head: str | None) -> dict[str, str]:
        if head is None:
            return {}
        if head not in self._trees:
            rows = (row.partition(b"\t") for row in self._git("ls-tree", "-r", "-z", head).split(b"\0"))
            self._trees[head] = {
                _name(path): about.decode().replace(" blob", "") for about, _, path in rows if b" blob" in about
            }
        return self._trees[head]

    def _has_size_and_time(self, path: str, content: str) -> bool:
        """A file that was not hashed then is compared in the same way now, even if it has a hash by now."""
        try:
            return _size_and_time(self._path(path).lstat()) == content
        except OSError:
            return False

    def _contents(self, paths: list[str]) -> dict[str, str]:
        """Hashed by git, so that line endings and filters count as they do in a commit."""
        contents: dict[str, str] = {}
        hashed: list[str] = []
        for path in paths:
            file = self._path(path)
            try:
                status = file.lstat()
            except OSError:
                contents[path] = _ABSENT
                continue
            plain = stat.S_ISREG(status.st_mode) and os.access(file, os.R_OK)
            if stat.S_ISLNK(status.st_mode):
                target = os.fsencode(file.readlink())
                contents[path] = f"120000 {sha1(b'blob %d%c%s' % (len(target), 0, target)).hexdigest()}"
            elif plain and status.st_size <= _MAX_HASHED_BYTES and len(hashed) < _MAX_HASHED_FILES:
                contents[path] = "100755 " if status.st_mode & stat.S_IXUSR else "100644 "
                hashed.append(path)
            else:
                contents[path] = _size_and_time(status)
        if hashed:
            names = b"".join(_quoted(path) + b"\n" for path in hashed)
            for path, hash in zip(hashed, self._git("hash-object", "--stdin-paths", input=names).split(), strict=True):
                contents[path] += hash.decode()
        return contents

    def _switch_filters_off(self) -> None:
        """A `.git/config` that came with a copied folder can name programs, which `git status` would run."""
        listing = self._git(
            "config", "-z", "--show-scope", "--name-only", "--get-regexp", r"^filter\.", may_say_no=True
        )
        fields = os.fsdecode(listing).split("\0")
        keys = [key for scope, key in zip(fields[::2], fields[1::2], strict=False) if scope in ("local", "worktree")]
        start = int(self._environment.get("GIT_CONFIG_COUNT") or 0)
        self._environment["GIT_CONFIG_COUNT"] = str(start + len(keys))
        for index, key in enumerate(keys, start):
            self._environment |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": ""}

    def _git(self, *words: str, input: bytes = b"", may_say_no: bool = False) -> bytes:
        command = ["git", *self._options, *words]
        try:
            done = subprocess.run(
                command, cwd=self.root, env=self._environment, input=input, capture_output=True, timeout=_TIMEOUT
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise GitError(excerpt(f"git {words[0]}: {getattr(error, 'strerror', 'timed out')}")) from error
        if done.returncode > may_say_no or done.returncode < 0:
            raise GitError(excerpt(f"git {words[0]}: {done.stderr.decode('utf-8', 'replace')}"))
        return done.stdout


def submodules_of(root: Path) -> set[str]:
    file = root / ".gitmodules"
    paths = _SUBMODULE.findall(text_in(file)) if file.is_file() else []
    return {path for path in paths if Path(path).parts and ".." not in path.split("/") and not path.startswith("/")}


def digest_of_files(files: Mapping[str, str]) -> str:
    return digest(*(f"{path}\0{content}" for path, content in sorted(files.items())))


def name_of(relative: Path) -> str:
    return _name(os.fsencode(relative))


def path_of(root: Path, name: str) -> Path:
    return root / os.fsdecode(_bytes(name))


def _name(path: bytes) -> str:
    """Bytes that are not UTF-8 become private characters, which unlike surrogates can be stored."""
    return path.decode() if path.isascii() else path.decode("utf-8", "surrogateescape").translate(_TO_PRIVATE)


def _bytes(name: str) -> bytes:
    return name.translate(_FROM_PRIVATE).encode("utf-8", "surrogateescape")


def _quoted(name: str) -> bytes:
    """In git's own quoting, which lets a name hold a line break."""
    return b'"%s"' % re.sub(rb"[^\w/.]", lambda found: b"\\%03o" % found[0][0], _bytes(name))


def _size_and_time(status: os.stat_result) -> str:
    return f"{status.st_size} {status.st_mtime_ns}"


def _is_hashed(content: str) -> bool:
    return len(content.partition(" ")[2]) >= _SHORTEST_HASH


def _redirects_git(variable: str) -> bool:
    return variable in ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")
