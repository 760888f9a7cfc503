"""Hand each location of a `scan` to what reads it: this machine, an object store or a cluster."""

import os
import sys
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import click

from loopwarden.commands.context import console
from loopwarden.engine.rules import Rules
from loopwarden.places import places
from loopwarden.redact import printable
from loopwarden.scan.results import Findings
from loopwarden.scan.selection import Selection
from loopwarden.transcripts.discovery import Candidate, candidates

_FILES_WORTH_A_BAR = 20
_FILES_HELD_WHEN_STREAMING = 2000


class Scanner(NamedTuple):
    rules: Rules
    selection: Selection
    jobs: int | None
    cluster: str | None
    cached: bool
    streaming: bool

    def findings(self, locations: list[str]) -> Iterator[Findings]:
        """The findings of each file that may hold a selected run. Files come first, then URLs."""
        urls = list(filter(_is_url, locations))
        paths = [location for location in locations if location not in urls]
        files = list(filter(self.selection.may_hold, candidates(paths)))
        if self.cluster is not None:
            yield from self._from_fleet(files, urls)
            return
        for share in self._shares_of(files):
            yield from self._from_disk(share)
        if urls:
            yield from self._from_fleet([], urls)

    def _shares_of(self, files: list[Candidate]) -> Iterator[list[Candidate]]:
        """A pool and a cache keep their files' findings until they end, so a stream takes a share at a time."""
        if self.streaming:
            for start in range(0, len(files), _FILES_HELD_WHEN_STREAMING):
                yield files[start : start + _FILES_HELD_WHEN_STREAMING]
        elif files:
            yield files

    def _from_disk(self, files: list[Candidate]) -> Iterator[Findings]:
        from loopwarden.scan.cache import Cache
        from loopwarden.scan.many_files import scan_files

        cache = Cache(places(os.environ).cache, self.rules) if self.cached else None
        try:
            yield from self._with_progress(scan_files(files, self.rules, self.jobs, cache), len(files))
        finally:
            if cache:
                cache.close()

    def _from_fleet(self, files: list[Candidate], urls: list[str]) -> Iterator[Findings]:
        from loopwarden.fleet.scanning import Fleet

        fleet = Fleet(self.rules, self.jobs, self.cluster, warn)
        return fleet.scan(files, urls, self.selection.since, ordered=not self.streaming)

    def _with_progress(self, results: Iterator[Findings], total: int) -> Iterable[Findings]:
        is_worth_a_bar = total >= _FILES_WORTH_A_BAR and sys.stderr.isatty()
        if self.streaming or not is_worth_a_bar:
            return results
        from rich.progress import track

        # No refresh thread, since the workers may be forked while the bar is up.
        return track(results, "Scanning", total, auto_refresh=False, console=console(stderr=True), transient=True)


def warn(text: str) -> None:
    click.echo(printable(text), err=True)


def _is_url(location: str) -> bool:
    if "://" not in location:
        return False
    from loopwarden.fleet.urls import is_url

    return is_url(location)
