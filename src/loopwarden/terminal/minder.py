"""End a guarded command when its time is up, or when one of its runs has been stopped."""

import os
import signal
from collections.abc import Callable
from contextlib import suppress
from threading import TIMEOUT_MAX, Event, Thread

from loopwarden import processes

_TIME_TO_END = 5.0  # seconds for an agent that has been told to end its turn
_TIME_TO_LEAVE = 5.0  # seconds from SIGINT to SIGKILL


class Minder:
    """It works in threads, since the wrapper's own loop stands still while nobody reads the command's output."""

    def __init__(self, seconds: float | None) -> None:
        self.is_out_of_time = False
        self.has_interrupted = False
        self._seconds = seconds
        self._leader = 0
        self._groups: set[int] = set()
        self._beside: list[Callable[[], None]] = []
        self._ended = Event()

    def run_beside(self, work: Callable[[], None]) -> None:
        """Have this start with the command. No thread may run before that, while the wrapper still forks."""
        self._beside.append(work)

    def start(self, leader: int) -> None:
        """The command is this process, and has a process group of its own."""
        self._leader = leader
        for work in (self._watch_the_time, *self._beside):
            Thread(target=work, daemon=True).start()

    def stop(self, *, at_once: bool) -> None:
        Thread(target=self._end_command, args=(0 if at_once else _TIME_TO_END,), daemon=True).start()

    def note_end(self) -> None:
        """A command that had to be interrupted leaves nothing running."""
        self._ended.set()
        if self.has_interrupted:
            self._send(signal.SIGKILL)

    def _watch_the_time(self) -> None:
        if self._seconds is not None and not self._ended.wait(min(self._seconds, TIMEOUT_MAX)):
            self.is_out_of_time = True
            self._end_command(0)

    def _end_command(self, patience: float) -> None:
        if self._ended.wait(patience) or self.has_interrupted:
            return
        self._groups = _groups_beneath(self._leader)
        self.has_interrupted = True
        self._send(signal.SIGINT)
        self._send(signal.SIGCONT)  # a stopped process would not act on it
        if not self._ended.wait(_TIME_TO_LEAVE):
            self._groups = self._groups | _groups_beneath(self._leader)
            self._send(signal.SIGKILL)

    def _send(self, number: int) -> None:
        for group in (self._leader, *self._groups):
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(group, number)


def _groups_beneath(leader: int) -> set[int]:
    """Agents run their commands in sessions of their own. A resident process or an export is not the job's to end."""
    parents = processes.parents()
    family, generation = set(), {leader}
    while generation:
        family |= generation
        children = {process for process, parent in parents.items() if parent in generation}
        generation = {process for process in children - family if not processes.is_our_own(process)}
    groups = set()
    for process in family:
        with suppress(ProcessLookupError, PermissionError):
            groups.add(os.getpgid(process))
    return (groups & family) - {leader}
