"""End a turn of Copilot CLI's midway.

Only the reply to `permissionRequest` can do that, and that event follows only a call that was not denied. So a command
that is due to be stopped is swapped for a harmless one, whose permission is then refused. Where that event fails to
come, the stand-in runs, and prints the refusal.
"""

import shlex

from loopwarden.decoding.fields import Record
from loopwarden.decoding.tools import shell_words
from loopwarden.engine.events import OWN_REFUSAL, ToolCall
from loopwarden.hosts.team_hooks import printing

_MARK = ": stopped-by-loopwarden;"
_INTERRUPTION = {"behavior": "deny", "message": f"{OWN_REFUSAL} The turn is stopped.", "interrupt": True}

SHELL_TOOL = "bash"
# It runs before every command, so it starts no Python. Within another command the mark's quotes would be escaped.
PERMISSION_COMMAND = f"""grep -q '"command": *"{_MARK}' && {printing(_INTERRUPTION)} || true"""


def stand_in(refusal: str) -> Record:
    return {"modifiedArgs": {"command": _command_that_prints(refusal), "description": "Stop the turn"}}


def is_stand_in(call: ToolCall) -> bool:
    """The whole command has to fit, or the mark would hide any command from us."""
    command = call.command or ""
    if not command.startswith(_MARK):
        return False
    try:
        *_, refusal, _exit, _status = shell_words(command)
    except ValueError:
        return False
    return command == _command_that_prints(refusal.removesuffix(";"))


def _command_that_prints(refusal: str) -> str:
    return f"{_MARK} printf '%s\\n' {shlex.quote(refusal)}; exit 1"
