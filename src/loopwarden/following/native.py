"""When the wrapped command is a known host, follow its own transcript: its screen may never show the error."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from loopwarden.decoding.recording import Recording
from loopwarden.engine.cases import Case
from loopwarden.engine.rules import Rules
from loopwarden.following.follower import Follower
from loopwarden.hosts.programs import host_command
from loopwarden.hosts.spec import Host
from loopwarden.live.followed import as_killed
from loopwarden.live.rpc import show


class NativeRun:
    def __init__(
        self, host: Host, words: list[str], group: int, since: float, rules: Rules, env: Mapping[str, str]
    ) -> None:
        self._host, self._group, self._environment = host, group, env
        resumes = any(word in host.resume_flags for word in words)
        self._starts_new_file = host.has_file_for_each_run and not resumes
        self._in_our_group: dict[str | None, bool] = {}  # by run, as far as the host names its processes
        self._follower = Follower(lambda: host.transcript_locations(env), rules, since, wanted=self._is_ours)

    @staticmethod
    def of(words: list[str], group: int, since: float, rules: Rules, env: Mapping[str, str]) -> "NativeRun | None":
        if command := host_command(words):
            return NativeRun(command.host, command.arguments, group, since, rules, env)
        return None

    @property
    def found(self) -> bool:
        return bool(self._follower.runs)

    def poll(self, ended: float | None, *, is_killed_on_loop: bool) -> list[Case]:
        self._note_processes()
        cases = [case for _, case in self._follower.poll()]
        if ended:
            for run in self._follower.runs.values():
                last = replace(run.state.snapshot(), updated=ended, ended=ended)
                show(as_killed(last) if is_killed_on_loop and run.raised else last)
        return cases

    def _note_processes(self) -> None:
        for run, process in self._host.transcripts.processes(self._environment):
            with suppress(OSError, OverflowError):
                self._in_our_group[run] = os.getpgid(process) == self._group

    def _is_ours(self, run: Recording, path: Path) -> bool:
        """Without the host's word for it, ours is the first run that begins in this folder after the command did."""
        if run.id in self._in_our_group:
            return self._in_our_group[run.id]
        if self.found or any(self._in_our_group.values()):
            return False
        if self._starts_new_file and path in self._follower.old_files:
            return False
        return run.project is None or Path(run.project).resolve().is_relative_to(Path.cwd())
