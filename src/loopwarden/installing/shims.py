"""Small programs for a job's PATH: one in front of each agent, and `loopwarden` itself."""

import os
import shlex
import sys
from pathlib import Path

_AGENT_SHIMS = "loopwarden-agents"
_PYTHON = (sys.executable, "-P", "-m")  # -P keeps the project's own modules out


def write_agent_shims(folder: Path, programs: list[str]) -> Path:
    """Return the folder that holds them.

    Python only prints the command. Were it to start the agent, that would inherit its ignored signals and its locale.
    """
    shims = folder.absolute() / _AGENT_SHIMS
    for program in programs:
        prepare = shlex.join([*_PYTHON, "loopwarden.installing.shimmed", str(shims.parent), program])
        _write_script(shims / program, f'loopwarden_launch=$({prepare} "$@") || exit\neval "$loopwarden_launch"')
    return shims


def write_own_command(folder: Path) -> Path:
    """Return the folder that holds it."""
    script = folder.absolute() / "bin" / "loopwarden"
    _write_script(script, f'exec {shlex.join([*_PYTHON, "loopwarden"])} "$@"')
    return script.parent


def without_agent_shims(path: str) -> str:
    """A PATH on which an agent's name leads to the agent, also for a wrapper that looks for the next of its name."""
    return os.pathsep.join(folder for folder in path.split(os.pathsep) if Path(folder).name != _AGENT_SHIMS)


def _write_script(path: Path, commands: str) -> None:
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(os.fsencode(f"#!/bin/sh\n{commands}\n"))
    path.chmod(0o700)
