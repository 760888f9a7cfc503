"""What the hook client does when the resident process gives no final answer: start one, or do the work itself."""

import fcntl
import json
import os
import site
import socket
import subprocess
import sys
import time
from contextlib import chdir, suppress
from pathlib import Path

from loopwarden import problems
from loopwarden.live import client, gate_notes
from loopwarden.live.request import Request, unpack

NOT_WANTED = "no-resident"  # a file that the warden keeps while the settings say so
PROBE = b'{"loopwarden": "are you there?"}'  # `doctor` sends it through a hook, and the warden echoes it

_STARTING = 3.0  # seconds in which a new resident process may be slow
# Our own copy comes before any other that the interpreter has installed.
_BOOT = "import site, sys; sys.path.append(sys.argv[1]); site.main(); from {} import main; main()"


def python_running(module: str) -> list[str]:
    return [sys.executable, "-S", "-I", "-c", _BOOT.format(module), str(Path(client.__file__).parents[2])]


def finish(request: bytes, answer: object, began: float) -> bytes:
    """Never raises: whatever goes wrong, the agent goes on. `began` is the hook's start on the monotonic clock."""
    gated = None
    try:
        if not request:
            raise answer if isinstance(answer, BaseException) else EOFError
        gated = _if_gated(unpack(request))
        time_left = (client.GATE_LIMIT if gated else client.LIMIT) - (time.monotonic() - began)
        has_errand = isinstance(answer, tuple)
        if time_left <= 0 and not has_errand:
            raise KeyboardInterrupt
        client.set_alarm(client.GATE_LIMIT if has_errand else time_left)
        if isinstance(answer, BaseException):
            answer = _ask_a_new_resident(request, answer)
        if isinstance(answer, bytes):
            return answer
        if sys.flags.no_site:
            site.main()
        from loopwarden.live.rpc import work_here

        return work_here(request, answer)
    except BaseException as error:  # noqa: BLE001
        client.set_alarm(0)
        late = isinstance(error, KeyboardInterrupt)
        reply = _unverified(gated, "a hook ran out of time" if late else "a hook failed") if gated else b""
        with suppress(Exception):
            problems.record(_folder(), "a hook ran out of time" if late else f"a hook failed: {error!r}")
        return reply


def _if_gated(request: Request) -> gate_notes.MissedHook | None:
    """The note to leave if this hook fails, or None if no gate can depend on it."""
    if request.words[0] != "hook":
        return None
    try:
        payload = json.loads(request.body.decode("utf-8", "replace"), strict=False)
        run, folder = payload["session_id"], Path(payload.get("cwd") or request.folder)
    except (ValueError, RecursionError, LookupError, TypeError):
        return None
    if not isinstance(run, str) or not gate_notes.may_be_gated(run, folder, request.environment):
        return None
    host = "".join(request.words[1:2])
    return gate_notes.MissedHook(host, run, str(folder), request.time, "", may_be_call=True, may_be_turn_end=True)


def _unverified(missed: gate_notes.MissedHook, cause: str) -> bytes:
    """The hosts' own code may be what cannot be loaded. All of them take a message for the person in this form."""
    gate_notes.leave(_folder(), missed._replace(cause=cause))
    message = f"loopwarden: The turn is unverified, because {cause}. `loopwarden doctor` says more."
    return json.dumps({"systemMessage": message}).encode() + b"\n"


def _ask_a_new_resident(request: bytes, failure: BaseException) -> object:
    if (_folder() / NOT_WANTED).exists():
        return None
    hangs = isinstance(failure, TimeoutError | KeyboardInterrupt)
    with suppress(OSError, EOFError, ValueError):
        os.chdir(client.working_folder())  # we could not come back to one that has been deleted
        _start(replace=hangs)
        return None if hangs else client.exchange(request, 1.2)
    return None


def _start(replace: bool) -> None:
    """We bind the socket and hand it over, so hooks that arrive during the start queue up instead of each starting."""
    folder = _folder()
    folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    with chdir(folder), os.fdopen(os.open("start.lock", os.O_CREAT | os.O_WRONLY, 0o600), "wb") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        with socket.socket(socket.AF_UNIX) as probe:
            probe.settimeout(0.1)
            if probe.connect_ex(client.SOCKET) == 0:
                if not replace or time.time() - os.stat(client.SOCKET).st_mtime < _STARTING:  # noqa: PTH116
                    return
                problems.record(folder, "the resident process did not answer, and was replaced")
        with socket.socket(socket.AF_UNIX) as listener:
            with suppress(FileNotFoundError):
                os.unlink(client.SOCKET)  # noqa: PTH108
            listener.bind(client.SOCKET)
            os.chmod(client.SOCKET, 0o600)  # noqa: PTH101 - nobody can connect before `listen`
            listener.listen(256)
            # Not `os.posix_spawn`: some builds of Python, such as conda-forge's, cannot start a session with it.
            subprocess.Popen(
                python_running("loopwarden.live.resident"),
                stdin=listener.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env={"LANG": "C.UTF-8"},
                start_new_session=True,
            )


def _folder() -> Path:
    return Path(os.fsdecode(client.state_folder())).absolute()
