"""A run's gates in plain words."""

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
        lines.append(f"Stage: {gates.stage.name}" + " (foreign: stamped by another run)" * gates.stage.foreign)
    for check in gates.checks:
        lines += [f"Check: {check_summary(check)}", *(f"  {line}" for line in (*check.failure[:3], check.note) if line)]
    lines += [f"Refused edit: {edit.path}" for edit in gates.refused_edits[-_LISTED:]]
    return lines + [f"Changed outside the scope: {path}" for path in gates.outside_scope[-_LISTED:]]


def check_summary(check: CheckView) -> str:
    parts = [_STATES.get(check.state, check.state)]
    if check.state in ("red", "timed-out"):
        parts += [f"attempt {check.attempts} of {check.max_attempts}"] * bool(check.attempts)
        parts += ["the same failure again"] * check.repeated + ["released"] * (not check.held)
    return f"{', '.join(parts)} ({check.command})" if check.command else ", ".join(parts)
