"""A fork without the past that is counted in another run."""

from typing import NamedTuple

from msgspec.structs import replace

from loopwarden.engine.billing import Bill
from loopwarden.engine.spent import SECOND_DECIMALS
from loopwarden.scan.results import Run, RunFailure
from loopwarden.scan.spending import spent_in_all
from loopwarden.scan.trace import Accounts, Trace


class Past(NamedTuple):
    calls: set[int]  # by number
    replies: set[int]  # by position
    cases: list[bool]  # for each of the run's cases, whether the other run has it too


def without_past(run: Run, trace: Trace, past: Past) -> Run:
    """Its calls and cases stay listed. A loop that goes on in the fork is billed here for its further rounds."""
    accounts = trace.accounts
    past = past._replace(replies=past.replies | _replies_among(past.calls, accounts))
    cases = [
        replace(case, spent=bill.without(past.calls, past.replies).spent(accounts.replies), inherited=is_inherited)
        for case, bill, is_inherited in zip(run.cases, accounts.cases, past.cases, strict=True)
    ]
    failures = (_own_part(*each, accounts, past) for each in zip(run.failures, accounts.failures, strict=True))
    seconds = run.spent.seconds if run.spent else None
    if seconds is not None:
        seconds = round(max(seconds - sum(accounts.seconds[number - 1] for number in past.calls), 0), SECOND_DECIMALS)
    own_replies = [reply for position, reply in enumerate(accounts.replies) if position not in past.replies]
    return replace(
        run,
        cases=cases,
        failures=[failure for failure in failures if failure],
        spent=spent_in_all(run.calls - len(past.calls), seconds, own_replies),
    )


def _replies_among(calls: set[int], accounts: Accounts) -> set[int]:
    """Another format may mark its replies otherwise, but those that made an inherited call are inherited too."""
    return {position for position, reply in enumerate(accounts.replies) if reply.call in calls}


def _own_part(failure: RunFailure, bill: Bill, accounts: Accounts, past: Past) -> RunFailure | None:
    own = bill.without(past.calls, past.replies)
    if not own.seconds:
        return None
    inherited_times = len(bill.seconds) - len(own.seconds)
    return replace(failure, times=failure.times - inherited_times, spent=own.spent(accounts.replies))
