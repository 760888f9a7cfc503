"""The hook client's work: hand one request to the resident process, and print its answer.

This is loaded on every tool call, so it is short and imports only what is built in.
"""

import _signal  # type: ignore[import-not-found]
import _socket
import marshal
import posix
import sys
import time

CLIENT = __file__.rpartition("/")[0] + "/client.py"  # which tells one installation from another
SOCKET = b"warden.sock"
HOLD_ON = b"W"  # sent ahead of an answer that takes longer
LIMIT = 1.7  # seconds for a whole hook
GATE_LIMIT = 25  # for one on which a gate may depend, apart from its check


def state_folder() -> bytes:
    get = posix.environ.get
    home, own = get(b"HOME", b""), get(b"LOOPWARDEN_HOME")
    if own:
        return home + own[1:] if own.startswith(b"~/") else own
    return (get(b"XDG_STATE_HOME") or home + b"/.local/state") + b"/loopwarden"


def is_disabled(switch: bytes) -> bool:
    """The argument is the value of `LOOPWARDEN_DISABLE`."""
    return switch.strip().lower() not in (b"", b"0", b"false", b"no", b"off")


def working_folder() -> str:
    try:
        return posix.getcwd()
    except OSError:  # it has been deleted, and the payload names a folder anyway
        return "/"


def pack(words: list[str], body: bytes) -> bytes:
    return marshal.dumps((CLIENT, time.time(), words, posix.environ, body))


def exchange(request: bytes, patience: float = 0.9) -> object:
    """Bytes to print, None if the resident process declines, or gate work for this process."""
    connection = _socket.socket(_socket.AF_UNIX)
    try:
        connection.settimeout(patience)
        address = state_folder() + b"/" + SOCKET
        if len(address) < 100:
            connection.connect(address)
        else:  # too long for a socket's name
            here = posix.open(".", posix.O_RDONLY)
            try:
                posix.chdir(state_folder())
                connection.connect(SOCKET)
            finally:
                posix.fchdir(here)
                posix.close(here)
        connection.sendall(request)
        connection.shutdown(_socket.SHUT_WR)
        answer = b""
        while chunk := connection.recv(1 << 20):
            if not answer and chunk.startswith(HOLD_ON):
                set_alarm(GATE_LIMIT)
                connection.settimeout(None)
            answer += chunk
        return marshal.loads(answer.removeprefix(HOLD_ON))
    finally:
        connection.close()


def set_alarm(seconds: float) -> None:
    _signal.setitimer(_signal.ITIMER_REAL, seconds)
    if seconds > LIMIT and b"LOOPWARDEN_PACED" in posix.environ:  # for a caller with a timer of its own
        posix.write(2, b".")


def _print_answer(words: list[str]) -> None:
    if is_disabled(posix.environ.get(b"LOOPWARDEN_DISABLE", b"")):
        return
    request = b""
    began = time.monotonic()
    try:
        try:
            _signal.signal(_signal.SIGALRM, _signal.default_int_handler)
            set_alarm(LIMIT)
            request = pack([*words, working_folder()], sys.stdin.buffer.read())
            answer = exchange(request)
        finally:
            set_alarm(0)
    except BaseException as error:  # noqa: BLE001
        answer = error
    if not isinstance(answer, bytes):
        set_alarm(GATE_LIMIT)  # until it is known whether a gate depends on this hook
        sys.path.append(__file__.rsplit("/", 3)[0])
        from loopwarden.live.fallback import finish

        answer = finish(request, answer, began)
        set_alarm(0)
    sys.stdout.buffer.write(answer)
    sys.stdout.buffer.flush()


def run_hook(words: list[str]) -> None:
    _print_answer(words)
    posix._exit(0)  # tidying up takes longer than all the rest
