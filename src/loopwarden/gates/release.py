"""Reasons to let a turn end although its check is red."""

import time
from pathlib import Path

from loopwarden.gates.changes import Changes
from loopwarden.gates.ledger import Gated
from loopwarden.gates.stamps import Stamp, stamps
from loopwarden.gates.turn import Turn, TurnInRepository

_MAY_NOT_BE_ITS_CHANGE = "The turn was not held, since the cause may be a change that it did not make."


def reason_to_release(turn: Turn, here: TurnInRepository, changes: Changes) -> str | None:
    if handoff := _handoff(turn, here):
        return f"The agent needs you: {handoff}"
    if turn.stopped:
        return turn.stopped
    if changes.under_check("own", "shared"):
        return None
    if changes.doubt:
        acted_in_this_turn = any(span.may_write for span in here.work.current_spans)
        return None if acted_in_this_turn else _MAY_NOT_BE_ITS_CHANGE
    if changes.under_check("doubtful", "foreign"):
        return _MAY_NOT_BE_ITS_CHANGE
    if _was_released_red(here.gated) and not changes.under_check("inherited"):
        return "No file has changed since it last failed."
    return None


def _was_released_red(gated: Gated) -> bool:
    result = gated.last_result
    if result is None or result.held:
        return False
    return result.is_red


def _handoff(turn: Turn, here: TurnInRepository) -> str | None:
    """A handoff whose command no hook could read, as in a script, is known by the stamp that it left."""
    if turn.handoff:
        return turn.handoff.text
    since = max(turn.prompted_at, here.gated.pinned.time)
    for stamp in stamps(Path(here.root), "handoff"):
        if since < stamp.time <= time.time() and _is_ours(stamp, turn, here):
            return stamp.text
    return None


def _is_ours(stamp: Stamp, turn: Turn, here: TurnInRepository) -> bool:
    if stamp.is_by(turn.run, turn.thread):
        return True
    is_nameless = not (stamp.run or stamp.thread)
    return is_nameless and not here.others
