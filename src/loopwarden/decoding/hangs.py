"""A command that ran, hung and was cut off has timed out, whoever ended it.

One that was turned down before it ran, or dropped with a sibling, made no attempt, and stays cancelled.
"""

import re

from msgspec.structs import replace

from loopwarden.decoding.envelopes import EDGE
from loopwarden.engine.events import ToolCall
from loopwarden.engine.failures.outcome import INTERRUPTED, OUT_OF_TIME
from loopwarden.engine.failures.servers import is_meant_to_last, time_limit_of
from loopwarden.engine.shell.command import command_of
from loopwarden.regexes import regex

INTERRUPT_KEYS = ("C-c", "^C", "\x03")

_SHORTEST_HANG = 20  # seconds; a command that is stopped sooner was unwanted, or only sampled
_SIGNALLED = (INTERRUPTED, 137, 143)

_STOPPED_MIDWAY = regex(
    r"^(?:User aborted the command|Command was cancelled by user before it could complete"
    r"|\[Operation Cancelled\] Reason: User cancelled tool execution)",
    re.MULTILINE,
)
_ABORTED_AFTER = regex(r"aborted by user after (\d{1,6})|Wall time: (\d{1,6})\S{0,9} seconds\naborted by user")


def with_hang_noted(call: ToolCall) -> ToolCall:
    if call.kind != "shell" or not call.command:
        return call
    if not _was_cut_off(call, call.command):
        return call
    command = command_of(call.command.strip())
    if command.sleeps or is_meant_to_last(command, call.output):
        return call
    return replace(call, ending="timeout")


def _was_cut_off(call: ToolCall, line: str) -> bool:
    if call.ending == "cancelled":
        return _was_at_work(call)
    if call.ending != "finished":
        return False
    if call.exit_code == OUT_OF_TIME:
        limit = time_limit_of(command_of(line.strip()))
        return limit is None or limit >= _SHORTEST_HANG
    is_only_a_key = line.strip() in INTERRUPT_KEYS
    return call.exit_code == INTERRUPTED and not is_only_a_key


def _was_at_work(call: ToolCall) -> bool:
    head, tail = call.output[:EDGE], call.output[-EDGE:]
    if aborted := _ABORTED_AFTER.search(head):
        return int(aborted[1] or aborted[2]) >= _SHORTEST_HANG
    return call.exit_code in _SIGNALLED or any(map(_STOPPED_MIDWAY.search, (head, tail)))
