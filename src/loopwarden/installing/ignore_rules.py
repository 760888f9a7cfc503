"""A repository's ignore rules: keep personal files out of git, and let a team's files in."""

import os
import subprocess
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from loopwarden.files import content_of, encoding_of
from loopwarden.gates.git import GitError
from loopwarden.host_settings.reading import InstallError
from loopwarden.installing.plans import Change, changes_to
from loopwarden.redact import excerpt

FILE = ".gitignore"
HEADING = "# loopwarden: personal files stay out, and the team's hooks go in"

_TIMEOUT = 20  # seconds
_NOTHING_FOUND = 1  # the exit code of `git check-ignore`


class Rule(NamedTuple):
    source: str  # its file
    line: str
    pattern: str

    def __str__(self) -> str:
        return f"`{self.pattern}` in {self.source}, line {self.line}"


class IgnoreRules:
    """Names are relative to the root."""

    def __init__(self, root: Path, environment: Mapping[str, str]) -> None:
        self._root = root
        self._environment = environment
        self._file = root / FILE
        if self._file.is_symlink():
            raise InstallError(f"{self._file} is a link, which git does not follow; put a real file there")
        if not encoding_of(content_of(self._file) or b"").startswith("utf-8"):
            raise InstallError(f"{self._file}: git cannot read it; save it as UTF-8")

    def changes_to_add(self, rules: Iterable[str]) -> list[Change]:
        """In bytes, as git reads the file. A rule that is there already is not repeated."""
        content = content_of(self._file) or b""
        present = {line.strip() for line in content.splitlines()}
        lines = [line for rule in dict.fromkeys(rules) if (line := os.fsencode(rule)) not in present]
        if not lines:
            return []
        newline = b"\r\n" if b"\r\n" in content else b"\n"
        if content and not content.endswith(b"\n"):
            content += newline
        if HEADING.encode() not in present:
            lines.insert(0, HEADING.encode())
            if content:
                content += newline
        return changes_to({self._file: content + newline.join(lines) + newline})

    def rule_against(self, name: str) -> Rule | None:
        """The rule that keeps a file or folder out of git. None holds against a file that is tracked."""
        return self._rule(name)

    def rules_to_let_in(self, name: str) -> list[str]:
        """Git does not look into an ignored folder, so that is let in, and all else in it is shut out again."""
        rules = []
        for folder in reversed(Path(name).parents[:-1]):
            if self._rule(str(folder), "--no-index"):
                rules += [f"!/{folder}/", f"/{folder}/*"]
        return [*rules, f"!/{name}"]

    def tracked(self, rules: Iterable[str]) -> list[str]:
        """The files that these rules come too late for."""
        options = [f"--exclude={rule}" for rule in rules]
        return self._git("ls-files", "-z", "--cached", "--ignored", *options)

    def _rule(self, name: str, *options: str) -> Rule | None:
        fields = self._git("check-ignore", "-z", "--verbose", "--stdin", *options, input=name)
        if not fields:
            return None
        source, line, pattern, _ = fields
        return None if pattern.startswith("!") else Rule(source, line, pattern)

    def _git(self, *words: str, input: str = "") -> list[str]:
        try:
            done = subprocess.run(
                ["git", "-c", "core.fsmonitor=false", *words],
                cwd=self._root,
                env=self._environment,
                input=os.fsencode(input),
                capture_output=True,
                timeout=_TIMEOUT,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise GitError(excerpt(str(error))) from error
        if done.returncode not in (0, _NOTHING_FOUND):
            raise GitError(excerpt(os.fsdecode(done.stderr)))
        return os.fsdecode(done.stdout).split("\0")[:-1]
