"""Scan many files, on several cores where that pays."""

import gc
from collections.abc import Iterator
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from loopwarden.decoding.packing import PACKED_ENDINGS
from loopwarden.engine.rules import Rules
from loopwarden.scan.cache import Cache, Past, Scanned
from loopwarden.scan.results import Findings
from loopwarden.transcripts.discovery import Candidate

if TYPE_CHECKING:
    from loopwarden.scan.unpriced import UnpricedFile

_BATCH_BYTES = 2**20
_SMALL_BATCH_BYTES = 2**17  # so that even a small scan uses the processes that `--jobs` asks for
_FILE_COST = 10_000  # bytes that take as long as opening a file
_PACKING_RATIO = 5
_ALLOCATIONS_BETWEEN_COLLECTIONS = 50_000  # records make no cycles, and the collector would keep looking through them
# A checkpoint takes as long as reading a few MB, and most transcripts never grow again.
_WORTH_A_CHECKPOINT = 8 * 2**20  # bytes
_WORTH_ONE_IF_IT_GROWS = 2**20  # bytes since the last


class _Task(NamedTuple):
    file: Candidate
    size: int  # with its parts, in bytes of plain text
    checkpoint: bytes | None = None
    wants_checkpoint: bool = False


def scan_files(files: list[Candidate], rules: Rules, jobs: int | None, cache: Cache | None) -> Iterator[Findings]:
    """The findings of each file, in the order given."""
    if cache is None:
        return (scanned.findings for scanned in _read([_Task(file, _size_of(file)) for file in files], rules, jobs))
    return _read_changed(files, rules, jobs, cache)


def _read_changed(files: list[Candidate], rules: Rules, jobs: int | None, cache: Cache) -> Iterator[Findings]:
    keys = [cache.key(file) for file in files]
    known = [cache.get(file, key) if key else None for file, key in zip(files, keys, strict=True)]
    tasks = [
        _task_for(file, cache.past_of(file)) for file, findings in zip(files, known, strict=True) if findings is None
    ]
    fresh = zip(tasks, _read(tasks, rules, jobs), strict=True)
    for key, findings in zip(keys, known, strict=True):
        if findings is None:
            task, scanned = next(fresh)
            findings = scanned.findings
            if key:
                cache.put(task.file, key, scanned, task.size)
        yield findings


def _task_for(file: Candidate, past: Past) -> _Task:
    size = _size_of(file)
    enough = _WORTH_ONE_IF_IT_GROWS if past.was_scanned else _WORTH_A_CHECKPOINT
    return _Task(file, size, past.checkpoint, wants_checkpoint=size - past.size >= enough)


def _read(tasks: list[_Task], rules: Rules, jobs: int | None) -> Iterator[Scanned]:
    if not tasks:
        return
    # A rescan with nothing changed needs none of these.
    from loopwarden.scan.one_file import with_prices
    from loopwarden.scan.pool import Pool, usable_cores

    batches = list(_batches(tasks, _SMALL_BATCH_BYTES if jobs else _BATCH_BYTES))
    workers = min(jobs or usable_cores(), len(batches))
    if workers == 1 or any(_is_device(task.file) for task in tasks):
        for batch in batches:
            yield from map(with_prices, _scan_batch(batch, rules))
        return
    with closing(Pool(workers)) as pool:
        for scanned in pool.in_order(partial(_scan_batch, rules=rules), batches, _cost_of):
            yield from map(with_prices, scanned)


def _is_device(file: Candidate) -> bool:
    """A path such as /dev/stdin can name one of our pipes, which a worker lacks."""
    return Path(file.path).parts[1:2] == ("dev",)


def _scan_batch(tasks: list[_Task], rules: Rules) -> "list[UnpricedFile]":
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    return [_scan(task, rules) for task in tasks]


def _scan(task: _Task, rules: Rules) -> "UnpricedFile":
    from loopwarden.scan.one_file import scan_growing_file, scan_whole_file

    if task.checkpoint or task.wants_checkpoint:
        return scan_growing_file(task.file, rules, task.checkpoint, renews=task.wants_checkpoint)
    return scan_whole_file(task.file, rules)


def _batches(tasks: list[_Task], limit: int) -> Iterator[list[_Task]]:
    batch: list[_Task] = []
    cost = 0
    for task in tasks:
        batch.append(task)
        cost += _cost_of([task])
        if cost >= limit:
            yield batch
            batch, cost = [], 0
    if batch:
        yield batch


def _cost_of(tasks: list[_Task]) -> int:
    """Roughly the work of scanning the files, in bytes of plain text."""
    return sum(task.size + _FILE_COST for task in tasks)


def _size_of(file: Candidate) -> int:
    size = 0
    for path in (file.path, *file.parts):
        with suppress(OSError, ValueError):
            size += Path(path).stat().st_size * (_PACKING_RATIO if path.endswith(PACKED_ENDINGS) else 1)
    return size
