"""Start the resident process, where one is wanted."""

import os
import socket
import time
from contextlib import chdir, suppress
from pathlib import Path

from loopwarden import problems, processes
from loopwarden.live import messenger
from loopwarden.locks import locked

SOCKET = Path(os.fsdecode(messenger.SOCKET))  # within the state folder

# The hook client cannot afford to read the settings, so this file tells it when they want no resident process.
_NOT_WANTED = "no-resident"
_TIME_TO_START = 3.0  # seconds in which a new resident process may be slow
_TIME_TO_CONNECT = 0.1  # seconds
_MAX_QUEUED = 256  # hooks


def is_wanted(state_folder: Path) -> bool:
    return not (state_folder / _NOT_WANTED).exists()


def set_wanted(state_folder: Path, *, wanted: bool) -> None:
    with suppress(OSError):
        if wanted == is_wanted(state_folder):
            return
        if wanted:
            (state_folder / _NOT_WANTED).unlink()
        else:
            (state_folder / _NOT_WANTED).touch()


def start(state_folder: Path, *, replace: bool) -> None:
    """Start a resident process unless one is listening. With `replace`, only one that is still starting is spared."""
    state_folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    # We work inside the folder, since its path can be too long for a socket's name.
    with chdir(state_folder), locked(Path("start.lock")):
        if _is_listening():
            if not replace or _is_still_starting():
                return
            problems.record(state_folder, "the resident process did not answer, and was replaced")
        _start_on_new_socket()


def _is_listening() -> bool:
    with socket.socket(socket.AF_UNIX) as probe:
        probe.settimeout(_TIME_TO_CONNECT)
        return probe.connect_ex(messenger.SOCKET) == 0


def _is_still_starting() -> bool:
    return time.time() - SOCKET.stat().st_mtime < _TIME_TO_START


def _start_on_new_socket() -> None:
    """We bind the socket and hand it over, so hooks that arrive during the start queue up instead of each starting."""
    SOCKET.unlink(missing_ok=True)
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(messenger.SOCKET)
        SOCKET.chmod(0o600)  # nobody can connect before `listen`
        listener.listen(_MAX_QUEUED)
        processes.start("loopwarden.live.resident", listener, {"LANG": "C.UTF-8"})
