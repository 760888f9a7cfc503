"""What the hook client does when the resident process gives no final answer: start one, or do the work itself.

The client runs without site-packages, so until `_work_here` all that is imported needs only the standard library.
"""

import json
import os
import site
import sys
import time
from contextlib import suppress
from pathlib import Path

from loopwarden import problems
from loopwarden.collector import collect_seldom
from loopwarden.files import lenient_json
from loopwarden.live import gate_notes, launcher, messenger
from loopwarden.live.gate_notes import MissedHook
from loopwarden.live.request import Request, unpack
from loopwarden.problems import NOTICE_FORM

_PATIENCE_WITH_NEW_RESIDENT = 1.2  # seconds


def finish(request: bytes, answer: object, began: float) -> bytes:
    """Return the hook's reply, and never raise: whatever goes wrong, the agent goes on.

    `answer` is what `messenger.exchange` returned or raised, and `began` is the hook's start on the monotonic clock.
    """
    note = None
    try:
        if isinstance(answer, BaseException) and not request:
            raise answer  # the payload could not even be read
        note = _note_for_the_gates(unpack(request))
        messenger.set_alarm(_time_left(answer, began, may_be_gated=note is not None))
        if isinstance(answer, BaseException):
            answer = _ask_a_new_resident(request, answer)
        if isinstance(answer, bytes):
            return answer
        return _work_here(request, answer)
    except BaseException as error:  # noqa: BLE001
        messenger.set_alarm(0)
        return _give_up(error, note)


def _note_for_the_gates(request: Request) -> MissedHook | None:
    """Return the note to leave if this hook fails, or None if no gate can depend on it."""
    if request.operation != "hook":
        return None
    try:
        payload = lenient_json(request.body)
    except ValueError:
        return None
    if not isinstance(payload, dict):
        return None
    run, folder = payload.get("session_id") or payload.get("sessionId"), payload.get("cwd") or str(request.folder)
    if not (isinstance(run, str) and isinstance(folder, str)):
        return None
    if not gate_notes.may_be_gated(run, Path(folder), request.environment):
        return None
    return MissedHook(request.host, run, folder, request.time, cause="", may_be_call=True, may_be_turn_end=True)


def _time_left(answer: object, began: float, *, may_be_gated: bool) -> float:
    is_gate_work = isinstance(answer, tuple)
    if is_gate_work:
        return messenger.GATE_LIMIT
    limit = messenger.GATE_LIMIT if may_be_gated else messenger.LIMIT
    seconds = limit - (time.monotonic() - began)
    if seconds <= 0:
        raise KeyboardInterrupt  # as the alarm does
    return seconds


def _ask_a_new_resident(request: bytes, failure: BaseException) -> object:
    """Return its answer, or None if the work is ours."""
    if not launcher.is_wanted(_state_folder()):
        return None
    old_one_hangs = isinstance(failure, TimeoutError | KeyboardInterrupt)
    with suppress(OSError, EOFError, ValueError):
        os.chdir(messenger.working_folder())  # we could not come back to one that has been deleted
        launcher.start(_state_folder(), replace=old_one_hangs)
        if not old_one_hangs:
            return messenger.exchange(request, _PATIENCE_WITH_NEW_RESIDENT)
    return None


def _work_here(request: bytes, answer: object) -> bytes:
    collect_seldom()
    if sys.flags.no_site:
        site.main()
    from loopwarden.live.rpc import work_here

    return work_here(request, answer)


def _give_up(error: BaseException, note: MissedHook | None) -> bytes:
    if isinstance(error, KeyboardInterrupt):
        cause = problem = "a hook ran out of time"
    else:
        cause, problem = "a hook failed", f"a hook failed: {error!r}"
    reply = b""
    if note:
        gate_notes.leave(_state_folder(), note._replace(cause=cause))
        reply = _unverified_reply(cause)
    with suppress(Exception):
        problems.record(_state_folder(), problem)
    return reply


def _unverified_reply(cause: str) -> bytes:
    """The hosts' own code may be what cannot be loaded. So a host with a form of its own has that in a variable."""
    message = f"loopwarden: The turn is unverified, because {cause}. `loopwarden doctor` says more."
    form = os.environ.get(NOTICE_FORM) or '{"systemMessage": %s}'
    return os.fsencode(form.replace("%s", json.dumps(message))) + b"\n"


def _state_folder() -> Path:
    return Path(os.fsdecode(messenger.state_folder())).absolute()
