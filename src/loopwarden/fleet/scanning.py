"""A scan of URLs, or on a cluster: what there is to read, and who reads it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import chain, islice
from operator import itemgetter

from loopwarden.engine.rules import Rules
from loopwarden.fleet.batches import Batch, Item, Keyed, SharedFile, SortKey, batched, scan_batch
from loopwarden.fleet.cluster import Cluster, ClusterError
from loopwarden.fleet.remote import RemoteObject, objects
from loopwarden.fleet.urls import shown
from loopwarden.scan.pool import Pool, usable_cores
from loopwarden.scan.results import Findings, Problem
from loopwarden.transcripts.discovery import Candidate

_FIRST: SortKey = (-1, [])
_BATCHES_WORTH_A_POOL = 4  # each process takes a second to import a store's library


class Fleet:
    """Scans on the cluster at `address`, or on this machine if there is none.

    `warn` hears at once when this machine takes over from the cluster, since the rest may take long.
    """

    def __init__(self, rules: Rules, jobs: int | None, address: str | None, warn: Callable[[str], None]) -> None:
        self._rules, self._jobs, self._address, self._warn = rules, jobs, address, warn

    def scan(
        self, files: Sequence[Candidate], urls: Sequence[str], since: float | None, ordered: bool
    ) -> Iterator[Findings]:
        """The findings in the order of a local scan, which means holding them all, or else as they come."""
        pipes = [(number, file) for number, file in enumerate(files) if _only_here(file.path)]
        ours: Batch = [((number, []), SharedFile.of(file)) for number, file in pipes]
        batches = batched(_items(files, list(dict.fromkeys(urls)), since))
        rest = self._here(batches) if self._address is None else self._on_cluster(self._address, batches)
        keyed: Iterable[Keyed] = chain(scan_batch(ours, self._rules), rest)
        if ordered:
            keyed = sorted(keyed, key=itemgetter(0))
        for _, findings in keyed:
            yield findings

    def _on_cluster(self, address: str, batches: Iterator[Batch]) -> Iterator[Keyed]:
        cluster = Cluster(address, self._rules)
        try:
            yield from cluster.scan(batches)
        except ClusterError as error:
            self._warn(f"Scanning on this machine instead: {error}")
            yield _FIRST, Findings(errors=[Problem(shown(address), str(error))])
        yield _FIRST, Findings(errors=cluster.unused_workers())
        yield from self._here(chain(cluster.unfinished(), batches))

    def _here(self, batches: Iterator[Batch]) -> Iterator[Keyed]:
        processes = self._jobs or usable_cores()
        first = list(islice(batches, _BATCHES_WORTH_A_POOL))
        batches = chain(first, batches)
        if processes == 1 or len(first) < _BATCHES_WORTH_A_POOL:
            for batch in batches:
                yield from scan_batch(batch, self._rules)
            return
        # fsspec's and Dask's threads would not survive a fork.
        with closing(Pool(processes, spawn=True)) as pool:
            for keyed in pool.as_completed(partial(scan_batch, rules=self._rules), batches):
                yield from keyed


def _items(files: Sequence[Candidate], urls: Sequence[str], since: float | None) -> Iterator[Item]:
    for number, file in enumerate(files):
        if not _only_here(file.path):
            yield (number, []), SharedFile.of(file)
    for number, url in enumerate(urls, len(files)):
        for found in objects(url, urls, since):
            yield (number, _order_on_disk(found)), found


def _order_on_disk(found: RemoteObject | Problem) -> list[tuple[bool, str]]:
    """A store lists in its own order. On disk, a folder's files come before its subfolders."""
    path = "" if isinstance(found, Problem) else found.key
    *folders, name = path.split("/")
    return [*((True, folder) for folder in folders), (False, name)]


def _only_here(path: str) -> bool:
    """A worker would open its own standard input, not ours."""
    return path.startswith(("/dev/stdin", "/dev/fd/", "/proc/self/"))
