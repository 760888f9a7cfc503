"""The pool of worker processes, for scans of files and of URLs."""

import gc
import multiprocessing
import os
import signal
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from itertools import islice
from typing import TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")

_TASKS_FOR_A_WORKER = 2  # one to work on, and one so that it need not wait for the next
_SMALL_PART = 0.05  # of what one worker has to do


class Pool:
    """Workers ignore Ctrl-C, which is ours to report. If one dies, asking for a result raises `BrokenProcessPool`.

    With `spawn`, workers start afresh. That is slower, but safe when this process has threads.
    """

    def __init__(self, workers: int, *, spawn: bool = False) -> None:
        self._workers = workers
        if spawn:
            context = multiprocessing.get_context("spawn")
            self._executor = ProcessPoolExecutor(workers, context, initializer=_ignore_interrupts)
        else:
            gc.freeze()  # or each forked worker's collector copies every page that it shares with us
            self._executor = ProcessPoolExecutor(workers, initializer=_ignore_interrupts)

    def close(self) -> None:
        """Drop the tasks that have not begun, and wait for the others."""
        self._executor.shutdown(cancel_futures=True)

    def in_order(
        self, work: Callable[[Task], Result], tasks: Iterable[Task], cost_of: Callable[[Task], int] = lambda task: 1
    ) -> Iterator[Result]:
        """The results in the order of the tasks. All tasks are taken at once, so a slow one holds no worker up.

        The largest start first, or one of them could be left to run alone at the end. The small ones keep their order,
        so that results keep coming.
        """
        costed = [(cost_of(task), index, task) for index, task in enumerate(tasks)]
        small = sum(cost for cost, _, _ in costed) / self._workers * _SMALL_PART
        costed.sort(key=lambda each: -max(each[0], small))
        futures = {index: self._executor.submit(work, task) for _, index, task in costed}
        for index in range(len(costed)):
            yield futures.pop(index).result()

    def as_completed(self, work: Callable[[Task], Result], tasks: Iterator[Task]) -> Iterator[Result]:
        """The results as they come. Only a few tasks are held at a time, so there can be any number."""
        running: set[Future[Result]] = set()
        while True:
            room = _TASKS_FOR_A_WORKER * self._workers - len(running)
            running.update(self._executor.submit(work, task) for task in islice(tasks, room))
            if not running:
                return
            done, running = wait(running, return_when=FIRST_COMPLETED)
            for future in done:
                yield future.result()


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _ignore_interrupts() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
