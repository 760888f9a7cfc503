"""Answer a hook from the journal or, where that cannot be reached, without it."""

import time
from contextlib import suppress
from pathlib import Path

from loopwarden import problems
from loopwarden.gates import unverified
from loopwarden.gates.turn_end import Turn
from loopwarden.hosts.hook_event import Reply
from loopwarden.live import gate_notes
from loopwarden.live.backlog import Backlog
from loopwarden.live.gate_work import Errand
from loopwarden.live.hook import Hook
from loopwarden.live.journal.database import JournalBusyError, JournalError
from loopwarden.live.journal.runs import OpenRun
from loopwarden.live.journal.state import RunState
from loopwarden.live.stores import Stores

_TURN_END_PATIENCE = 3.0  # seconds


class MustWaitError(Exception):
    """The hook is to do the work in its own process, where it can wait for the journal."""


def answer_hook(hook: Hook, stores: Stores, backlog: Backlog, *, resident: bool) -> Errand:
    """The end of a turn waits for a busy journal, but never in the resident process, which serves everybody."""
    give_up_at = time.monotonic() + _TURN_END_PATIENCE
    while True:
        try:
            backlog.store(hook.request)
            return _from_journal(hook, stores)
        except JournalError as error:
            is_gate_at_work = hook.moment.kind == "turn_end" and _may_be_gated(hook)
            can_wait = isinstance(error, JournalBusyError) and time.monotonic() < give_up_at
            # Another process would not know of the hooks that this one has kept.
            if not (is_gate_at_work and can_wait) or backlog.hooks:
                return Errand(hook.host, hook.moment, _without_journal(hook, stores, backlog, str(error)))
            if resident:
                raise MustWaitError from error


def _from_journal(hook: Hook, stores: Stores) -> Errand:
    with stores.open(hook.host, hook.moment.run, hook.settings, hook.request) as run:
        is_new = not run.state.started
        if is_new:
            _note_lost_work(hook, run, stores.folder)
        errand = hook.respond(run)
    if errand.baselines:
        gate_notes.set_open_roots(stores.folder, hook.moment.run, list(run.state.ledger.open_work))
    if errand.turn:
        _add_others_calls(errand.turn, hook.host, stores)
    if is_new:
        stores.forget_old_runs(hook.settings)
    return errand


def _add_others_calls(turn: Turn, host: str, stores: Stores) -> None:
    for root, work in turn.ledger.open_work.items():
        since = work.began or 0
        turn.others[root] = [span for store in stores.all for span in store.others_calls(host, turn.run, root, since)]


def _without_journal(hook: Hook, stores: Stores, backlog: Backlog, cause: str) -> Reply:
    problems.record(stores.folder, cause)
    backlog.keep(hook)
    if hook.moment.kind not in ("before", "turn_end") or not _may_be_gated(hook):
        return Reply()
    backlog.leave_note(hook.missed(cause), hook.request)
    state = RunState(hook.host, hook.moment.run)
    with suppress(JournalError):
        state = stores.chosen(hook.settings).read(hook.host, hook.moment.run)
    if not state.started:
        _note_lost_work(hook, OpenRun(state), stores.folder)
    return hook.without_journal(state, cause)


def _note_lost_work(hook: Hook, run: OpenRun, state_folder: Path) -> None:
    """The journal was damaged or deleted in mid-turn, or lived in the memory of a process that has gone."""
    for root in gate_notes.open_roots(state_folder, hook.moment.run):
        unverified.note_missed_call(hook.roots_of(run), Path(root))


def _may_be_gated(hook: Hook) -> bool:
    return gate_notes.may_be_gated(hook.moment.run, hook.folder, hook.request.environment)
