"""What installing into a host comes to."""

import shlex
import sys
from pathlib import Path
from typing import NamedTuple

from loopwarden.decoding.fields import Record
from loopwarden.places import PACKAGE

# Seconds that a host gives a hook. Ours leave by themselves long before, unless a gate is at work.
CALL_TIMEOUT = 30
TURN_END_TIMEOUT = 3600


class InstallPlan(NamedTuple):
    settings_file: Path | None = None
    hooks: dict[str, Record] = {}  # noqa: RUF012 - by event, the handler to register in the settings file
    files: dict[Path, str] = {}  # noqa: RUF012 - files that are ours alone
    advice: str = ""  # what the person still has to do


def client_words() -> list[str]:
    return [sys.executable, "-S", "-I", str(PACKAGE / "live" / "client.py")]


def hook_command(host: str) -> str:
    """A missing interpreter or file must not look like a refusal, which most hosts read into an exit status."""
    return f"{shlex.join([*client_words(), 'hook', host])} 2>/dev/null || true"
