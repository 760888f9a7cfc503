"""Start a Python process of our own, and tell whose others are.

The hook's fallback uses this, so it imports only the standard library.
"""

import socket
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from threading import Thread

from loopwarden.places import PACKAGE

# Our own copy comes before any other that the interpreter has installed.
_BOOT = "import site, sys; sys.path.append(sys.argv[1]); site.main(); "
_RUN = "from loopwarden.collector import collect_seldom; collect_seldom(); from {module} import main; main()"
_BUFFER_BYTES = 2**20  # the system may give fewer


def start(
    module: str, stdin: socket.socket, environment: Mapping[str, str], inherited: tuple[int, ...] = ()
) -> subprocess.Popen[bytes]:
    """Run the module's `main` in a session of its own, which outlives this process. `inherited` are descriptors."""
    # Not `os.posix_spawn`: some builds of Python, such as conda-forge's, cannot start a session with it.
    return subprocess.Popen(
        [sys.executable, "-S", "-I", "-c", _BOOT + _RUN.format(module=module), str(PACKAGE.parent)],
        stdin=stdin.fileno(),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env=environment,
        pass_fds=inherited,
        start_new_session=True,
    )


def parents() -> dict[int, int]:
    """The parent of each process. Only Linux says."""
    found = {}
    for file in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            _, parent, *_ = file.read_bytes().rpartition(b")")[2].split()
            found[int(file.parent.name)] = int(parent)
    return found


def is_our_own(process: int) -> bool:
    """Whether `start` started it."""
    with suppress(OSError):
        return _BOOT.encode() in Path(f"/proc/{process}/cmdline").read_bytes()
    return False


def hand_over(module: str, data: bytes, environment: Mapping[str, str], inherited: tuple[int, ...] = ()) -> None:
    """Start the module with the data as its input. This never waits: more data than fits raises `OSError`."""
    # A socket's buffer holds more than a pipe's, and unlike a file it never reaches the disk.
    ours, theirs = socket.socketpair()
    with ours, theirs:
        ours.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _BUFFER_BYTES)
        theirs.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, _BUFFER_BYTES)
        ours.setblocking(False)
        ours.sendall(data)
        process = start(module, theirs, environment, inherited)
    Thread(target=process.wait, daemon=True).start()
