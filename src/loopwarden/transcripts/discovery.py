"""Find transcripts: beneath given folders, or where each host keeps its own."""

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from loopwarden.decoding.format import log_of
from loopwarden.hosts import all_hosts
from loopwarden.hosts.side_files import SESSION_ENDINGS, subagent_files

_SIDE_FILES = [host.side_files for host in all_hosts()]

# A file's host is not known before it is read, so what any host keeps among its transcripts is looked for everywhere.
SUBAGENT_LAYOUTS = [side.subagents for side in _SIDE_FILES if side.subagents]
PROJECT_NOTES = [side.project_note for side in _SIDE_FILES if side.project_note]
OTHER_ENDINGS = tuple(ending for side in _SIDE_FILES for ending in side.other_endings)
SUBAGENT_FOLDERS = {layout.folder for layout in SUBAGENT_LAYOUTS}
SKIPPED_FOLDERS = {".git", "node_modules", "__pycache__", ".venv"}.union(*(side.other_folders for side in _SIDE_FILES))


class Candidate(NamedTuple):
    path: str  # as given, or beneath what was given
    named: bool  # the person named this very file, so it has to be a transcript


def host_locations(home: Path, environment: Mapping[str, str]) -> list[str]:
    """Those of the hosts' own folders and databases that exist."""
    at_home = {**environment, "HOME": str(home)}
    return [location for host in all_hosts() for location in host.transcript_locations(at_home)]


def files_beneath(paths: Sequence[str]) -> Iterator[str]:
    for path in paths:
        for candidate in _at(path):
            yield candidate.path


def candidates(paths: Sequence[str]) -> list[Candidate]:
    """Each file once. A subagent's file is left out where its parent is in, since it is read with the parent."""
    found: dict[Path, Candidate] = {}
    for path in paths:
        for candidate in _at(path):
            found.setdefault(Path(os.path.realpath(candidate.path)), candidate)
    return [candidate for real, candidate in found.items() if found.keys().isdisjoint(_parents_of(real))]


def read_with(transcript: Path) -> list[Path]:
    """The other files that hold events of this one's runs."""
    files = [file for layout in SUBAGENT_LAYOUTS for file in subagent_files(layout, transcript)]
    if (log := log_of(transcript)).exists():
        files.append(log)
    return files


def _at(path: str) -> Iterator[Candidate]:
    if os.path.isdir(path):  # noqa: PTH112 - `Path.is_dir` can raise
        yield from _beneath(path)
    else:
        yield Candidate(path, named=True)


def _beneath(folder: str) -> Iterator[Candidate]:
    closed: list[OSError] = []
    for parent, folders, files in os.walk(folder, onerror=closed.append):
        folders[:] = sorted(set(folders) - SKIPPED_FOLDERS)
        for name in sorted(files):
            path = os.path.join(parent, name)  # noqa: PTH118 - pathlib would tidy away a leading "./"
            if os.path.isfile(path) or not os.path.exists(path):  # noqa: PTH110, PTH113 - a pipe would block us
                yield Candidate(path, named=False)
    yield from (Candidate(error.filename, named=True) for error in closed)


def _parents_of(file: Path) -> list[Path]:
    """The transcripts of which this could be a subagent's file."""
    sessions = [folder.parent for folder in file.parents if folder.name in SUBAGENT_FOLDERS]
    return [Path(f"{session}{ending}") for session in sessions if session.name for ending in SESSION_ENDINGS]
