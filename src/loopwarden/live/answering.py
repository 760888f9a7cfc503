"""Answer a hook from the journal or, where that cannot be reached, without it."""

import time
from contextlib import suppress
from pathlib import Path

from loopwarden import problems
from loopwarden.gates import unverified
from loopwarden.gates.turn import Turn
from loopwarden.hosts.hook_event import Reply
from loopwarden.live import gate_notes
from loopwarden.live.backlog import Backlog
from loopwarden.live.gate_work import GateWork
from loopwarden.live.hook import Hook
from loopwarden.live.journal.database import JournalBusyError, JournalError
from loopwarden.live.journal.runs import OpenRun
from loopwarden.live.journal.state import RunState
from loopwarden.live.responder import Responder, roots_of
from loopwarden.live.stores import Stores

_TURN_END_PATIENCE = 3.0  # seconds


class MustWaitError(Exception):
    """The hook is to do the work in its own process, where it can wait for the journal."""


def answer_hook(hook: Hook, stores: Stores, backlog: Backlog, *, resident: bool) -> GateWork:
    """The end of a turn waits for a busy journal, but never in the resident process, which serves everybody."""
    give_up_at = time.monotonic() + _TURN_END_PATIENCE
    while True:
        try:
            backlog.store_all(hook.request, hook.settings_reader)
            return _from_journal(hook, stores)
        except JournalError as error:
            can_wait = isinstance(error, JournalBusyError) and time.monotonic() < give_up_at
            if not (can_wait and _is_worth_a_wait(hook, backlog)):
                return GateWork(hook.host, hook.event, _without_journal(hook, stores, backlog, str(error)))
            if resident:
                raise MustWaitError from error


def _is_worth_a_wait(hook: Hook, backlog: Backlog) -> bool:
    if backlog.has_hooks:  # the process that waits would not know of them
        return False
    return hook.event.kind == "turn_end" and hook.may_be_gated()


def _from_journal(hook: Hook, stores: Stores) -> GateWork:
    with stores.open(hook.host, hook.event.run, hook.settings, hook.request) as run:
        is_new = not run.state.started
        if is_new:
            _note_lost_work(hook, run, stores.folder)
        work = Responder(hook, run, hook.settings_reader).respond()
    if work.baselines:
        gate_notes.set_open_roots(stores.folder, hook.event.run, list(run.state.ledger.open_work))
    if work.turn:
        _add_others_calls(work.turn, hook.host, stores)
    if is_new:
        stores.forget_old_runs(hook.settings)
    return work


def _add_others_calls(turn: Turn, host: str, stores: Stores) -> None:
    for repository in turn.repositories:
        for store in stores.all:
            repository.others += store.others_calls(host, turn.run, repository.root, since=repository.work.began)


def _without_journal(hook: Hook, stores: Stores, backlog: Backlog, cause: str) -> Reply:
    problems.record(stores.folder, cause)
    backlog.keep(hook)
    concerns_gates = hook.event.kind in ("before", "turn_end") and hook.may_be_gated()
    if not concerns_gates:
        return Reply()
    backlog.leave_note(hook.as_missed(cause), hook.request)
    state = RunState(hook.host, hook.event.run)
    with suppress(JournalError):
        state = stores.chosen(hook.settings).read(hook.host, hook.event.run)
    run = OpenRun(state)
    if not state.started:
        _note_lost_work(hook, run, stores.folder)
    return Responder(hook, run, hook.settings_reader).respond_without_journal(cause)


def _note_lost_work(hook: Hook, run: OpenRun, state_folder: Path) -> None:
    """The journal was damaged or deleted in mid-turn, or lived in the memory of a process that has gone."""
    roots = roots_of(run, hook.folder, hook.settings_reader, hook.time)
    for root in gate_notes.open_roots(state_folder, hook.event.run):
        unverified.note_missed_call(roots, Path(root))
