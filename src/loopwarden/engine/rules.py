"""The settings that detection depends on."""

from fnmatch import fnmatchcase
from typing import Literal

from msgspec import Struct

from loopwarden.engine.reasons import Reason

Kind = Literal[
    "retry", "edit-retry", "same-error", "failed-edit", "repeat", "cycle", "oscillation", "monologue", "complaint"
]
Mode = Literal["watch", "nudge", "block", "stop"]

THRESHOLDS = range(3, 11)


class Rules(Struct):
    threshold: int = 3
    allow: tuple[str, ...] = ()  # globs of commands or tool names that never open a case
    detectors: dict[Kind, int | bool] = {}  # a threshold of its own, or False for off
    switched_off: tuple[str, ...] = ()  # names of reasons, to measure what they do; no setting leads here
    hints: bool = True
    silenced: tuple[str, ...] = ()  # the keys of failures that open no case in this project
    silenced_by_project: dict[str, tuple[str, ...]] = {}  # for a reader of many projects' runs

    def threshold_for(self, kind: Kind) -> int:
        own = self.detectors.get(kind, True)
        return self.threshold if isinstance(own, bool) else own

    def detects(self, kind: Kind) -> bool:
        return self.detectors.get(kind) is not False

    def reached(self, kind: Kind, score: float) -> bool:
        """Is this score enough for a case?"""
        return self.detects(kind) and score >= self.threshold_for(kind)

    def heeds(self, reason: Reason) -> bool:
        return reason.name not in self.switched_off

    def allows(self, *names: str) -> bool:
        return any(fnmatchcase(name, pattern) for pattern in self.allow for name in names)
