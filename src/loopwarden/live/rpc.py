"""Put a request to the warden: in the resident process if there is one, else in this process.

The warden and the gates are slow to load, so they are imported only when this process has to do their work.
"""

import os
import signal
import time
from contextlib import closing, suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from loopwarden.live import messenger
from loopwarden.live.journal.entries import Entry
from loopwarden.live.request import Request, unpack
from loopwarden.places import places
from loopwarden.views.snapshot import LiveRun, Status

if TYPE_CHECKING:
    from loopwarden.live.gate_work import GateWork
    from loopwarden.live.warden import Warden

_GATE_PATIENCE = 3.0  # seconds
_PAUSE = 0.1  # seconds between tries


class WardenError(Exception):
    """The request could not be carried out. The message names the cause."""


def ask(*words: str, body: bytes = b"", patience: float = 5) -> bytes:
    """Return the warden's answer. Unlike a hook, this starts no resident process."""
    request = messenger.pack([*words, messenger.working_folder()], body)
    answer = None
    with suppress(OSError, EOFError, ValueError):
        answer = messenger.exchange(request, patience)
    if isinstance(answer, bytes):
        return answer
    return work_here(request, answer)


def live_runs(since: float) -> list[LiveRun]:
    """Return the runs that have been active since then, the latest first."""
    return msgspec.json.decode(ask("status", str(since)), type=Status).runs


def add_to(run: str, added: list[Entry]) -> None:
    ask("add", run, body=msgspec.json.encode(added))


def show(run: LiveRun) -> list[int]:
    """Have a run that this process follows appear in `status`, and learn which of its cases have been dismissed."""
    with suppress(WardenError, OSError, msgspec.DecodeError):  # following goes on
        return msgspec.json.decode(ask("show", body=msgspec.json.encode(run), patience=1), type=list[int])
    return []


def resident_id(*, shut_down: bool = False) -> int | None:
    operation = "shutdown" if shut_down else "ping"
    with suppress(OSError, EOFError, ValueError):
        answer = messenger.exchange(messenger.pack([operation, "/"], b""))
        if isinstance(answer, bytes):
            return int(answer)
    return None


def work_here(request: bytes, answer: object) -> bytes:
    """Do what the resident process has left undone. Its `answer` is an error's text, gate work, or None for all."""
    if isinstance(answer, str):
        raise WardenError(answer)
    result = _gate_work_in(answer) or _answer_here(unpack(request))
    if isinstance(result, bytes):
        return result
    return _do_gate_work(result)


def _gate_work_in(answer: object) -> "GateWork | None":
    from loopwarden.live.gate_work import GateWork

    if isinstance(answer, tuple):
        with suppress(msgspec.DecodeError):  # the resident process can be a second behind an upgrade
            return msgspec.json.decode(answer[0], type=GateWork)
    return None


def _answer_here(request: Request) -> "bytes | GateWork":
    from loopwarden.live.journal.database import JournalError
    from loopwarden.live.warden import Warden

    folder = places(os.environ).state
    try:
        if request.operation == "show":
            return _followers_warden(folder).answer(request)
        with closing(Warden(folder)) as warden:
            return warden.answer(request)
    except JournalError as error:
        raise WardenError(str(error)) from error


@cache
def _followers_warden(folder: Path) -> "Warden":
    """A follower's warden lasts, because with storage in memory nothing else knows what has been exported."""
    from loopwarden.live.warden import Warden

    return Warden(folder)


def _do_gate_work(work: "GateWork") -> bytes:
    from loopwarden.gates.turn_end import DEADLINE
    from loopwarden.live.gate_work import carry_out

    messenger.set_alarm(DEADLINE if work.turn else messenger.GATE_LIMIT)
    for ending in (signal.SIGTERM, signal.SIGHUP):  # so that the check is ended too
        signal.signal(ending, signal.default_int_handler)
    return carry_out(work, os.environ, _ask_patiently)


def _ask_patiently(words: list[str], body: bytes) -> None:
    """A check may have taken minutes, so its result is worth a wait for a busy journal."""
    give_up_at = time.monotonic() + _GATE_PATIENCE
    while True:
        try:
            ask(*words, body=body)
            return
        except WardenError:
            if time.monotonic() > give_up_at:
                raise
            time.sleep(_PAUSE)
