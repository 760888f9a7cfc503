"""Ask git about a repository. Nothing here writes to it, or takes a lock that the agent's own git would trip over."""

import os
import subprocess
from collections.abc import Iterable, Mapping
from io import BytesIO
from pathlib import Path

from loopwarden.gates.file_names import bytes_of_name, name_from_bytes
from loopwarden.redact import excerpt
from loopwarden.regexes import regex

_TIMEOUT = 20  # seconds for one command
_OPTIONS = ("--no-optional-locks", "-c", "core.fsmonitor=false")
_REDIRECTIONS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")
_NOTHING_FOUND = 1  # the exit code with which some commands say so
_STATUS_PREFIX = len("XY ")

_FLAGGED = regex(rb"\0[a-zS] ([^\0]+)")
_NEEDS_QUOTING = regex(rb"[^\w/.]")


class GitError(Exception):
    """A git command failed. The message is git's own."""


class Git:
    def __init__(self, root: Path, environment: Mapping[str, str], *, trusted: bool) -> None:
        self._root = root
        self.environment = {name: value for name, value in environment.items() if name not in _REDIRECTIONS}
        if not trusted:
            self._switch_filters_off()

    def head(self) -> str | None:
        """Return None before the first commit."""
        return self._run("rev-parse", "--quiet", "--verify", "HEAD", may_find_nothing=True).decode().strip() or None

    def dirty_paths(self) -> set[str]:
        """A nested repository is listed with a slash at its end."""
        listing = self._run("status", "--porcelain", "-z", "-uall", "--no-renames", "--ignore-submodules=all")
        return {name_from_bytes(entry[_STATUS_PREFIX:]) for entry in listing.split(b"\0") if entry}

    def flagged_paths(self) -> list[str]:
        """`git status` does not look at files that are marked assume-unchanged or skip-worktree."""
        listing = self._run("ls-files", "-v", "-z")
        return [name_from_bytes(path) for path in _FLAGGED.findall(b"\0" + listing)]

    def files_of(self, commit: str) -> dict[str, str]:
        """Return the mode and hash of each file."""
        files = {}
        for row in self._run("ls-tree", "-r", "-z", commit).split(b"\0"):
            about, _, path = row.partition(b"\t")
            if b" blob" in about:
                files[name_from_bytes(path)] = about.decode().replace(" blob", "")
        return files

    def hashes_of(self, paths: list[str]) -> dict[str, str]:
        """Git does the hashing, so that line endings and filters count as they do in a commit."""
        if not paths:
            return {}
        lines = b"".join(_quoted(path) + b"\n" for path in paths)
        hashes = self._run("hash-object", "--stdin-paths", input=lines).decode().split()
        return dict(zip(paths, hashes, strict=True))

    def blobs(self, hashes: list[str], largest: int, total: int) -> dict[str, bytes]:
        """Return what git holds of these, up to so many bytes for each and for all."""
        wanted: dict[str, int] = {}
        for row in self._run("cat-file", "--batch-check", input=_lines(hashes)).decode().splitlines():
            match row.split():
                case [hash, "blob", size] if int(size) <= min(largest, total):
                    wanted[hash] = int(size)
                    total -= int(size)
        stream = BytesIO(self._run("cat-file", "--batch", input=_lines(wanted)))
        blobs = {}
        for hash, length in wanted.items():
            stream.readline()  # its header
            blobs[hash] = stream.read(length)
            stream.readline()
        return blobs

    def _switch_filters_off(self) -> None:
        """A `.git/config` that came with a copied folder can name programs, which `git status` would run."""
        listing = self._run(
            "config", "-z", "--show-scope", "--name-only", "--get-regexp", r"^filter\.", may_find_nothing=True
        )
        fields = os.fsdecode(listing).split("\0")
        keys = [key for scope, key in zip(fields[::2], fields[1::2], strict=False) if scope in ("local", "worktree")]
        start = int(self.environment.get("GIT_CONFIG_COUNT") or 0)
        self.environment["GIT_CONFIG_COUNT"] = str(start + len(keys))
        for index, key in enumerate(keys, start):
            self.environment |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": ""}

    def _run(self, verb: str, *words: str, input: bytes = b"", may_find_nothing: bool = False) -> bytes:
        command = ["git", *_OPTIONS, verb, *words]
        try:
            done = subprocess.run(
                command, cwd=self._root, env=self.environment, input=input, capture_output=True, timeout=_TIMEOUT
            )
        except OSError as error:
            raise GitError(excerpt(f"git {verb}: {error.strerror}")) from error
        except subprocess.TimeoutExpired as error:
            raise GitError(f"git {verb}: timed out") from error
        found_nothing = may_find_nothing and done.returncode == _NOTHING_FOUND
        if done.returncode != 0 and not found_nothing:
            raise GitError(excerpt(f"git {verb}: {done.stderr.decode('utf-8', 'replace')}"))
        return done.stdout


def _lines(hashes: Iterable[str]) -> bytes:
    return "".join(f"{hash}\n" for hash in hashes).encode()


def _quoted(name: str) -> bytes:
    """Git's own quoting lets a name hold a line break."""
    return b'"%s"' % _NEEDS_QUOTING.sub(lambda found: b"\\%03o" % ord(found[0]), bytes_of_name(name))
