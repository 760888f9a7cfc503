"""A line for each call of a run, with as much as it takes to tell which loop it served and how long it took."""

from msgspec import Struct

from loopwarden.bounded import BoundedDict
from loopwarden.engine.observations import Observation, SeenCall, SeenPrompt
from loopwarden.packed import Pages


class Work(Struct, gc=False):
    agent: str
    batch: str | None = None
    call_key: str = ""
    fingerprint: str | None = None
    files: tuple[str, ...] = ()  # bare names, since one file is written with many paths
    edits: bool = False
    task: int = 0  # how many new tasks the person had given by then
    time: float | None = None
    seconds: float | None = None  # since the call before it ended, or the person spoke
    seconds_after: float = 0  # until the person spoke again, if this was the turn's last call


class Worklog:
    """No second belongs to two calls, even where they ran side by side, so sums never exceed the run's time."""

    def __init__(self, limit: int | None = None) -> None:
        self.calls: BoundedDict[int, Work] | Pages[Work] = BoundedDict(limit) if limit else Pages()
        self._latest: Work | None = None
        self._worked = 0.0
        self._task = 0

    def see(self, seen: Observation, worked: float) -> None:
        """`worked` is the reading of the run's clock after this observation."""
        if isinstance(seen, SeenCall):
            self._latest = self.calls[seen.number] = Work(
                agent=seen.agent,
                batch=seen.batch,
                call_key=seen.call_key,
                fingerprint=seen.fingerprint,
                files=tuple({path.rpartition("/")[2] for path in (seen.path, *seen.edited) if path and path != "."}),
                edits=seen.role == "edit" or bool(seen.edited),
                task=self._task,
                time=seen.time,
                seconds=worked - self._worked if seen.time else None,
            )
            self._worked = worked
        elif isinstance(seen, SeenPrompt) and not seen.automatic:
            self._task += seen.new_task
            self.end_turn(worked)

    def end_turn(self, worked: float) -> None:
        if self._latest:
            self._latest.seconds_after += worked - self._worked
        self._worked = worked
