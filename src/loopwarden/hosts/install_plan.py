"""What installing into a host comes to."""

import shlex
import sys
from pathlib import Path
from typing import NamedTuple

from loopwarden.decoding.fields import Record
from loopwarden.hosts.hook_event import Kind
from loopwarden.places import PACKAGE
from loopwarden.units import HOUR

# Seconds that a host gives a hook. Ours leave by themselves long before, unless a gate is at work.
_CALL_TIMEOUT = 30
_TURN_END_TIMEOUT = HOUR


class InstallPlan(NamedTuple):
    """A host takes hooks in its settings file, or files that it loads, or both."""

    settings_file: Path | None = None
    hooks: dict[str, Record] = {}  # noqa: RUF012 - by event, the handler to register in the settings file
    files: dict[Path, str] = {}  # noqa: RUF012 - files that are ours alone
    advice: str = ""  # what the person still has to do
    generated: tuple[Path, ...] = ()  # what the host writes beside our files, and goes when they do
    personal: tuple[str, ...] = ()  # beside a team's hooks: ignore rules for what holds one machine's paths


def client_words() -> list[str]:
    return [sys.executable, "-S", "-I", str(PACKAGE / "live" / "client.py")]


def hook_command(host: str, *channel: str) -> str:
    """A missing interpreter or file must not look like a refusal, which most hosts read into an exit status."""
    return f"{shlex.join([*client_words(), 'hook', host, *channel])} 2>/dev/null || true"


def command_handler(host: str, timeout: int) -> Record:
    return {"type": "command", "command": hook_command(host), "timeout": timeout}


def timeout_of(kind: Kind) -> int:
    if kind == "turn_end":
        return _TURN_END_TIMEOUT
    return _CALL_TIMEOUT


def milliseconds_of(kind: Kind) -> int:
    return timeout_of(kind) * 1000
