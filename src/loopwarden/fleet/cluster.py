"""Run batches on an existing Dask cluster."""

import logging
import pickle
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib.metadata import version
from itertools import islice
from typing import Any

from loopwarden.engine.rules import Rules
from loopwarden.fleet.batches import Batch, Keyed, failed
from loopwarden.fleet.stores import INSTALL_EXTRA
from loopwarden.fleet.urls import cause, shown, without_login
from loopwarden.scan.results import Problem

_SECONDS_TO_CONNECT = 5
_SECONDS_FOR_A_WORKER = 10  # long enough for one to be restarted
_SECONDS_BETWEEN_COUNTS = 1
_SECONDS_BETWEEN_COUNTS_OF_NONE = 0.2
_TASKS_FOR_A_THREAD = 3  # enough that none waits for the client, and a bound on the client's memory


class ClusterError(Exception):
    """The cluster cannot do the rest. The message names the cause."""


class Cluster:
    def __init__(self, address: str, rules: Rules) -> None:
        self._address, self._rules = address, rules
        self._dask: Any = None
        self._client: Any = None
        self._running: dict[Any, Batch] = {}
        self._waiting: list[Batch] = []
        self._fit: dict[str, int] = {}  # threads by worker
        self._unfit: dict[str, str] = {}  # the reason by worker
        self._counted = 0.0

    def scan(self, batches: Iterator[Batch]) -> Iterator[Keyed]:
        """Yields findings as they come. After a ClusterError, `unfinished` has what was taken but not done."""
        try:
            self._connect()
            while True:
                self._count_workers()
                self._submit(batches)
                if not self._running:
                    return
                yield from self._collect()
        except ClusterError:
            raise
        except Exception as error:
            lost = isinstance(error, OSError) or self._client.status != "running"
            what = "the scheduler was lost" if lost else "the cluster failed"
            raise ClusterError(f"{what} ({cause(error, self._address)})") from error
        finally:
            if self._client:
                with suppress(Exception):
                    self._client.close(timeout=_SECONDS_TO_CONNECT)

    def unfinished(self) -> list[Batch]:
        return [*self._running.values(), *self._waiting]

    def unused_workers(self) -> list[Problem]:
        return [Problem(shown(worker), reason) for worker, reason in sorted(self._unfit.items())]

    def _connect(self) -> None:
        try:
            import distributed
        except ImportError as error:
            raise ClusterError(f"--cluster needs the cluster extra: {INSTALL_EXTRA}") from error
        self._dask = distributed
        logging.disable()  # Dask and the libraries beneath it log tracebacks for what we report in a line
        try:
            address = without_login(self._address)  # Dask has no use for one
            self._client = self._dask.Client(address, timeout=_SECONDS_TO_CONNECT)
        except Exception as error:
            raise ClusterError(f"the scheduler cannot be reached ({cause(error, self._address)})") from error

    def _count_workers(self) -> None:
        """Workers come and go. Dask would wait for ever on a cluster that has none."""
        began = time.monotonic()
        if began - self._counted < _SECONDS_BETWEEN_COUNTS:
            return
        while True:
            present: dict[str, int] = self._client.nthreads()
            examined = self._fit.keys() | self._unfit.keys()
            self._examine([worker for worker in present if worker not in examined])
            gone = self._fit.keys() - present.keys()
            self._fit = {worker: threads for worker, threads in present.items() if worker in self._fit}
            if gone and self._unfit:  # tasks that are bound to the lost workers would never run
                self._take_back()
            if self._fit:
                break
            if present and present.keys() <= self._unfit.keys():
                raise ClusterError("no worker of the cluster can run loopwarden")
            if time.monotonic() - began > _SECONDS_FOR_A_WORKER:
                raise ClusterError(f"the cluster has had no worker for {_SECONDS_FOR_A_WORKER} seconds")
            time.sleep(_SECONDS_BETWEEN_COUNTS_OF_NONE)
        self._counted = time.monotonic()

    def _examine(self, workers: list[str]) -> None:
        if not workers:
            return
        ours = version("loopwarden")
        for worker, answer in self._client.run(_version_probe(), workers=workers, on_error="return").items():
            if answer == ours:
                self._fit[worker] = 1
            elif isinstance(answer, str):
                self._unfit[worker] = f"this worker has loopwarden {answer}, not {ours}, and is not used"
            elif not isinstance(answer, OSError):  # else it has just gone, or is asked again
                self._unfit[worker] = f"this worker cannot import loopwarden ({cause(answer, '')}): {INSTALL_EXTRA}"
        if not self._unfit.keys().isdisjoint(workers):
            self._take_back()

    def _take_back(self) -> None:
        self._client.cancel(list(self._running))
        self._waiting, self._running = self.unfinished(), {}

    def _submit(self, batches: Iterator[Batch]) -> None:
        room = max(_TASKS_FOR_A_THREAD * sum(self._fit.values()) - len(self._running), 0)
        self._waiting += islice(batches, max(room - len(self._waiting), 0))
        allowed_workers = list(self._fit) if self._unfit else None  # with None, one that joins later can help at once
        for _ in range(min(room, len(self._waiting))):
            work = pickle.dumps((self._waiting[0], self._rules))
            task = self._client.submit(_task(), work, pure=False, workers=allowed_workers)
            self._running[task] = self._waiting.pop(0)

    def _collect(self) -> Iterator[Keyed]:
        with suppress(TimeoutError, self._dask.client.CancelledError):
            self._dask.wait(list(self._running), _SECONDS_BETWEEN_COUNTS, "FIRST_COMPLETED")
        done = [task for task in self._running if task.done()]
        for task in done:
            keyed = self._outcome(task)
            del self._running[task]
            yield from keyed

    def _outcome(self, task: Any) -> list[Keyed]:
        batch = self._running[task]
        if task.cancelled():
            raise ClusterError("the scheduler was lost, or cancelled the scan")
        try:
            keyed: list[Keyed] = pickle.loads(task.result(timeout=_SECONDS_FOR_A_WORKER))
        except self._dask.KilledWorker:
            if len(batch) == 1:
                return failed(batch, "each worker that read it died")
            self._waiting += [[item] for item in batch]  # so that one file does not cost the others
        except TimeoutError:  # the worker died with the result
            self._waiting.append(batch)
        except ImportError as error:  # a worker joined since the last count
            self._counted = 0
            newcomers = self._client.nthreads().keys() - self._fit.keys()
            if not newcomers:
                return failed(batch, f"a worker cannot import loopwarden ({cause(error, '')})")
            self._waiting.append(batch)
        else:
            return keyed
        return []


# Dask sends an inner function by value. With bytes in and out, the scheduler then needs no loopwarden, and a worker
# without it raises a plain ImportError.


def _task() -> Callable[[bytes], bytes]:
    def loopwarden_scan(work: bytes) -> bytes:
        from loopwarden.fleet.batches import scan_batch

        return pickle.dumps(scan_batch(*pickle.loads(work)))

    return loopwarden_scan


def _version_probe() -> Callable[[], str]:
    def probe() -> str:
        import loopwarden.fleet.batches  # noqa: F401

        return version("loopwarden")

    return probe
