"""What has happened in a run between two of its snapshots."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from loopwarden.engine.cases import Case
from loopwarden.engine.messages import headline
from loopwarden.engine.signals import Signal
from loopwarden.redact import excerpt
from loopwarden.views.gate_text import check_summary
from loopwarden.views.snapshot import CheckView, Delivery, LiveRun

Kind = Literal["case.opened", "case.reopened", "case.closed", "signal", "verdict", "check", "edit.refused"]
Fact = str | bool | int

_LENGTH = 600


class News(Struct, frozen=True):
    kind: Kind
    time: float
    text: str
    facts: dict[str, Fact]
    urgent: bool = False  # worth a message to a person
    once: str = ""  # its name, if it can come up again and must then not be told


def news_between(before: LiveRun | None, after: LiveRun, now: float) -> list[News]:
    found = list(_of_cases(before.cases if before else [], after.cases, now))
    signalled = {(signal.kind, signal.evidence.tool) for signal in before.signals} if before else set()
    found += [_signal(each, now) for each in after.signals if (each.kind, each.evidence.tool) not in signalled]
    found += [_verdict(told, after) for told in after.told if not before or told not in before.told]
    found += [_check(check) for check in after.gates.decisions if not before or check not in before.gates.decisions]
    found += [
        News("edit.refused", edit.time, f"Refused an edit outside the scope: {edit.path}", {"edit.path": edit.path})
        for edit in after.gates.refused_edits
        if not before or edit not in before.gates.refused_edits
    ]
    return [_finished(news, after) for news in found]


def _finished(news: News, run: LiveRun) -> News:
    """Folders are stored as they came, so everything is masked here, whether or not it was before."""
    facts = {"run.id": run.id, "run.host": run.format, "run.project": run.project or "", "run.mode": run.mode}
    masked = {
        name: excerpt(fact, _LENGTH) if isinstance(fact, str) else fact
        for name, fact in (facts | news.facts).items()
        if fact != ""
    }
    return News(news.kind, news.time, excerpt(news.text, _LENGTH), masked, news.urgent, news.once)


def _of_cases(before: list[Case], after: list[Case], now: float) -> Iterator[News]:
    earlier = {(case.id, case.opened_at): case for case in before}
    for case in after:
        known = earlier.pop((case.id, case.opened_at), None)
        was_open = known is None or known.status == "open"
        if known is None:
            facts = _case_facts(case) | {"case.status": "open"}
            yield News("case.opened", now, headline(case), facts, urgent=True, once=f"case {case.id} {case.opened_at}")
        if was_open != (case.status == "open"):
            yield News("case.closed" if was_open else "case.reopened", now, headline(case), _case_facts(case))
    for case in earlier.values():
        if case.status == "open":  # and gone, which a reset does
            yield News("case.closed", now, headline(case), _case_facts(case) | {"case.status": "dismissed"})


def _case_facts(case: Case) -> dict[str, Fact]:
    return {
        "case.id": case.id,
        "case.kind": case.kind,
        "case.status": case.status,
        "case.agent": case.agent,
        "case.summary": case.summary,
        "case.command": case.evidence.command,
        "case.result": case.evidence.excerpt,
        "case.rounds": case.evidence.rounds,
        "case.next_check": case.next_check,
    }


def _signal(signal: Signal, now: float) -> News:
    tool, failures = signal.evidence.tool, signal.evidence.failures
    facts: dict[str, Fact] = {"signal.kind": signal.kind, "signal.tool": tool, "signal.failures": failures}
    return News("signal", now, f"{tool} failed {failures} times lately", facts, once=f"{signal.kind} {tool}")


def _verdict(told: Delivery, run: LiveRun) -> News:
    facts = next((_case_facts(case) for case in run.cases if case.id == told.case), {})
    facts |= {"case.id": told.case, "verdict.action": told.action, "verdict.call": told.at}
    return News("verdict", told.time, told.message, facts, urgent=told.action == "stop")


def _check(check: CheckView) -> News:
    facts: dict[str, Fact] = {
        "check.repository": check.root,
        "check.command": check.command,
        "check.state": check.state,
        "check.held": check.held,
        "check.attempts": check.attempts,
        "check.failure": "; ".join(check.failure),
        "check.note": check.note,
    }
    released = check.state in ("red", "timed-out") and not check.held
    return News("check", check.time, f"Check: {check_summary(check)}", facts, urgent=released)
