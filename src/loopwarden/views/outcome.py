"""How a run ended. This shape is the JSON that `status --check --json` prints."""

from typing import Literal

from msgspec import Struct

from loopwarden.views.snapshot import LiveRun

Name = Literal[
    "fine", "stopped-loop", "stopped-budget", "red", "green-by-other-means", "unverified", "unapproved", "unwatched"
]

EXIT_STATUSES: dict[Name, int] = {
    "fine": 0,
    "stopped-loop": 3,
    "stopped-budget": 3,
    "red": 4,
    "green-by-other-means": 4,
    "unverified": 4,
    "unapproved": 5,
    "unwatched": 5,
}


class Outcome(Struct, frozen=True):
    outcome: Name
    exit_status: int
    reason: str
    run: LiveRun | None  # of a job with several, the one that decides
    schema: Literal[1] = 1
