"""The hooks that a team commits. They name no machine's paths, and let the agent go on where loopwarden is missing."""

import json
import shlex

from loopwarden.decoding.fields import Record
from loopwarden.hosts.hook_event import Kind

SIGNATURE = "Written by `loopwarden init`"  # in a file that is ours alone

# An IDE's PATH often lacks the folder in which uv and pipx put their tools.
WIDER_PATH = 'PATH="$PATH:$HOME/.local/bin"'
HOW_TO_INSTALL = "run `uv tool install .` or `pipx install .` in a checkout of loopwarden"
MISSING = f"The hooks of this repository need loopwarden, which is not on your PATH. To install it, {HOW_TO_INSTALL}."


def printing(reply: Record) -> str:
    return f"echo {shlex.quote(json.dumps(reply))}"


SAY_MISSING = printing({"systemMessage": MISSING})


def team_command(host: str, kind: Kind, say_missing: str = SAY_MISSING) -> str:
    """It always ends with status 0, since most hosts read a refusal into any other."""
    hook = f"{WIDER_PATH} loopwarden hook {host} team 2>/dev/null"
    if kind == "start":
        # A conversation that has been compacted starts again, but its person has been told.
        return f"""{hook} || grep -q '"compact"' || {say_missing}"""
    # A host reports a hook that leaves a long payload unread as failed.
    return f"{hook} || cat >/dev/null || true"


def team_handler(host: str, kind: Kind, timeout: int) -> Record:
    return {"type": "command", "command": team_command(host, kind), "timeout": timeout}
