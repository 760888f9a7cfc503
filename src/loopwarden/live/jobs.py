"""How `run --guard` and its runs' hooks hear of each other: by a variable one way, and by a named pipe the other."""

import os
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from stat import S_ISFIFO

import msgspec

from loopwarden.budget.entries import Job
from loopwarden.engine.events import MAIN_AGENT
from loopwarden.exports.news import News
from loopwarden.hosts import host_named
from loopwarden.live.gate_notes import JOB_VARIABLE
from loopwarden.live.journal.state import RunState
from loopwarden.live.request import Request
from loopwarden.views.snapshot import LiveRun

# A host that no hook can stop would have several more replies before a signal reached it, so its hook waits.
_TIME_TO_INTERRUPT = 0.5  # seconds


class Notice(msgspec.Struct, frozen=True):
    text: str = ""  # for the job's log
    stops: bool = False
    ends_by_itself: bool = False  # the agent has been told to, and will


def job_in(environment: Mapping[str, str]) -> Job | None:
    if text := environment.get(JOB_VARIABLE):
        with suppress(msgspec.DecodeError, UnicodeError):
            return msgspec.json.decode(text, type=Job)
    return None


def notices_from(job: Job) -> Iterator[Notice]:
    """This never ends: the pipe is opened for writing too, so that it stays open between one hook and the next."""
    with os.fdopen(os.open(job.pipe, os.O_RDWR), "rb") as pipe:
        for line in pipe:
            with suppress(msgspec.DecodeError, UnicodeError):
                yield msgspec.json.decode(line, type=Notice)


def report_to_guard(job: Job, state: RunState, before: LiveRun, news: list[News], request: Request) -> None:
    """What concerns the end of the run is left to the guard's verdict."""
    for each in news:
        if each.kind in ("case.opened", "budget.warning"):
            _tell_guard(job, Notice(each.text))
    stop = state.any_stop
    if stop is None or stop == before.stop:
        return
    is_heeded = host_named(state.host).stops_in_mid_turn
    is_of_subagent = any(case.id == stop.case and case.agent != MAIN_AGENT for case in state.session.cases)
    if not (is_heeded and is_of_subagent):  # or only the subagent ends, and its parent may find another way
        request.ask_for_time()
        _tell_guard(job, Notice(stops=True, ends_by_itself=is_heeded or state.round.row is not None))


def _tell_guard(job: Job, notice: Notice) -> None:
    """A guard that has gone is told nothing, and the verdict does not depend on this."""
    with suppress(OSError, ValueError), os.fdopen(os.open(job.pipe, os.O_WRONLY | os.O_NONBLOCK), "wb", 0) as pipe:
        if S_ISFIFO(os.fstat(pipe.fileno()).st_mode):
            pipe.write(msgspec.json.encode(notice) + b"\n")
            if notice.stops and not notice.ends_by_itself:
                time.sleep(_TIME_TO_INTERRUPT)
