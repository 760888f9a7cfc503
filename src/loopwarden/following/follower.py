"""Many growing transcripts, each run with an engine of its own."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from loopwarden.bounded import BoundedDict
from loopwarden.decoding.neutral import neutral
from loopwarden.decoding.recording import Recording
from loopwarden.engine.cases import Case, with_agent_type
from loopwarden.engine.events import Event, ToolCall
from loopwarden.engine.observing.deferral import Deferred, HeldText
from loopwarden.engine.rules import Rules
from loopwarden.following.changing_files import ChangingFiles
from loopwarden.following.growing_file import Arrival, GrowingFile
from loopwarden.live.journal.entries import Configured, Opened
from loopwarden.live.journal.state import RunState
from loopwarden.live.rpc import show
from loopwarden.redact import excerpt, printable
from loopwarden.settings.silences import rules_in

_MAX_RUNS = 200


@dataclass(eq=False)
class FollowedRun:
    state: RunState
    path: Path
    generation: int
    held_text: HeldText  # which all runs share
    raised: set[int] = field(default_factory=set)

    def is_outdated_by(self, file: GrowingFile) -> bool:
        """Whether its own file has started afresh."""
        return self.path == file.path and self.generation != file.generation

    def take_history(self, event: Event) -> None:
        if isinstance(event, ToolCall):
            event = replace(event, number=None)  # a run can come from several files, each with its own numbers
        [seen] = self.state.session.observe_deferred([neutral(event)])
        self.state.apply(seen)
        if isinstance(seen, Deferred):
            self.held_text.add(seen)

    def take_news(self, event: Event) -> list[Case]:
        """Take in an event, and return the cases that it opens or adds a round to. Each is raised only once."""
        session = self.state.session
        rounds = {case.id: case.further_rounds for case in session.casebook.open_files}
        self.take_history(event)
        moved = [case for case in session.casebook.open_files if case.further_rounds != rounds.get(case.id)]
        fresh = [case for case in moved if case.id not in self.raised]
        self.raised.update(case.id for case in fresh)
        return [with_agent_type(case.view(), self.state.agent_types) for case in fresh]

    def publish(self) -> None:
        """Show the run to `status`, and learn which of its cases the person has dismissed."""
        for case_id in show(replace(self.state.snapshot(), updated=time.time())):
            self.state.session.dismiss(case_id)


class Follower:
    def __init__(
        self,
        locations: Callable[[], list[str]],
        rules: Rules,
        since: float,
        wanted: Callable[[Recording, Path], bool] = lambda run, path: True,
    ) -> None:
        """Nothing is read until it changes, and what was written before `since` raises no alarm."""
        self.runs: BoundedDict[tuple[str, str], FollowedRun] = BoundedDict(_MAX_RUNS)
        self._rules = rules
        self._wanted = wanted
        self._held_text = HeldText()
        self._files = ChangingFiles(locations, since)

    @property
    def old_files(self) -> set[Path]:
        return self._files.old

    def poll(self) -> list[tuple[FollowedRun, Case]]:
        """The cases that have opened, or that an old loop has taken up again."""
        raised: list[tuple[FollowedRun, Case]] = []
        with_news: list[FollowedRun] = []
        for file in self._files.changed():
            for arrival in file.arrivals():
                run = self._run_of(arrival, file)
                if run is None:
                    continue
                if arrival.old:
                    run.take_history(arrival.event)
                    continue
                if run not in with_news:
                    with_news.append(run)
                    if run.raised:
                        run.publish()  # a dismissal must end its stretch before the next loop can join it
                raised += [(run, case) for case in run.take_news(arrival.event)]
        for run in with_news:
            run.publish()
        return raised

    def _run_of(self, arrival: Arrival, file: GrowingFile) -> FollowedRun | None:
        recording = arrival.run
        key = recording.format, excerpt(recording.id or str(file.path))
        run = self.runs.pop(key, None)  # and put back below, as the newest
        if run is None and not self._wanted(recording, file.path):
            return None
        if run is None or run.is_outdated_by(file):
            run = FollowedRun(RunState(*key), file.path, file.generation, self._held_text)
            run.state.apply(Configured("watch", self._rules))
        if run.state.project is None and recording.project:
            opened_at = arrival.event.time or time.time()
            run.state.apply(Opened(printable(recording.project), opened_at, transcript=printable(str(run.path))))
            run.state.apply(Configured("watch", rules_in(recording.project, self._rules)))
        run.state.agent_types.update(recording.agent_types)
        self.runs[key] = run
        return run
