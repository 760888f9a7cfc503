"""Find transcripts: beneath given folders, or where each host keeps its own."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from loopwarden.hosts import readable_hosts
from loopwarden.transcripts.parts import Family, families_headed_by, families_joined_by

_SIDE_FILES = [host.side_files for host in readable_hosts()]

# A file's host is not known before it is read, so what any host keeps among its transcripts is looked for everywhere.
OTHER_ENDINGS = tuple(ending for side in _SIDE_FILES for ending in side.other_endings)
SKIPPED_FOLDERS = {".git", "node_modules", "__pycache__", ".venv"}.union(*(side.other_folders for side in _SIDE_FILES))


class Candidate(NamedTuple):
    path: str  # as given, or beneath what was given
    named: bool  # the person named this very file, so it has to be a transcript
    parts: tuple[str, ...] = ()  # files that were left out, since they are read with this one


def host_locations(home: Path, environment: Mapping[str, str]) -> list[str]:
    """Those of the hosts' own folders and databases that exist."""
    at_home = {**environment, "HOME": str(home)}
    return [location for host in readable_hosts() for location in host.transcript_locations(at_home)]


def files_beneath(paths: Sequence[str]) -> Iterator[str]:
    return (candidate.path for candidate in _found_at(paths))


def candidates(paths: Sequence[str]) -> list[Candidate]:
    """Each file once. A part of a run, such as a subagent's file, is left out where its transcript is in."""
    found: dict[str, Candidate] = {}
    for candidate in _found_at(paths):
        found.setdefault(os.path.realpath(candidate.path), candidate)
    names = {real: {real, os.path.abspath(candidate.path)} for real, candidate in found.items()}  # noqa: PTH100
    heads: defaultdict[Family, set[str]] = defaultdict(set)
    for real in found:
        for name in names[real]:
            for family in families_headed_by(Path(name).as_posix()):
                heads[family].add(real)
    parts: defaultdict[str, list[str]] = defaultdict(list)
    for real in list(found):
        families = [family for name in names[real] for family in families_joined_by(Path(name).as_posix())]
        if its_heads := {head for family in families for head in heads.get(family, ())}:
            part = found.pop(real)
            for head in its_heads:
                parts[head].append(part.path)
    return [candidate._replace(parts=tuple(parts[real])) for real, candidate in found.items()]


def _found_at(paths: Sequence[str]) -> Iterator[Candidate]:
    visited: set[str] = set()
    for path in paths:
        if os.path.isdir(path):  # noqa: PTH112 - `Path.is_dir` can raise
            yield from _beneath(path, visited)
        else:
            yield Candidate(path, named=True)


def _beneath(folder: str, visited: set[str]) -> Iterator[Candidate]:
    """Links are followed, and each folder is entered once."""
    closed: list[OSError] = []
    for parent, folders, files in os.walk(folder, onerror=closed.append, followlinks=True):
        real = os.path.realpath(parent)
        if real in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = [name for name in sorted(set(folders) - SKIPPED_FOLDERS) if not _leads_up(real, name)]
        for name in sorted(files):
            path = os.path.join(parent, name)  # noqa: PTH118 - pathlib would tidy away a leading "./"
            if os.path.isfile(path) or not os.path.exists(path):  # noqa: PTH110, PTH113 - a pipe would block us
                yield Candidate(path, named=False)
    yield from (Candidate(error.filename, named=True) for error in closed)


def _leads_up(folder: str, name: str) -> bool:
    """A link to a folder above, such as the home or `/`, would bring in far more than was asked for."""
    link = Path(folder, name)
    return os.path.islink(link) and Path(folder).is_relative_to(os.path.realpath(link))  # noqa: PTH114
