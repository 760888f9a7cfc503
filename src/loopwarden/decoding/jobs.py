"""Join a slow command to the polls that follow it."""

from msgspec.structs import replace

from loopwarden.decoding.envelopes import cell_handle
from loopwarden.decoding.fields import first_filled, identifier
from loopwarden.decoding.hangs import INTERRUPT_KEYS, with_hang_noted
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
        if _hides_its_status(call):
            call = replace(call, ending="running")
        handle = _handle_in(call)
        job = self._running.pop(handle, None)
        if job and _is_interrupt(call):
            return self._interrupted(job, handle, call)
        if job is None or _does_more_than_poll(call):
            if _starts_job(call):
                self._running[new_handle or _TERMINAL] = call
            return call
        repeats_earlier_output = "shellId" in call.input
        earlier_output = "" if repeats_earlier_output else without_job_note(job.output)
        output = (earlier_output + call.output)[-_MAX_OUTPUT:]
        if call.ending == "running":
            self._running[new_handle or handle] = replace(job, output=output)
            return call
        return _standing_for(job, call, output)

    def _interrupted(self, job: ToolCall, handle: str, key: ToolCall) -> ToolCall:
        """The key that ends a command stands for it, if it hung."""
        if key.ending == "running":
            self._running[handle] = job
            return key
        ended = _standing_for(job, key, job.output + key.output)
        return ended if ended.ending == "timeout" else key


def _standing_for(job: ToolCall, last: ToolCall, output: str) -> ToolCall:
    return with_hang_noted(replace(last, tool=job.tool, kind="shell", command=job.command, cwd=job.cwd, output=output))


def _hides_its_status(call: ToolCall) -> bool:
    """A script of Codex's may print only a live program's output. Until an exit code shows, that is at work."""
    if call.tool != "write_stdin" or call.ending != "finished":
        return False
    was_refused = call.is_error or call.output.startswith("write_stdin failed")
    return call.exit_code is None and not was_refused


def _is_interrupt(call: ToolCall) -> bool:
    keys = call.command or str(call.input.get("chars"))
    return keys.strip() in INTERRUPT_KEYS


def _handle_in(call: ToolCall) -> str:
    if session := identifier(first_filled(call.input, "session_id", "sessionId", "shellId")):
        return session
    if cell := identifier(call.input.get("cell_id")):
        return cell_handle(cell)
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
