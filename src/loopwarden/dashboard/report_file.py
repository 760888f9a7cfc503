"""Where `scan --html` may write: never over a file that is not one of our reports."""

import errno
import os
import sys
from contextlib import suppress
from pathlib import Path

from loopwarden.files import decoded, replace_file
from loopwarden.regexes import regex
from loopwarden.transcripts.formats import TRANSCRIPT_ENDINGS

# How the report of every release begins. Git or an editor may have changed the line break since.
_REPORT_START = regex(
    r'<!doctype html>\s*<html lang="en"><meta charset="utf-8"><meta http-equiv="Content-Security-Policy" [^>]*>'
    r"(<meta [^>]*>)*<title>loopwarden</title>"
)
_START_BYTES = 4096
# The file can be written but not renamed over: its folder is closed, or it is mounted into a container.
_NO_RENAMING = (errno.EACCES, errno.EPERM, errno.EROFS, errno.EBUSY)


class ReportFileError(Exception):
    """The report cannot go there. The message names the file and the cause."""


def check_destination(path: Path) -> None:
    try:
        obstacle = _obstacle_at(path)
    except OSError as error:
        obstacle = f"cannot be used: {error.strerror}"
    if obstacle:
        raise ReportFileError(f"{path} {obstacle}")


def save(path: Path, page: bytes) -> None:
    """If writing fails half way, a file is left as it was found."""
    check_destination(path)  # again, since a scan can take long
    try:
        if _is_standard_output(path):
            sys.stdout.buffer.write(page)  # opened anew, it would have a position of its own
            sys.stdout.buffer.flush()
        elif _is_stream(path):
            path.write_bytes(page)
        elif path.exists() and path.stat().st_size:
            _replace_report(path, page)
        else:
            _fill_empty_file(path, page)
    except OSError as error:
        raise ReportFileError(f"{path} could not be written: {error.strerror}") from error


def _obstacle_at(path: Path) -> str | None:
    if _is_standard_output(path) or _is_stream(path):
        return None
    try:
        size = path.stat().st_size
    except FileNotFoundError:
        return _obstacle_to_creating(path)
    if not _may_be_replaced(path, size):
        return "exists and is not a loopwarden report, so it is left alone. Name a new file, as in --html report.html"
    if not os.access(path, os.W_OK):
        return "is read-only"
    return None


def _obstacle_to_creating(path: Path) -> str | None:
    folder = Path(os.path.realpath(path)).parent
    if not folder.is_dir():
        return f"cannot be created: there is no folder {folder}"
    if not os.access(folder, os.W_OK):
        return f"cannot be created: the folder {folder} is read-only"
    return None


def _may_be_replaced(path: Path, size: int) -> bool:
    if not path.is_file():
        return False
    # `mktemp` leaves an empty file to be filled, but an empty transcript may be about to get its first line.
    is_placeholder = size == 0 and not os.path.realpath(path).endswith(TRANSCRIPT_ENDINGS)
    return is_placeholder or _is_report(path)


def _is_report(path: Path) -> bool:
    with path.open("rb") as file:
        return _REPORT_START.match(decoded(file.read(_START_BYTES), "replace").text) is not None


def _is_stream(path: Path) -> bool:
    return path.is_fifo() or path.is_char_device()


def _is_standard_output(path: Path) -> bool:
    with suppress(OSError, ValueError):
        return sys.stdout is not None and os.path.samestat(path.stat(), os.fstat(sys.stdout.fileno()))
    return False


def _replace_report(path: Path, page: bytes) -> None:
    try:
        replace_file(path, page)
    except OSError as error:
        if error.errno not in _NO_RENAMING:
            raise
        path.write_bytes(page)


def _fill_empty_file(path: Path, page: bytes) -> None:
    """A report is for sharing, and `replace_file` would make a new file private."""
    existed = path.exists()
    try:
        path.write_bytes(page)
    except BaseException:
        with suppress(OSError):
            if existed:
                os.truncate(path, 0)
            else:
                path.resolve().unlink()
        raise
