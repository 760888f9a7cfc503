"""A repository's files when its check last ended red, for the next run there. Only a digest is kept."""

from contextlib import suppress
from pathlib import Path

from loopwarden.digests import digest
from loopwarden.files import replace_file, text_in
from loopwarden.gates.entries import Checked, RepositoryState
from loopwarden.gates.repository import Repository


def remember(result: Checked, state_folder: Path) -> None:
    file = _file(result.root, state_folder)
    with suppress(OSError):
        if result.state == "green":
            file.unlink(missing_ok=True)
        elif result.is_red and result.whole_state:
            replace_file(file, digest(result.command, result.whole_state).encode())


def was_red(result: Checked, repository: Repository, state: RepositoryState, state_folder: Path) -> bool:
    """Did this result's check last end red, and with the files in just that state?"""
    with suppress(OSError):
        if kept := text_in(_file(result.root, state_folder)):
            return kept == digest(result.command, repository.content_digest(state))
    return False


def _file(root: str, state_folder: Path) -> Path:
    return state_folder / "left-red" / digest(root)
