"""Read a run's new replies from its host's transcript, price them, and put them on its tab."""

import time
from collections.abc import Iterable

from loopwarden.budget.entries import Charge, Metered
from loopwarden.decoding.usage import Reading, Usage
from loopwarden.digests import digest
from loopwarden.hosts import host_named
from loopwarden.live.hook import Hook
from loopwarden.live.journal.runs import OpenRun
from loopwarden.live.journal.state import RunState
from loopwarden.pricing import has_price_list, price_of
from loopwarden.redact import masked_id

# Seconds that one hook may spend on a transcript. The next goes on from there.
_TIME_FOR_A_LIMIT = 3.0
_TIME_FOR_A_CASE = 0.3
_WORTH_A_BOOKMARK = 2**18  # bytes without a reply; fewer are read again
_REPLIES_FROM_THE_LIMIT = 3


def meter(hook: Hook, run: OpenRun) -> None:
    """Usage is read under a limit, and once there is a case to bill, if the resident process can take the time."""
    state, tab = run.state, run.state.tab
    has_case_to_bill = bool(state.session.casebook.opened) and hook.request.hold_on is not None
    if not (tab.is_limited or has_case_to_bill):
        return
    host = host_named(hook.host)
    if host.transcripts.meter is None:
        return
    if not has_price_list():
        hook.request.ask_for_time()
    if hook.event.kind == "before" and _may_be_last_reply(state):
        time.sleep(host.transcript_lag)
    reading = Reading(
        run=state.id,
        transcript=hook.event.transcript or state.transcript,
        bookmarks=tab.bookmarks,
        environment=hook.request.environment,
        seconds=_TIME_FOR_A_LIMIT if tab.is_limited else _TIME_FOR_A_CASE,
        before_long_read=hook.request.ask_for_time,
    )
    charges = _new_charges(host.transcripts.meter(reading), state, hook.time)
    moved = {path: mark for path, mark in reading.bookmarks.items() if mark != tab.bookmarks.get(path)}
    has_gone_far = any(
        path not in tab.bookmarks or mark.position - tab.bookmarks[path].position > _WORTH_A_BOOKMARK
        for path, mark in moved.items()
    )
    if charges or has_gone_far:
        run.add(Metered(charges, moved))


def _may_be_last_reply(state: RunState) -> bool:
    """Only then is it worth waiting for a host that writes a reply later than it starts the reply's calls."""
    gauges = [gauge for gauge in state.tab.gauges() if gauge.needs_usage]
    latest = state.tab.charges.latest
    if state.tab.exhausted or not gauges:
        return False
    if latest is None:
        return state.calls.count == 0
    size = {"dollars": latest.dollars, "tokens": latest.tokens}
    return any(gauge.limit - gauge.used <= _REPLIES_FROM_THE_LIMIT * size[gauge.measure] for gauge in gauges)


def _new_charges(usages: Iterable[Usage], state: RunState, now: float) -> list[Charge]:
    """Of several reports of one reply, the largest counts."""
    charges: dict[str, Charge] = {}
    for identity, spend in usages:
        key = digest(repr(identity))
        known = charges.get(key) or state.tab.charges.by_key.get(key)
        if spend.is_inherited or spend.tokens <= (known.tokens if known else 0):
            continue
        agent = masked_id(spend.agent)
        when = known.time if known else spend.time or now
        call = 0 if when < state.started else state.timeline.call_of(agent, when, state.calls.next_number)
        charges[key] = Charge(key, when, agent, call, spend.tokens, *price_of(spend, now))
    return list(charges.values())
