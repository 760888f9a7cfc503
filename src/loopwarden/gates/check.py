"""Run a project's check, and leave nothing of it behind."""

import ctypes
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, NamedTuple

from loopwarden.digests import digest
from loopwarden.engine.failures.noise import MAX_OUTPUT
from loopwarden.gates.check_script import strict_command
from loopwarden.locks import locked
from loopwarden.processes import parents
from loopwarden.settings import Check

_NOT_FOUND = 127
_NOT_RUNNABLE = 126
_GRACE = 1.0  # seconds between TERM and KILL
_LOOK_EVERY = 0.1  # seconds, at the time and at the size of the output
_POLL_EVERY = 0.01  # seconds, at a group that is ending
_MAX_WRITTEN = 2**28  # bytes, after which a check counts as running away
_PR_SET_CHILD_SUBREAPER = 36


class CheckRun(NamedTuple):
    exit_code: int | None  # None if it had to be ended
    output: str

    @property
    def could_not_start(self) -> bool:
        return self.exit_code in (_NOT_FOUND, _NOT_RUNNABLE)


def run_check(check: Check, root: Path, environment: Mapping[str, str], seconds: float) -> CheckRun:
    command = _words_of(check, environment)
    # A file, not a pipe: a child that the check leaves behind would keep a pipe open.
    with tempfile.TemporaryFile() as output, _adopting_orphans():
        try:
            process = subprocess.Popen(
                command,
                cwd=root,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        except OSError as error:
            code = _NOT_FOUND if isinstance(error, FileNotFoundError) else _NOT_RUNNABLE
            return CheckRun(code, f"{command[0]}: {error.strerror}")
        try:
            return CheckRun(_wait(process, output, time.monotonic() + seconds), _both_ends(output))
        finally:
            _end_group(process)


@contextmanager
def one_at_a_time(root: Path, state_folder: Path) -> Iterator[None]:
    """Checks in one worktree would trip over each other's files."""
    folder = state_folder / "locks"
    folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    with locked(folder / digest(str(root))):
        yield


def _words_of(check: Check, environment: Mapping[str, str]) -> list[str]:
    if not isinstance(check.command, str):
        return list(check.command)
    bash = shutil.which("bash", path=environment.get("PATH")) or shutil.which("bash", path=os.defpath)
    return strict_command(bash or "/bin/sh", check.command)


def _wait(process: subprocess.Popen[bytes], output: IO[bytes], deadline: float) -> int | None:
    while time.monotonic() < deadline and os.fstat(output.fileno()).st_size < _MAX_WRITTEN:
        with suppress(subprocess.TimeoutExpired):
            return process.wait(_LOOK_EVERY)
    return None


def _both_ends(output: IO[bytes]) -> str:
    size, half = os.fstat(output.fileno()).st_size, MAX_OUTPUT // 2
    start = os.pread(output.fileno(), half, 0)
    end = os.pread(output.fileno(), half, max(size - half, half))
    if size > MAX_OUTPUT:
        start += b"\n"
    return (start + end).decode("utf-8", "replace")


def _end_group(process: subprocess.Popen[bytes]) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGTERM)
        deadline = time.monotonic() + _GRACE
        while time.monotonic() < deadline:
            process.poll()
            with suppress(ChildProcessError):
                os.waitpid(-process.pid, os.WNOHANG)
            os.killpg(process.pid, 0)  # raises once the group is empty
            time.sleep(_POLL_EVERY)
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


@contextmanager
def _adopting_orphans() -> Iterator[None]:
    """A child that calls `setsid` leaves the group. Linux can hand it to us when its parent goes."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    ours_before = _children()
    try:
        yield
    finally:
        with suppress(PermissionError):
            while orphans := _children() - ours_before:
                for orphan in orphans:
                    os.kill(orphan, signal.SIGKILL)
                    os.waitpid(orphan, 0)


def _children() -> set[int]:
    return {process for process, parent in parents().items() if parent == os.getpid()}
