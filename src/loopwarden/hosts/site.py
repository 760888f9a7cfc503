"""What `doctor` gives a host's checks, and what it gets back."""

import subprocess
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

ASK_ADMINISTRATOR = "Ask whoever manages this machine to allow your own hooks."
_GIT_TIMEOUT = 10  # seconds


class Obstacle(NamedTuple):
    text: str
    fix: str
    # "broken": hooks do not run, and that needs mending.
    # "idle": they would not run here and now, but nothing is wrong.
    # "caveat": they run, with an exception that is worth knowing.
    effect: Literal["broken", "idle", "caveat"] = "broken"


class Site(NamedTuple):
    """One installation, seen from the folder in which the agent would start."""

    folder: Path
    root: Path  # of the folder's repository, or else the folder itself
    for_project: bool  # installed in the root, and not for the user
    environment: Mapping[str, str]
    disables_us: Callable[[bytes], bool]  # whether our hooks do nothing with this value in LOOPWARDEN_DISABLE
    for_team: bool = False  # the project's committed hooks, and not the person's own

    def main_checkout(self) -> Path:
        """The root, unless that is a linked worktree of another checkout."""
        if not (self.root / ".git").is_file():
            return self.root
        with suppress(OSError, ValueError, subprocess.SubprocessError):
            printed = subprocess.check_output(
                ["git", "rev-parse", "--git-common-dir"],
                cwd=self.root,
                env=self.environment,
                stderr=subprocess.DEVNULL,
                text=True,
                timeout=_GIT_TIMEOUT,
            )
            shared = (self.root / printed.rstrip("\n")).resolve()
            if shared.name == ".git":
                return shared.parent
        return self.root


def is_on(variable: object) -> bool:
    return str(variable).strip().lower() in ("1", "true", "yes", "on")
