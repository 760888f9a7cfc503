"""The trajectories that make up one run in ATIF: its continuations and its subagents, in one file or in several."""

import os
from collections import deque
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from loopwarden.decoding.fields import Record, mapping, mappings, string
from loopwarden.decoding.packing import PACKED_ENDINGS, unpacked_name
from loopwarden.decoding.source import Source
from loopwarden.hosts.spec import PartFiles
from loopwarden.redact import name_excerpt

PARTS = PartFiles(transcript="{key}.json", part="{key}.cont-*.json")


def is_trajectory(record: Record) -> bool:
    if not isinstance(record.get("steps"), list):
        return False
    if "schema_version" in record:
        return True
    return "agent" in record and all("source" in step for step in mappings(record["steps"][:1]))


def trajectories_by_agent(records: Iterator[Record], source: Source) -> Iterator[list[Record]]:
    """Each agent's trajectory with its continuations, the main agent's first."""
    files = _Files(source)
    for position, top in enumerate(filter(is_trajectory, records)):
        waiting = deque([(top, source.path)])
        while waiting:
            first, path = waiting.popleft()
            chain = files.continued(first, path)
            if position == 0 and first is top:
                chain += files.numbered_continuations()
            yield [trajectory for trajectory, _ in chain]
            for trajectory, path in chain:
                waiting += files.subagents_of(trajectory, path)


_Found = tuple[Record, Path]  # a trajectory, and the file that holds it


class _Files:
    """Reads each file once, so that references cannot go round in a circle."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._folder = Path(os.path.abspath(source.path.parent))  # noqa: PTH100 - links are to stay as they are
        self._read = {self._folder / unpacked_name(source.path.name)}

    def continued(self, trajectory: Record, path: Path) -> list[_Found]:
        chain = [(trajectory, path)]
        while reference := string(trajectory.get("continued_trajectory_ref")):
            following = self._referred_to(reference, path, missing="its continuation")
            if not following:
                break
            chain += following
            trajectory, path = following[-1]
        return chain

    def numbered_continuations(self) -> list[_Found]:
        """Those that no reference has led to. Their names say whose they are, so nobody else will read them."""
        stem = unpacked_name(self._source.path.name).removesuffix(".json")
        found: list[_Found] = []
        for number in count(1):
            path = self._folder / f"{stem}.cont-{number}.json"
            if path not in self._read:
                if (file := self._existing(path)) is None:
                    break
                found += self._trajectories_in(file)
        return found

    def subagents_of(self, trajectory: Record, path: Path) -> list[_Found]:
        embedded = mappings(trajectory.get("subagent_trajectories"))
        found = [(subagent, path) for subagent in embedded]
        embedded_ids = {string(subagent.get("trajectory_id")) for subagent in embedded} - {None}
        for step in mappings(trajectory.get("steps")):
            for result in mappings(mapping(step, "observation").get("results")):
                for reference in mappings(result.get("subagent_trajectory_ref")):
                    name = string(reference.get("trajectory_path"))
                    if name and string(reference.get("trajectory_id")) not in embedded_ids:
                        found += self._referred_to(name, path, missing=None)
        return found

    def _referred_to(self, reference: str, referrer: Path, missing: str | None) -> list[_Found]:
        """A file may lead only to others in or beneath the transcript's folder. A longer path is another machine's."""
        path = Path(os.path.abspath(referrer.parent / reference))  # noqa: PTH100
        if not path.is_relative_to(self._folder):
            path = self._folder / path.name
        if Path(unpacked_name(str(path))) in self._read:
            return []
        if file := self._existing(path):
            return self._trajectories_in(file)
        if missing:
            self._source.note_damage(f"{missing}, {name_excerpt(path.name)}, is not beside it")
        return []

    def _existing(self, path: Path) -> Path | None:
        """It is looked for packed only beside a transcript that is."""
        endings = [ending for ending in PACKED_ENDINGS if self._source.path.name.endswith(ending)]
        forms = [Path(f"{path}{ending}") for ending in ("", *endings)]
        return next(filter(self._source.has_part, forms), None)

    def _trajectories_in(self, file: Path) -> list[_Found]:
        self._read.add(Path(unpacked_name(str(file))))
        damaged_before = self._source.damaged_lines
        found = [(record, file) for record in self._source.records_of_part(file) if is_trajectory(record)]
        if not found and self._source.damaged_lines == damaged_before:
            self._source.note_damage(f"{name_excerpt(file.name)} holds no trajectory")
        return found
