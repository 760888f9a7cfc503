"""The checks that the person has approved. Approvals are kept outside the checkout, and worktrees share them."""

from contextlib import suppress
from pathlib import Path

import msgspec

from loopwarden.digests import digest
from loopwarden.files import replace_file, text_in
from loopwarden.settings import Check


class Approval(msgspec.Struct, frozen=True):
    checks: dict[str, Check] = {}  # by digest
    scope: tuple[str, ...] | None = None  # as last approved; it holds while the file is broken


def digest_of(check: Check) -> str:
    return digest(repr((check.command, check.timeout, check.attempts)))


def approval_of(root: Path, state_folder: Path) -> Approval:
    with suppress(OSError, msgspec.DecodeError):
        return msgspec.json.decode(_file(root, state_folder).read_bytes(), type=Approval)
    return Approval()


def approve(root: Path, state_folder: Path, check: Check | None, scope: tuple[str, ...] | None) -> None:
    checks = dict(approval_of(root, state_folder).checks)
    if check:
        checks[digest_of(check)] = check
    replace_file(_file(root, state_folder), msgspec.json.encode(Approval(checks, scope)))


def revoke(root: Path, state_folder: Path) -> None:
    _file(root, state_folder).unlink(missing_ok=True)


def _file(root: Path, state_folder: Path) -> Path:
    return state_folder / "trust" / f"{digest(str(_git_folder(root)))}.json"


def _git_folder(root: Path) -> Path:
    """Find the folder without git, which must not run here yet. A worktree counts only if its repository knows it."""
    marker = root.resolve() / ".git"
    with suppress(OSError, ValueError):
        if marker.is_file():
            own = root / text_in(marker).removeprefix("gitdir:").strip()
            if (own / text_in(own / "gitdir").strip()).resolve() == marker:
                return (own / text_in(own / "commondir").strip()).resolve()
    return marker
