"""Counts worth showing that prove no loop, and interrupt nobody."""

from collections import Counter, deque
from typing import Literal

from msgspec import Struct

from loopwarden.engine.observations import Observation, SeenCall
from loopwarden.engine.rules import Rules

WINDOW = 200  # events
SIGNAL_ADVICE = "Read the errors, fix the shared cause, and verify the next result."


class FailureCount(Struct, frozen=True):
    tool: str
    failures: int
    threshold: int
    threshold_source: Literal["static"] = "static"


class Signal(Struct, frozen=True):
    kind: Literal["repeated_tool_failure"]
    severity: Literal["warning"]
    evidence: FailureCount


class ToolFailures:
    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._recent: deque[str | None] = deque(maxlen=WINDOW)

    def see(self, seen: Observation) -> None:
        self._recent.append(_failed_tool(seen))

    def signals(self) -> list[Signal]:
        return [
            Signal("repeated_tool_failure", "warning", FailureCount(tool, failures, self._rules.threshold))
            for tool, failures in Counter(filter(None, self._recent)).most_common()
            if failures >= self._rules.threshold
        ]


def _failed_tool(seen: Observation) -> str | None:
    if not isinstance(seen, SeenCall) or "allowed" in seen.traits:
        return None
    return seen.tool if seen.outcome == "failed" else None
