"""Notice an outer loop live: link a run to the one before it, brief it, and note how it ends."""

from msgspec.structs import replace

from loopwarden.engine import restarts
from loopwarden.engine.endings import LastFailure, RunEnding
from loopwarden.engine.messages import headline
from loopwarden.hosts.hook_event import Reply
from loopwarden.live.hook import Hook
from loopwarden.live.journal.entries import Followed, Restarted, Rested
from loopwarden.live.journal.runs import OpenRun
from loopwarden.live.journal.state import RunState

_RUNS_READ_AGAIN = 3


def link_to_earlier_run(run: OpenRun, now: float) -> None:
    """For a run that has just had its first prompt."""
    state = run.state
    ending = _ending_of(state)
    if not (ending and run.neighbours and state.project):
        return
    with run.neighbours.latest_in(state.project, since=now - restarts.LONGEST_PAUSE) as before:
        if before is None or before.state.round.row is None or before.state.round.is_over_for_good:
            return
        row, pause = before.state.round.row, max(now - before.state.updated, 0)
        if restarts.is_restart_of(row.latest, ending, pause):
            before.add(Followed())
            briefing = restarts.briefing(row) if _is_worth_a_briefing(row, state) else ""
            run.add(Restarted(row, pause, briefing, now, _transcripts_up_to(before.state, row)))


def brief(hook: Hook, state: RunState, reply: Reply) -> None:
    """A hook that is tried again has the time of its first try."""
    start = state.round.start
    if start and start.briefing and start.time == hook.time:
        from loopwarden.live.earlier_edits import edits_in  # which loads every reader, and few runs are briefed

        hook.request.ask_for_time()
        reply.tell_agent(start.briefing, edits_in(start.transcripts))


def note_rest(run: OpenRun, now: float) -> list[str]:
    """For a run whose turn is over. Returns what the person is to be told."""
    state = run.state
    ending = _ending_of(state)
    if ending is None or state.round.row is not None:
        return []
    had_case = bool(state.round.cases(state.session.rules, state.project))
    run.add(Rested(ending, now))
    return [] if had_case else list(map(headline, state.round.cases(state.session.rules, state.project)))


def _transcripts_up_to(state: RunState, row: restarts.Restarts) -> tuple[str, ...]:
    earlier = state.round.start.transcripts if state.round.start and row.rounds > 1 else ()
    return tuple(filter(None, (*earlier, state.transcript)))[-_RUNS_READ_AGAIN:]


def _is_worth_a_briefing(row: restarts.Restarts, state: RunState) -> bool:
    """One run short of a case, the briefing is a hint. Runs that merely found nothing to do get none."""
    session = state.session
    may_hint = session.rules.hints and row.latest.failure is not None
    return session.mode != "watch" and row.is_loop(session.rules, margin=-1 if may_hint else 0)


def _ending_of(state: RunState) -> RunEnding | None:
    session = state.session
    ending = state.round.tracker.of_run(state.id, state.spent_in_all(), session.rules, is_attended=session.is_attended)
    if ending is None:
        return None
    for check in state.ledger.checks.values():
        if check.is_red and check.fingerprint:  # which says more than what the agent happened to run last
            failure = LastFailure(check.fingerprint, check.command, next(iter(check.failure), ""))
            return replace(ending, failure=failure)
        if check.state == "green":
            return replace(ending, failure=None)
    return ending
