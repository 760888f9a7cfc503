"""Know a hook that has come before, so that it counts once."""

from typing import Literal

from loopwarden.live.hook import Hook
from loopwarden.live.journal.entries import Heard
from loopwarden.live.journal.runs import OpenRun

Arrival = Literal[
    "first",
    "retry",  # a hook that gives up on a slow resident process does the work itself, and either may be the first
    "copy",  # the same payload has come through another channel: a plugin's, a team's, a job's or plain hooks
]

_COPY_WITHIN = 30.0  # seconds


def note_arrival(hook: Hook, run: OpenRun) -> Arrival:
    """A retry has the time of its first try. The copy of a call that has an id is left to `has_begun`."""
    is_call_without_id = hook.event.kind in ("before", "after") and _call_id(hook) is None
    if hook.event.kind in ("prompt", "turn_end") or is_call_without_id:
        return _arrival_by_digest(hook, run)
    if (hook.event.kind, hook.time, _call_id(hook)) in run.state.taken_in:
        return "retry"
    return "first"


def has_begun(hook: Hook, run: OpenRun) -> bool:
    """Whether the call that this hook announces has come through another channel, and is under way or over.

    Some providers give every call the same id. The same call again is then the news of the channel that had it first.
    """
    parsed, calls = hook.parsed_call, run.state.calls
    if parsed is None or not parsed.call.id:
        return False
    if any(began.call_key == parsed.key for began in calls.pending_with_id(parsed.call.id)):
        return True
    finished = calls.finished_ids.get(parsed.call.id)
    if finished is None or finished.call_key != parsed.key:
        return False
    is_from_other_channel = finished.channel != hook.channel and hook.time - finished.time < _COPY_WITHIN
    return is_from_other_channel or hook.time < finished.time


def _arrival_by_digest(hook: Hook, run: OpenRun) -> Arrival:
    alike = [old for old in run.state.heard if old.digest == hook.digest and hook.time - old.time < _COPY_WITHIN]
    first_try = next((old for old in alike if old.time == hook.time), None)
    if first_try:
        return "copy" if first_try.copy else "retry"
    is_copy = _is_copy(hook, alike)
    run.add(Heard(hook.digest, hook.channel, hook.time, copy=is_copy))
    return "copy" if is_copy else "first"


def _is_copy(hook: Hook, alike: list[Heard]) -> bool:
    """Each channel brings a payload once, so one that has brought it already is bringing a new one."""
    for heard in reversed(alike):
        if heard.channel == hook.channel:
            return False
        if not heard.copy:
            return True
    return False


def _call_id(hook: Hook) -> str | None:
    event = hook.event
    if event.call:
        return event.call.id
    if event.kind == "after" and event.results:
        return event.results[0].id
    return None
