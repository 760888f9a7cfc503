"""Which runs `--since` and `--project` select."""

import re
from datetime import datetime
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from loopwarden.scan.results import Run
from loopwarden.transcripts.discovery import Candidate
from loopwarden.units import DAY, HOUR, MINUTE

_AGE = re.compile(r"(\d{1,6}) ?([mhdw])")
_SECONDS = {"m": MINUTE, "h": HOUR, "d": DAY, "w": 7 * DAY}


def parse_since(text: str, now: float) -> float:
    """An age such as `7d`, or a date or time in the local zone."""
    if age := _AGE.fullmatch(text.strip()):
        return now - int(age[1]) * _SECONDS[age[2]]
    return datetime.fromisoformat(text.strip()).timestamp()


class Selection(NamedTuple):
    since: float | None = None
    project: str | None = None

    def may_hold(self, file: Candidate) -> bool:
        """A file last written before then has no later run. A database's changes may lie in its log."""
        if self.since is None or file.named:
            return True
        return _written(file.path) >= self.since

    def holds(self, run: Run) -> bool:
        if self.since is not None and _last_active(run) < self.since:
            return False
        return self.project is None or _is_in(self.project, run)


def _last_active(run: Run) -> float:
    return run.ended or _written(run.path)


def _is_in(project: str, run: Run) -> bool:
    """Whether the run was in this folder, which is given by its path or by its name."""
    folder = PurePosixPath((run.project or "").replace("\\", "/"))
    wanted = Path(project).expanduser()
    if any(folder.is_relative_to(path.as_posix()) for path in (wanted.absolute(), wanted.resolve())):
        return True
    return f"/{project.strip('/').lower()}/" in f"{folder}/".lower()


def _written(path: str) -> float:
    try:
        return Path(path).stat().st_mtime
    except OSError:
        return float("inf")  # so that the reader names the cause
