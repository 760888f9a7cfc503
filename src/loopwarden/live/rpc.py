"""Put a request to the warden: in the resident process if there is one, else in this process."""

import os
import signal
import time
from contextlib import closing, nullcontext, suppress
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from loopwarden.live import client
from loopwarden.live.journal.entries import Entry
from loopwarden.live.request import unpack
from loopwarden.places import places, project_of
from loopwarden.views.snapshot import LiveRun, Status

if TYPE_CHECKING:
    from loopwarden.live.gate_work import Errand
    from loopwarden.live.warden import Warden

_GATE_PATIENCE = 3.0  # seconds


class WardenError(Exception):
    """The request could not be carried out. The message names the cause."""


def ask(*words: str, body: bytes = b"", patience: float = 5) -> bytes:
    """Starts no resident process."""
    request = client.pack([*words, client.working_folder()], body)
    answer = None
    with suppress(OSError, EOFError, ValueError):
        answer = client.exchange(request, patience)
    return answer if isinstance(answer, bytes) else work_here(request, answer)


def live_runs(since: float) -> list[LiveRun]:
    """The latest first."""
    return msgspec.json.decode(ask("status", str(since)), type=Status).runs


def in_project(runs: list[LiveRun], folder: Path) -> list[LiveRun]:
    """Those of the project that the folder is in, or all if it has none."""
    root = project_of(folder)
    return [run for run in runs if Path(run.project or "").is_relative_to(root)] or runs


def add_to(run: str, added: list[Entry]) -> None:
    ask("add", run, body=msgspec.json.encode(added))


def show(run: LiveRun) -> list[int]:
    """Have a run that this process follows appear in `status`, and learn which of its cases have been dismissed."""
    with suppress(WardenError, OSError, msgspec.DecodeError):  # following goes on
        return msgspec.json.decode(ask("show", body=msgspec.json.encode(run), patience=1), type=list[int])
    return []


def resident_id(*, shut_down: bool = False) -> int | None:
    with suppress(OSError, EOFError, ValueError):
        if isinstance(answer := client.exchange(client.pack(["shutdown" if shut_down else "ping", "/"], b"")), bytes):
            return int(answer)
    return None


def work_here(request: bytes, answer: object) -> bytes:
    """`answer` is the resident process's: an error's text, an errand, or None if it has left all to us."""
    if isinstance(answer, str):
        raise WardenError(answer)
    from loopwarden.gates.turn_end import DEADLINE
    from loopwarden.live.gate_work import Errand, carry_out

    errand: bytes | Errand | None = None
    if isinstance(answer, tuple):
        with suppress(msgspec.DecodeError):  # the resident process can be a moment behind an upgrade
            errand = msgspec.json.decode(answer[0], type=Errand)
    if errand is None:
        errand = _answer_here(request)
    if isinstance(errand, bytes):
        return errand
    client.set_alarm(DEADLINE if errand.turn else client.GATE_LIMIT)
    for ending in (signal.SIGTERM, signal.SIGHUP):  # so that the check is ended too
        signal.signal(ending, signal.default_int_handler)
    return carry_out(errand, os.environ, partial(_store_gate_work, errand.host, errand.moment.run))


def _answer_here(request: bytes) -> "bytes | Errand":
    from loopwarden.live.journal.database import JournalError
    from loopwarden.live.warden import Warden

    asked, folder = unpack(request), places(os.environ).state
    with nullcontext(_followers_warden(folder)) if asked.words == ["show"] else closing(Warden(folder)) as warden:
        try:
            return warden.answer(asked)
        except JournalError as error:
            raise WardenError(str(error)) from error


def _store_gate_work(host: str, run: str, added: list[Entry]) -> None:
    """A check may have taken minutes, so its result is worth a wait for a busy journal."""
    give_up_at = time.monotonic() + _GATE_PATIENCE
    while True:
        try:
            ask("gate", host, run, body=msgspec.json.encode(added))
            return
        except WardenError:
            if time.monotonic() > give_up_at:
                raise
            time.sleep(0.1)


@cache
def _followers_warden(folder: Path) -> "Warden":
    """It lasts, because with storage in memory nothing else knows what has been exported."""
    from loopwarden.live.warden import Warden

    return Warden(folder)
