"""The slow part of a hook, done outside any transaction: a baseline before a call, or the end of a turn."""

import time
from collections.abc import Callable, Mapping

from msgspec import Struct

from loopwarden import problems
from loopwarden.gates import turn_end
from loopwarden.gates.changes import baseline
from loopwarden.gates.decision import gate_failed
from loopwarden.hosts import encoded_reply
from loopwarden.hosts.hook_event import HookEvent, Reply
from loopwarden.live import gate_notes
from loopwarden.live.journal.entries import Entry, Mentioned
from loopwarden.places import places
from loopwarden.redact import excerpt


class Errand(Struct):
    host: str
    moment: HookEvent
    reply: Reply
    baselines: list[str] = []
    turn: turn_end.Turn | None = None
    mentioned: set[str] = set()


def carry_out(errand: Errand, environment: Mapping[str, str], store: Callable[[list[Entry]], object]) -> bytes:
    """A turn is held only once its attempt has been counted."""
    reply = errand.reply
    try:
        entries: list[Entry] = [baseline(root, environment) for root in errand.baselines]
        judgement = turn_end.judge(errand.turn, environment) if errand.turn else turn_end.Judgement()
        mentions = [text for text in judgement.mentions if text not in errand.mentioned]
        store([*entries, *judgement.entries, *map(Mentioned, mentions)])
        reply.warnings += [*judgement.warnings, *mentions]
        reply.hold = "\n\n".join(judgement.holds)
    except (Exception, KeyboardInterrupt) as error:  # noqa: BLE001
        _report_failure(errand, excerpt(str(error) or "it was interrupted or ran out of time"), environment)
    return encoded_reply(errand.host, errand.moment, reply)


def _report_failure(errand: Errand, cause: str, environment: Mapping[str, str]) -> None:
    """A baseline that is missing shows at the end of the turn, so only that end needs a note."""
    state_folder = places(environment).state
    problems.record(state_folder, f"a gate failed: {cause}")
    if errand.turn:
        errand.reply.warnings.append(gate_failed(cause))
        root = next(iter(errand.turn.ledger.open_work))
        missed = gate_notes.MissedHook(
            errand.host, errand.moment.run, root, time.time(), cause, may_be_call=False, may_be_turn_end=True
        )
        gate_notes.leave(state_folder, missed)
