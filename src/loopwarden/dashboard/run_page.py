"""What the Run view is given."""

from collections.abc import Callable

from msgspec import Struct

from loopwarden.dashboard.history import RunRow, bill_of, row_of
from loopwarden.dashboard.joined_calls import JoinedCalls, TranscriptStep
from loopwarden.dashboard.pairs import TRANSCRIPT_ONLY, Pair, shown
from loopwarden.engine.cases import Case
from loopwarden.engine.hints import Hint
from loopwarden.engine.reasons import REASONS
from loopwarden.engine.signals import Signal
from loopwarden.scan.results import Spent, Step
from loopwarden.scan.subagents import Subagent, subagents_in
from loopwarden.views.case_facts import evidence_rows
from loopwarden.views.reason_text import why
from loopwarden.views.snapshot import Delivery, LiveRun


class Card(Struct):
    """A case in the words of the terminal's card. Its calls are given as the page refers to them."""

    ref: str
    id: int
    kind: str
    status: str
    summary: str
    agent: str
    rows: list[tuple[str, str]]
    calls: list[str]
    all_calls: list[str]
    noticed_at: str
    later_calls: int
    spent: Spent
    why: str
    reasons: list[tuple[str, str]]  # each with its meaning
    next_check: str
    told: list[Delivery] | None = None  # None if the journal does not have the case


class RunPage(Struct):
    row: RunRow
    id: str
    path: str
    cases: list[Case]
    signals: list[Signal]
    hints: list[Hint]
    outcomes: str
    steps: list[Step]
    live: LiveRun | None
    cards: list[Card]
    transcript_only_steps: list[TranscriptStep]
    subagents: list[Subagent]
    spent: Spent | None
    damage: list[str]


def page_of(pair: Pair, calls: JoinedCalls) -> RunPage:
    run, live, recorded = pair.run, pair.live, pair.recorded
    return RunPage(
        row=row_of(pair),
        id=shown(run.id),
        path=shown(pair.transcript),
        cases=list(run.cases),
        signals=run.signals,
        hints=run.hints,
        outcomes=run.outcomes,
        steps=calls.steps,
        live=live,
        cards=_cards(pair, calls),
        transcript_only_steps=calls.transcript_only,
        subagents=_subagents(pair, calls),
        spent=run.spent or (recorded.spent if recorded else None),
        damage=recorded.damage if recorded else [],
    )


def _cards(pair: Pair, calls: JoinedCalls) -> list[Card]:
    refs = calls.refs_by_transcript_number()

    def in_transcript(number: int) -> str:
        return refs.get(number, f"{TRANSCRIPT_ONLY}{number}")

    cards = [
        _card(case, f"{TRANSCRIPT_ONLY}{case.id}", case.bill, in_transcript) for case in pair.transcript_only_cases
    ]
    for case in pair.run.cases:
        as_in_status = case.spent if pair.live else None
        cards.append(card := _card(case, str(case.id), as_in_status or bill_of(case, pair.twins.get(case.id)), str))
        if pair.live:
            card.told = [told for told in pair.live.told if told.case == case.id]
    return cards


def _card(case: Case, ref: str, spent: Spent, ref_of_call: Callable[[int], str]) -> Card:
    return Card(
        ref=ref,
        id=case.id,
        kind=case.kind,
        status=case.status,
        summary=case.summary,
        agent=case.agent,
        rows=[(label, text) for label, text in evidence_rows(case) if text],
        calls=list(map(ref_of_call, case.calls)),
        all_calls=list(map(ref_of_call, case.all_calls)),
        noticed_at=ref_of_call(case.opened_at),
        later_calls=sum(number > case.opened_at for number in case.all_calls),
        spent=spent,
        why=why(case),
        reasons=[(name, REASONS[name].meaning) for name in case.reasons if name in REASONS],
        next_check=case.next_check,
    )


def _subagents(pair: Pair, calls: JoinedCalls) -> list[Subagent]:
    if pair.live:
        return subagents_in(sorted((step.number, step.agent) for step in calls.steps), pair.live.agent_types)
    return pair.recorded.subagents if pair.recorded else []
