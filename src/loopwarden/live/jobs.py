"""How `run --guard` and its runs' hooks hear of each other: by a variable one way, and by a named pipe the other."""

import os
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from stat import S_ISFIFO

import msgspec

from loopwarden.budget.entries import Job
from loopwarden.live.gate_notes import JOB_VARIABLE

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


def tell_guard(job: Job, notice: Notice) -> None:
    """A guard that has gone is told nothing, and the verdict does not depend on this."""
    with suppress(OSError, ValueError), os.fdopen(os.open(job.pipe, os.O_WRONLY | os.O_NONBLOCK), "wb", 0) as pipe:
        if S_ISFIFO(os.fstat(pipe.fileno()).st_mode):
            pipe.write(msgspec.json.encode(notice) + b"\n")
            if notice.stops and not notice.ends_by_itself:
                time.sleep(_TIME_TO_INTERRUPT)
