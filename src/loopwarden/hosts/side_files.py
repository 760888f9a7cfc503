"""Where the files of a run's subagents lie, on disk or in an object store."""

import os
from fnmatch import fnmatchcase
from pathlib import Path

from loopwarden.hosts.spec import SubagentFiles

SESSION_ENDINGS = (".jsonl", ".jsonl.gz")


def subagents_folder(layout: SubagentFiles, transcript: str) -> str:
    session = transcript.removesuffix(".gz").removesuffix(".jsonl")
    return f"{session}/{layout.folder}"


def is_subagent_file(layout: SubagentFiles, name: str) -> bool:
    return any(fnmatchcase(name, layout.pattern + ending) for ending in SESSION_ENDINGS)


def subagent_files(layout: SubagentFiles, transcript: Path) -> list[Path]:
    folder = Path(subagents_folder(layout, str(transcript)))
    if not os.path.isdir(folder):  # noqa: PTH112 - which is quicker to learn than that it has no such files
        return []
    return sorted(file for ending in SESSION_ENDINGS for file in folder.rglob(layout.pattern + ending))
