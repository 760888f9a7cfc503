"""What can be set."""

import shlex
from typing import Annotated, Literal

import msgspec
from msgspec.structs import asdict, replace

from loopwarden.engine.rules import THRESHOLDS, Kind, Mode, Rules

_MAX_LIMIT = 10**15

Threshold = Annotated[int, msgspec.Meta(ge=THRESHOLDS[0], le=THRESHOLDS[-1])]
Amount = Annotated[float, msgspec.Meta(ge=0, le=_MAX_LIMIT)]
Count = Annotated[int, msgspec.Meta(ge=0, le=_MAX_LIMIT)]
OtelName = Annotated[str, msgspec.Meta(pattern=r"^OTEL_\w+\Z")]
OtelValue = Annotated[str, msgspec.Meta(pattern=r"^[^\x00]*\Z")]


class Check(msgspec.Struct, frozen=True):
    command: Annotated[str, msgspec.Meta(pattern=r"\S")] | Annotated[tuple[str, ...], msgspec.Meta(min_length=1)]
    timeout: Annotated[float, msgspec.Meta(gt=0, le=3000)] = 300
    attempts: Annotated[int, msgspec.Meta(ge=1, le=7)] = 3  # Claude Code overrides the ninth refusal in a row

    @property
    def line(self) -> str:
        return self.command if isinstance(self.command, str) else shlex.join(self.command)


class Scope(msgspec.Struct, frozen=True):
    paths: tuple[str, ...]


class Budget(msgspec.Struct, frozen=True, omit_defaults=True):
    dollars: Amount | None = None
    tokens: Count | None = None
    calls: Count | None = None
    minutes: Amount | None = None
    daily_dollars: Amount | None = None

    @property
    def limits(self) -> dict[str, float]:
        """Those that are set."""
        return {key: limit for key, limit in asdict(self).items() if limit is not None}

    def lowered_to(self, other: "Budget") -> "Budget":
        if not other.limits:
            return self
        own = self.limits
        return replace(self, **{key: min(limit, own.get(key, limit)) for key, limit in other.limits.items()})

    def without(self, other: "Budget") -> "Budget":
        return replace(self, **dict.fromkeys(other.limits))


class Settings(msgspec.Struct, frozen=True):
    mode: Mode = "nudge"
    threshold: Threshold = 3
    allow: tuple[str, ...] = ()
    detectors: dict[Kind, Threshold | bool] = {}
    check: Check | None = None
    scope: Scope | None = None
    budget: Budget = Budget()  # the person's own
    repository_budget: Budget = Budget()  # the same table in the repository's file, which can only lower that
    storage: Literal["disk", "memory"] = "disk"
    keep_days: Annotated[int, msgspec.Meta(ge=1, le=36_500)] = 30
    resident: bool = True
    otel: bool = False
    otel_environment: dict[OtelName, OtelValue] = {}  # Claude Code keeps OTEL_* from its hooks
    notify: tuple[str, ...] = ()
    notify_per_hour: Annotated[int, msgspec.Meta(ge=1, le=3600)] = 20
    hints: bool = True
    # No file sets these: `dismiss --silence` does.
    silenced: tuple[str, ...] = ()
    silenced_by_project: dict[str, tuple[str, ...]] = {}

    @property
    def exports(self) -> bool:
        return self.otel or bool(self.notify)

    @property
    def rules(self) -> Rules:
        return Rules(self.threshold, self.allow, self.detectors, hints=self.hints, silenced=self.silenced)

    @property
    def rules_for_any_project(self) -> Rules:
        return replace(self.rules, silenced_by_project=self.silenced_by_project)
