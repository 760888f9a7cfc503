"""Which runs and loops `--since`, `--until` and `--project` select."""

from contextlib import suppress
from datetime import date, datetime, time
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from msgspec.structs import replace

from loopwarden.decoding.format import log_of
from loopwarden.regexes import regex
from loopwarden.scan.results import Run, RunFailure, ScannedCase
from loopwarden.transcripts.discovery import Candidate
from loopwarden.units import DAY, HOUR, MINUTE

_AGE = regex(r"(\d{1,6}) ?([mhdw])")
_END_OF_DAY = time(23, 59, 59, 999_000)
_SECONDS = {"m": MINUTE, "h": HOUR, "d": DAY, "w": 7 * DAY}


def parse_time(text: str, now: float, *, ends_period: bool = False) -> float:
    """An age such as `7d`, or a date or time in the local zone. A period includes the day on which it ends."""
    text = text.strip()
    if age := _AGE.fullmatch(text):
        return max(now - int(age[1]) * _SECONDS[age[2]], 0)
    with suppress(ValueError):
        day = date.fromisoformat(text)
        return datetime.combine(day, _END_OF_DAY if ends_period else time.min).timestamp()
    return datetime.fromisoformat(text).timestamp()


def minutes_in(text: str) -> int | None:
    age = _AGE.fullmatch(text.strip())
    return int(age[1]) if age and age[2] == "m" else None


class Selection(NamedTuple):
    since: float | None = None
    project: str | None = None
    until: float | None = None

    @property
    def has_period(self) -> bool:
        return self.since is not None or self.until is not None

    def may_hold(self, file: Candidate) -> bool:
        """A file last written before then has no later run, unless that is in its parts or in a database's log."""
        if self.since is None or file.named:
            return True
        log = log_of(Path(file.path))
        paths = [file.path, *file.parts, *([str(log)] if log.exists() else [])]
        return max(map(_written, paths)) >= self.since

    def of(self, runs: list[Run]) -> list[Run]:
        """The runs that were active in the period, each with only the loops and failures that were."""
        chosen = [run for run in runs if self._holds(run)]
        if not self.has_period:
            return chosen
        return [
            replace(
                run, cases=[*filter(self._is_in_time, run.cases)], failures=[*filter(self._is_in_time, run.failures)]
            )
            for run in chosen
        ]

    def _holds(self, run: Run) -> bool:
        if not self._overlaps(run.started or run.written or None, run.ended or run.written or None):
            return False
        return self.project is None or any(_is_in(self.project, folder) for folder in {run.project, run.folder})

    def _is_in_time(self, found: ScannedCase | RunFailure) -> bool:
        return self._overlaps(found.started, found.ended)

    def _overlaps(self, start: float | None, end: float | None) -> bool:
        if start is None or end is None:
            return True
        is_too_early = self.since is not None and end < self.since
        is_too_late = self.until is not None and start > self.until
        return not (is_too_early or is_too_late)


def _is_in(project: str, name: str | None) -> bool:
    """Whether the folder with this name is in the project, which is given by its path or by its name."""
    folder = PurePosixPath((name or "").replace("\\", "/"))
    wanted = Path(project).expanduser()
    if any(folder.is_relative_to(path.as_posix()) for path in (wanted.absolute(), wanted.resolve())):
        return True
    by_name = project.replace("\\", "/").strip("/").lower()
    return f"/{by_name}/" in f"/{folder}/".lower()


def _written(path: str) -> float:
    try:
        return Path(path).stat().st_mtime
    except OSError:
        return float("inf")  # so that the reader names the cause
