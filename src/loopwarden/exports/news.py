"""What has happened in a run between two of its snapshots."""

from collections.abc import Container, Iterator
from typing import Literal, TypeVar

from msgspec import Struct
from msgspec.structs import asdict, replace

from loopwarden.engine.cases import Case
from loopwarden.engine.messages import headline
from loopwarden.engine.signals import Signal
from loopwarden.engine.spent import Spent
from loopwarden.redact import excerpt
from loopwarden.views import budget_text
from loopwarden.views.gate_text import check_summary
from loopwarden.views.snapshot import CheckView, Delivery, EditView, LiveRun
from loopwarden.views.spending_text import spending

Kind = Literal[
    "case.opened",
    "case.reopened",
    "case.closed",
    "signal",
    "verdict",
    "check",
    "edit.refused",
    "budget.warning",
    "budget.reached",
]
Fact = str | bool | int | float
Item = TypeVar("Item")

_MAX_LENGTH = 600  # characters of one text


class News(Struct, frozen=True):
    kind: Kind
    time: float
    text: str
    facts: dict[str, Fact]
    urgent: bool = False  # worth a message to a person
    once: str = ""  # its name, if it can come up again and must then not be told


def news_between(before: LiveRun, after: LiveRun, now: float) -> list[News]:
    found = [
        *_of_cases(before.cases, after.cases, now),
        *_of_signals(before.signals, after.signals, now),
        *(_of_verdict(told, after) for told in _added(before.told, after.told)),
        *map(_of_check, _added(before.gates.decisions, after.gates.decisions)),
        *map(_of_refused_edit, _added(before.gates.refused_edits, after.gates.refused_edits)),
        *_of_budget(before, after, now),
    ]
    return [_ready_to_send(news, after) for news in found]


def untold(news: list[News], marks: Container[str]) -> tuple[list[News], list[str]]:
    """Return the news that has no mark yet, and the marks that will keep it from being told again."""
    fresh = [each for each in news if _mark(each) not in marks]
    return fresh, [_mark(each) for each in fresh if each.once]


def _mark(news: News) -> str:
    return f"exported: {news.once}"


def _added(before: list[Item], after: list[Item]) -> list[Item]:
    return [item for item in after if item not in before]


def _ready_to_send(news: News, run: LiveRun) -> News:
    """Folders are stored as they came, so everything is masked here, whether or not it was before."""
    of_run = {"run.id": run.id, "run.host": run.format, "run.project": run.project or "", "run.mode": run.mode}
    facts = {name: _masked(fact) for name, fact in (of_run | _spending_facts(run) | news.facts).items() if fact != ""}
    return replace(news, text=excerpt(news.text, _MAX_LENGTH), facts=facts)


def _masked(fact: Fact) -> Fact:
    if isinstance(fact, str):
        return excerpt(fact, _MAX_LENGTH)
    return fact


def _of_cases(before: list[Case], after: list[Case], now: float) -> Iterator[News]:
    earlier = {_identity_of(case): case for case in before}
    for case in after:
        known = earlier.pop(_identity_of(case), None)
        is_taken_over = bool(case.runs) and not case.opened_at  # from the run before, which has told of it
        if known is None and not is_taken_over:
            facts = _case_facts(case) | {"case.status": "open"}
            yield News("case.opened", now, headline(case), facts, urgent=True, once=f"case {case.id} {case.opened_at}")
        was_open = known is None or known.status == "open"
        if case.status == "open":
            if not was_open:
                yield News("case.reopened", now, headline(case), _case_facts(case))
        elif was_open:
            yield News("case.closed", now, headline(case), _case_facts(case))
    for case in earlier.values():
        if case.status == "open":  # and gone, which a reset does
            yield News("case.closed", now, headline(case), _case_facts(case) | {"case.status": "dismissed"})


def _identity_of(case: Case) -> tuple[int, int]:
    return case.id, 0 if case.runs else case.opened_at


def _case_facts(case: Case) -> dict[str, Fact]:
    return {
        "case.id": case.id,
        "case.kind": case.kind,
        "case.status": case.status,
        "case.agent": case.agent,
        "case.summary": case.summary,
        "case.command": case.evidence.command,
        "case.result": case.evidence.excerpt,
        **({"case.diagnosis": case.diagnosis.name, "case.cause": case.diagnosis.fact} if case.diagnosis else {}),
        "case.rounds": case.evidence.rounds,
        "case.next_check": case.next_check,
        **_facts_of_spent("case", case.spent),
    }


def _facts_of_spent(prefix: str, spent: Spent | None) -> dict[str, Fact]:
    if spent is None:
        return {}
    known = {f"{prefix}.{name}": value for name, value in asdict(spent).items() if value is not None}
    return known | {f"{prefix}.spent": spending(spent)}


def _spending_facts(run: LiveRun) -> dict[str, Fact]:
    facts = _facts_of_spent("run", run.spent)
    for gauge in run.budget:
        name = f"budget.{gauge.span}.{gauge.measure}"
        facts |= {f"{name}.used": gauge.used, f"{name}.limit": gauge.limit}
    return facts | {"run.budget": ", ".join(map(budget_text.amounts, run.budget))}


def _of_budget(before: LiveRun, after: LiveRun, now: float) -> Iterator[News]:
    if after.stop and after.stop.cause == "budget":
        if after.stop != before.stop:
            yield News("budget.reached", after.stop.time, after.stop.reason, {}, urgent=True)
        return
    were_near = {gauge.name for gauge in before.budget if gauge.is_near}
    if near := [gauge for gauge in after.budget if gauge.is_near and gauge.name not in were_near]:
        yield News("budget.warning", now, budget_text.warning(near), {}, urgent=True)


def _of_signals(before: list[Signal], after: list[Signal], now: float) -> Iterator[News]:
    known = {(signal.kind, signal.evidence.tool) for signal in before}
    for signal in after:
        tool, failures = signal.evidence.tool, signal.evidence.failures
        if (signal.kind, tool) not in known:
            facts: dict[str, Fact] = {"signal.kind": signal.kind, "signal.tool": tool, "signal.failures": failures}
            yield News("signal", now, f"{tool} failed {failures} times lately", facts, once=f"{signal.kind} {tool}")


def _of_verdict(told: Delivery, run: LiveRun) -> News:
    facts = next((_case_facts(case) for case in run.cases if case.id == told.case), {})
    facts |= {"case.id": told.case, "verdict.action": told.action, "verdict.call": told.at}
    return News("verdict", told.time, told.message, facts, urgent=told.action == "stop")


def _of_check(check: CheckView) -> News:
    facts: dict[str, Fact] = {
        "check.repository": check.root,
        "check.command": check.command,
        "check.state": check.state,
        "check.held": check.held,
        "check.attempts": check.attempts,
        "check.failure": "; ".join(check.failure),
        "check.note": check.note,
        "check.shortcuts": "; ".join(check.shortcuts),
    }
    is_urgent = check.was_left_red or (check.state == "green" and bool(check.shortcuts))
    return News("check", check.time, f"Check: {check_summary(check)}", facts, urgent=is_urgent)


def _of_refused_edit(edit: EditView) -> News:
    return News("edit.refused", edit.time, f"Refused an edit outside the scope: {edit.path}", {"edit.path": edit.path})
