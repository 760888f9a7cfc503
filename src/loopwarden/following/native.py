"""When the wrapped command is a known host, follow its own transcript: its screen may never show the error."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from loopwarden.decoding.fields import embedded_object, integer, string
from loopwarden.decoding.recording import Recording
from loopwarden.engine.cases import Case
from loopwarden.engine.rules import Rules
from loopwarden.files import text_in
from loopwarden.following.follower import Follower
from loopwarden.live.rpc import show
from loopwarden.places import home_folder
from loopwarden.transcripts.discovery import locations_by_host

_PROGRAMS = {
    **dict.fromkeys(("claude", "claude-code"), "claude-code"),
    **dict.fromkeys(("gemini", "gemini-cli"), "gemini-cli"),
    **dict.fromkeys(("opencode", "opencode-ai"), "opencode"),
    "codex": "codex",
}
_LAUNCHERS = ("npx", "bunx", "env", "nice")
_RESUMES = {"resume", "--resume", "-r", "--continue", "-c", "--session"}


class NativeRun:
    def __init__(
        self, host: str, resumes: bool, group: int, since: float, rules: Rules, env: Mapping[str, str]
    ) -> None:
        def locations() -> list[str]:
            return [str(place) for place in locations_by_host(home_folder(env), env)[host]]

        self._host, self._resumes, self._group = host, resumes, group
        self._registry = Path(locations()[0]).with_name("sessions") if host == "claude-code" else None
        self._owners: dict[str | None, bool] = {}
        self._follower = Follower(locations, rules, since)
        self._follower.wanted = self._is_ours

    @staticmethod
    def of(words: list[str], group: int, since: float, rules: Rules, env: Mapping[str, str]) -> "NativeRun | None":
        names = [Path(word).name.partition("@")[0] for word in words if not word.startswith("-") and "=" not in word]
        host = _PROGRAMS.get(next((name for name in names if name not in _LAUNCHERS), ""))
        return NativeRun(host, bool(_RESUMES & set(words)), group, since, rules, env) if host else None

    @property
    def found(self) -> bool:
        return bool(self._follower.runs)

    def poll(self, ended: float | None) -> list[Case]:
        self._read_registry()
        cases = [case for _, case in self._follower.poll()]
        for run in self._follower.runs.values() if ended else []:
            show(replace(run.state.snapshot(), updated=ended or 0, ended=ended))
        return cases

    def _is_ours(self, run: Recording, path: Path) -> bool:
        """Without the host's word for it: the first run that begins in this folder after the command did."""
        if run.id in self._owners or any(self._owners.values()):
            return self._owners.get(run.id, False)
        here = run.project is None or Path(run.project).resolve().is_relative_to(Path.cwd())
        begins_now = self._resumes or self._host == "opencode" or path not in self._follower.old_files
        return here and begins_now and not self.found

    def _read_registry(self) -> None:
        """Claude Code keeps a file for each of its processes, which names the conversation."""
        for file in self._registry.glob("*.json") if self._registry else []:
            with suppress(OSError, OverflowError):
                entry = embedded_object(text_in(file))
                if process := integer(entry.get("pid")):
                    self._owners[string(entry.get("sessionId"))] = os.getpgid(process) == self._group
