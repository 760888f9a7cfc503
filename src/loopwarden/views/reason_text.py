"""Why a case was opened, in a line."""

from loopwarden.engine.cases import Case
from loopwarden.engine.reasons import REASONS

_AGAINST = {reason.name for reason in REASONS.values() if reason.counts_against}


def why(case: Case) -> str:
    """Empty for a case that the first release stored, which has no reasons."""
    if not case.reasons:
        return ""
    evidence = ", ".join(name for name in case.reasons if name not in _AGAINST)
    against = ", ".join(name for name in case.reasons if name in _AGAINST)
    line = f"{case.confidence} confidence: {evidence}"
    return f"{line}; despite {against}" if against else line
