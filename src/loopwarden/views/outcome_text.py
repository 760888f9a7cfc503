"""How a run ended, in words: for a log, and in Markdown for a job's summary."""

import re

from loopwarden.engine.messages import headline
from loopwarden.redact import printable
from loopwarden.views.budget_text import budget_lines
from loopwarden.views.case_facts import evidence_rows, spent_row
from loopwarden.views.gate_text import gate_lines
from loopwarden.views.outcome import Name, Outcome
from loopwarden.views.quantities import counted, duration
from loopwarden.views.snapshot import LiveRun

_TITLES: dict[Name, str] = {
    "fine": "Fine",
    "stopped-loop": "Stopped in a loop",
    "stopped-budget": "Stopped at its budget",
    "red": "Ended red",
    "green-by-other-means": "Green by other means",
    "unverified": "Ended unverified",
    "unapproved": "The check is not approved",
    "unwatched": "Nothing was watched",
}
_CASE_ROWS = ("At", "Cause", "Tried")


def plain_text(outcome: Outcome, now: float) -> str:
    first = f"{_mark(outcome)} {_TITLES[outcome.outcome]}. {printable(outcome.reason)}"
    return "\n".join([first, *(f"  {line}" for line in _details(outcome.run, now))])


def markdown(outcome: Outcome, now: float) -> str:
    """All that can quote a run stands in a block of code, where no link, tag or mention takes effect."""
    body = "\n".join([printable(outcome.reason), *_details(outcome.run, now)])
    fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", body))])
    title = f"{_mark(outcome)} loopwarden: {_TITLES[outcome.outcome]} (exit status {outcome.exit_status})"
    return f"### {title}\n\n{fence}text\n{body}\n{fence}"


def _mark(outcome: Outcome) -> str:
    return "✗" if outcome.exit_status else "✓"


def _details(run: LiveRun | None, now: float) -> list[str]:
    if run is None:
        return []
    lines = []
    for case in run.open_cases:
        lines.append(f"Loop: {headline(case)}")
        rows = [*(row for row in evidence_rows(case) if row[0] in _CASE_ROWS), spent_row(case)]
        lines += [f"  {name}: {text}" for name, text in rows if text]
    age = f"{'ended' if run.ended else 'last active'} {duration(max(now - run.updated, 1))} ago"
    host = "" if run.format == "run" else run.format
    calls = counted(run.calls, "call") if run.calls and not run.spent else ""
    facts = filter(None, (host, run.id, calls, age))
    lines += [*gate_lines(run.gates), *budget_lines(run), f"Run: {' · '.join(facts)}"]
    return list(map(printable, lines))
