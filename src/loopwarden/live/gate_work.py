"""The slow part of a hook, done outside any transaction: a baseline before a call, or the end of a turn."""

import time
from collections.abc import Callable, Mapping

import msgspec

from loopwarden import problems
from loopwarden.gates import turn_end
from loopwarden.gates.changes import baseline
from loopwarden.gates.decision import gate_failed
from loopwarden.gates.turn import Turn
from loopwarden.hosts import encoded_reply
from loopwarden.hosts.hook_event import HookEvent, Reply
from loopwarden.live import gate_notes
from loopwarden.live.journal.entries import Entry, Mentioned
from loopwarden.places import places
from loopwarden.redact import excerpt

Ask = Callable[[list[str], bytes], None]  # puts a request, given as its words and body, to the warden


class GateWork(msgspec.Struct):
    """A hook's reply so far, and what the gates must do before it is sent. For most hooks that is nothing."""

    host: str
    event: HookEvent
    reply: Reply
    baselines: list[str] = []  # the roots that need one
    turn: Turn | None = None  # that the agent wants to end
    mentioned: set[str] = set()  # what the person has been told already

    def encoded_reply(self) -> bytes:
        return encoded_reply(self.host, self.event, self.reply)


def carry_out(work: GateWork, environment: Mapping[str, str], ask: Ask) -> bytes:
    """Do the work, have the warden store its results, and return the hook's reply."""
    try:
        if work.turn:
            _end_turn(work, work.turn, environment, ask)
        else:
            _store(work, [baseline(root, environment) for root in work.baselines], ask)
    except (Exception, KeyboardInterrupt) as error:  # noqa: BLE001
        _report_failure(work, excerpt(str(error) or "it was interrupted or ran out of time"), environment)
    return work.encoded_reply()


def _end_turn(work: GateWork, turn: Turn, environment: Mapping[str, str], ask: Ask) -> None:
    """The results are stored first, so that a turn is held only once its attempt has been counted."""
    review = turn_end.review(turn, environment)
    mentions = [text for text in review.mentions if text not in work.mentioned]
    _store(work, [*review.entries, *map(Mentioned, mentions)], ask)
    work.reply.warnings += [*review.warnings, *mentions]
    work.reply.hold = "\n\n".join(review.holds)


def _store(work: GateWork, entries: list[Entry], ask: Ask) -> None:
    ask(["gate", work.host, work.event.run], msgspec.json.encode(entries))


def _report_failure(work: GateWork, cause: str, environment: Mapping[str, str]) -> None:
    """A baseline that is missing shows at the end of the turn, so only that end needs a note."""
    state_folder = places(environment).state
    problems.record(state_folder, f"a gate failed: {cause}")
    if work.turn:
        work.reply.warnings.append(gate_failed(cause))
        root = work.turn.repositories[0].root
        missed = gate_notes.MissedHook(
            work.host, work.event.run, root, time.time(), cause, may_be_call=False, may_be_turn_end=True
        )
        gate_notes.leave(state_folder, missed)
