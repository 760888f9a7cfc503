"""A bounded, read-only look at the file that an edit has missed. What it finds is told to the agent, and not stored."""

import os
from contextlib import suppress
from pathlib import Path
from stat import S_ISREG

from loopwarden.engine.diagnoses.nearest_text import MAX_FILE, FileText
from loopwarden.files import decoded
from loopwarden.places import project_of


def texts_in_workspace(path: str, folder: Path, project_folder: Path) -> list[FileText]:
    """The file as it is now. Nothing, unless it is a plain text file of the project, links resolved."""
    with suppress(OSError, ValueError, RuntimeError):  # the last is a circle of links
        file = (folder / path).resolve()
        if file.is_relative_to(project_of(project_folder).resolve()):
            return _text_of(file)
    return []


def _text_of(path: Path) -> list[FileText]:
    # A pipe in the file's place would keep a plain `open` waiting.
    with os.fdopen(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as file:
        status = os.fstat(file.fileno())
        if not S_ISREG(status.st_mode) or status.st_size > MAX_FILE:
            return []
        text = decoded(file.read(MAX_FILE), "replace").text
    return [] if "\0" in text else [FileText(text)]
