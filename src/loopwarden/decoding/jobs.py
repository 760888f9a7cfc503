"""Join a slow command to the polls that follow it."""

from msgspec.structs import replace

from loopwarden.decoding.fields import first_filled, identifier
from loopwarden.decoding.results import without_job_note
from loopwarden.engine.events import ToolCall

_TERMINAL = "terminal"  # the handle of a command that is polled with an empty line
_MAX_OUTPUT = 200_000


class Jobs:
    """The commands of one run that are still at work, by the handle under which each is polled."""

    def __init__(self) -> None:
        self._running: dict[str, ToolCall] = {}

    def joined(self, call: ToolCall, new_handle: str | None) -> ToolCall:
        """The call as it counts: the poll that sees a command exit stands for that command, with all of its output."""
        handle = _handle_in(call)
        job = self._running.pop(handle, None)
        if job is None or _does_more_than_poll(call):
            if _starts_job(call):
                self._running[new_handle or _TERMINAL] = call
            return call
        output = (without_job_note(job.output) + call.output)[-_MAX_OUTPUT:]
        if call.ending == "running":
            self._running[handle] = replace(job, output=output)
            return call
        return replace(call, tool=job.tool, kind="shell", command=job.command, cwd=job.cwd, output=output)


def _handle_in(call: ToolCall) -> str:
    if session := identifier(first_filled(call.input, "session_id", "sessionId")):
        return session
    if call.kind == "shell":
        return _TERMINAL
    return ""


def _has_command(call: ToolCall) -> bool:
    return call.command is not None and call.command.strip() != ""


def _does_more_than_poll(call: ToolCall) -> bool:
    if _has_command(call):
        return True
    return bool(call.input.get("chars")) or call.input.get("action") in ("kill", "write")


def _starts_job(call: ToolCall) -> bool:
    if call.ending != "running":
        return False
    return _has_command(call) and not call.input.get("is_input")
