"""Scan many files, on several cores where that pays."""

import gc
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

from loopwarden.decoding.packing import PACKED_ENDINGS
from loopwarden.engine.rules import Rules
from loopwarden.scan.cache import Cache
from loopwarden.scan.results import Findings
from loopwarden.transcripts.discovery import Candidate

_BATCH_BYTES = 2**20
_SMALL_BATCH_BYTES = 2**17  # so that even a small scan uses the processes that `--jobs` asks for
_FILE_COST = 10_000  # bytes that take as long as opening a file
_PACKING_RATIO = 5
_ALLOCATIONS_BETWEEN_COLLECTIONS = 50_000  # records make no cycles, and the collector would keep looking through them


def scan_files(files: list[Candidate], rules: Rules, jobs: int | None, cache: Cache | None) -> Iterator[Findings]:
    """The findings of each file, in the order given."""
    if cache is None:
        return _read(files, rules, jobs)
    return _read_changed(files, rules, jobs, cache)


def _read_changed(files: list[Candidate], rules: Rules, jobs: int | None, cache: Cache) -> Iterator[Findings]:
    keys = [cache.key(file) for file in files]
    known = [cache.get(file, key) if key else None for file, key in zip(files, keys, strict=True)]
    changed = [file for file, findings in zip(files, known, strict=True) if findings is None]
    fresh = _read(changed, rules, jobs)
    for file, key, findings in zip(files, keys, known, strict=True):
        if findings is None:
            findings = next(fresh)
            if key:
                cache.put(file, key, findings)
        yield findings


def _read(files: list[Candidate], rules: Rules, jobs: int | None) -> Iterator[Findings]:
    if not files:
        return
    # A rescan with nothing changed needs neither of these.
    import loopwarden.scan.one_file  # noqa: F401 - once here, and not in each worker
    from loopwarden.scan.pool import Pool, usable_cores

    batches = list(_batches(files, _SMALL_BATCH_BYTES if jobs else _BATCH_BYTES))
    workers = min(jobs or usable_cores(), len(batches))
    if workers == 1 or any(map(_is_device, files)):
        for batch in batches:
            yield from _scan_batch(batch, rules)
        return
    with closing(Pool(workers)) as pool:
        for findings in pool.in_order(partial(_scan_batch, rules=rules), batches):
            yield from findings


def _is_device(file: Candidate) -> bool:
    """A path such as /dev/stdin can name one of our pipes, which a worker lacks."""
    return Path(file.path).parts[1:2] == ("dev",)


def _scan_batch(files: list[Candidate], rules: Rules) -> list[Findings]:
    from loopwarden.scan.one_file import scan_file

    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    return [scan_file(file, rules) for file in files]


def _batches(files: list[Candidate], limit: int) -> Iterator[list[Candidate]]:
    batch: list[Candidate] = []
    cost = 0
    for file in files:
        batch.append(file)
        cost += _cost_of(file)
        if cost >= limit:
            yield batch
            batch, cost = [], 0
    if batch:
        yield batch


def _cost_of(file: Candidate) -> int:
    """Roughly the work of scanning the file, in bytes of plain text."""
    try:
        size = Path(file.path).stat().st_size
    except (OSError, ValueError):
        return 0
    if file.path.endswith(PACKED_ENDINGS):
        size *= _PACKING_RATIO
    return size + _FILE_COST
