"""A run's gates in plain words."""

from collections.abc import Iterator

from loopwarden.views.snapshot import CheckView, Gates

_LISTED = 10
_STATES = {
    "timed-out": "timed out",
    "untrusted": "not approved",
    "missing": "could not be run",
    "unchanged": "not needed, nothing changed",
}


def gate_lines(gates: Gates) -> list[str]:
    lines = []
    if gates.stage:
        remark = " (foreign: stamped by another run)" if gates.stage.foreign else ""
        lines.append(f"Stage: {gates.stage.name}{remark}")
    for check in gates.checks:
        lines += [f"Check: {check_summary(check)}", *(f"  {line}" for line in (*check.failure[:3], check.note) if line)]
        lines += [f"  The run {phrase}" for phrase in check.shortcuts]
    lines += [f"Refused edit: {edit.path}" for edit in gates.refused_edits[-_LISTED:]]
    return lines + [f"Changed outside the scope: {path}" for path in gates.outside_scope[-_LISTED:]]


def gate_words(gates: Gates) -> list[str]:
    """All that a search can find a run's gates by."""
    words = [gates.stage.name] if gates.stage else []
    words += [
        line for check in gates.decisions + gates.checks for line in (check.command, *check.failure, *check.shortcuts)
    ]
    words += [edit.path for edit in gates.refused_edits]
    return list(dict.fromkeys(words + gates.outside_scope))


def check_summary(check: CheckView) -> str:
    parts = [_STATES.get(check.state, check.state)]
    if check.is_red:
        parts += _remarks_on_failure(check)
    if check.shortcuts:
        parts.append("but tests or their configuration changed")
    summary = ", ".join(parts)
    return f"{summary} ({check.command})" if check.command else summary


def _remarks_on_failure(check: CheckView) -> Iterator[str]:
    if check.attempts:
        yield f"attempt {check.attempts} of {check.max_attempts}"
    if check.repeated:
        yield "the same failure again"
    if not check.held:
        yield "released"
