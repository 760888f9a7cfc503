"""What one agent has been doing lately, for all of its detectors."""

import posixpath
from collections import deque
from typing import NamedTuple

from loopwarden.engine.detectors.slips import Slips
from loopwarden.engine.detectors.streak import MAX_LISTED
from loopwarden.engine.observations import Observation, SeenCall, SeenPrompt
from loopwarden.units import MINUTE

NEVER = -1

_MAX_ACTS = 50
_QUIET = 2 * MINUTE  # without an event, after which an automatic prompt is a scheduled turn
_JOB_LIFETIME = 60  # steps for which a job that was not seen to end may still be running


class _SlowCommand(NamedTuple):
    """One that a transcript shows twice: as it starts, and with the poll that sees it end."""

    call: SeenCall
    slept_before: int
    job_started_before: int


class History:
    """A step is one of this agent's calls. The history sees each observation before the detectors do."""

    def __init__(self) -> None:
        self.step = 0
        self.latest_call = 0  # the run's number for it, whichever agent made it
        self.ran_at = NEVER
        self.quiet_change_at = NEVER  # a command that was to set something, and edited no file, printed nothing
        self.slept_at = NEVER
        self.job_started_at = NEVER
        self.revision_moved_at = NEVER
        self.person_spoke_at = NEVER
        self.new_task_at = NEVER
        self.work_done_at = NEVER  # by a commit, by tests that pass, or because a new task came
        # The steps between the last edit of the task before this one and the commit or the passing tests that ended it.
        self.accepted_steps = range(0)
        self._finished_at = NEVER
        self.reruns_asked = 0  # by the person's latest prompt
        self.is_new_turn = False  # the observation is a prompt from the person, or a scheduled one
        self.is_after_quiet = False  # the latest prompt ended a long silence
        self._edits: deque[tuple[int, str]] = deque(maxlen=MAX_LISTED)
        self._paths: deque[str] = deque(maxlen=MAX_LISTED)  # that were read, searched or edited
        self.slips = Slips()
        self.acts: deque[SeenCall] = deque(maxlen=_MAX_ACTS)  # its latest calls, but for those that only look
        self.folder: str | None = None  # of its latest call
        self.call_before_prompt = NEVER  # the run's number for the latest call before the person's latest prompt
        self._latest_time: float | None = None
        self._slow_command: _SlowCommand | None = None

    @property
    def job_may_be_running(self) -> bool:
        return self.job_started_at != NEVER and self.steps_since(self.job_started_at) < _JOB_LIFETIME

    def steps_since(self, step: int) -> int:
        return self.step - step

    def edited_since(self, step: int) -> list[str]:
        return list(dict.fromkeys(path for edited_at, path in self._edits if edited_at > step))

    def edited_until(self, step: int) -> set[str]:
        return {path for edited_at, path in self._edits if edited_at <= step}

    def acts_since(self, calls: list[int]) -> list[SeenCall]:
        """Those after the first of these calls. None if some of them have been forgotten."""
        start = min(calls, default=self.latest_call)
        is_forgotten = len(self.acts) == _MAX_ACTS and self.acts[0].number > start
        return [] if is_forgotten else [call for call in self.acts if call.number > start]

    def has_touched(self, file: str) -> bool:
        name = posixpath.basename(file)
        return any(path.endswith(name) for path in self._paths)

    def see(self, seen: Observation, latest_call: int) -> None:
        self.latest_call = latest_call
        self.is_new_turn = False
        if isinstance(seen, SeenCall):
            self._see_call(seen)
        elif isinstance(seen, SeenPrompt):
            self._see_prompt(seen)
        if seen.time:
            self._latest_time = seen.time

    def _see_call(self, call: SeenCall) -> None:
        self.step += 1
        self.folder = call.folder or self.folder
        only_looks = call.role in ("read", "search")
        if not only_looks or ("shell" in call.traits and call.lists_packages):
            self.acts.append(call)
        if call.role == "run":
            self.ran_at = self.step
        if call.tries_a_fix and not call.edited and "silent" in call.traits:
            self.quiet_change_at = self.step
        self._follow_slow_command(call)
        if "sleeps" in call.traits:
            self.slept_at = self.step
        if "starts_job" in call.traits:
            self.job_started_at = self.step
        if "job_over" in call.traits:
            self.job_started_at = NEVER
        if "moves_revision" in call.traits:
            self.revision_moved_at = self.step
        passes_tests = call.passes > 0 and call.outcome != "failed"
        if passes_tests or "commits" in call.traits:
            self.work_done_at = self._finished_at = self.step
        if call.path:
            self._paths.extend((call.path, *call.edited[1:]))
        self.slips.see(call, self.step)
        for path in call.edited:
            self._edits.append((self.step, path))

    def _follow_slow_command(self, call: SeenCall) -> None:
        """Once a slow command has its result, the waiting for it is over, and excuses no later round."""
        if "shell" not in call.traits or call.role == "wait":
            return
        slow = self._slow_command
        if call.ending == "running":
            self._slow_command = _SlowCommand(call, self.slept_at, self.job_started_at)
        elif slow and slow.call.action_key == call.action_key and slow.call.label == call.label:
            self.slept_at, self.job_started_at = slow.slept_before, slow.job_started_before
            self._slow_command = None

    def _see_prompt(self, prompt: SeenPrompt) -> None:
        self.is_after_quiet = self._silence_before(prompt) > _QUIET
        if prompt.automatic:
            self.is_new_turn = self.is_after_quiet
            return
        self.is_new_turn = True
        self.person_spoke_at = self.step
        self.call_before_prompt = self.latest_call
        self.reruns_asked = prompt.reruns
        if prompt.new_task:
            self.new_task_at = self.step
            self.work_done_at = self.step + 1
            if self._edits:
                self.accepted_steps = range(self._edits[-1][0], self._finished_at)

    def _silence_before(self, prompt: SeenPrompt) -> float:
        if prompt.time and self._latest_time:
            return prompt.time - self._latest_time
        return 0
