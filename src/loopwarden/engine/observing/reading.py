"""The first look at a tool call: what it is for, and whether it failed."""

import posixpath
import re

from loopwarden.engine.events import ToolCall
from loopwarden.engine.failures.assessment import Assessment, assess_lines, digest, failure
from loopwarden.engine.failures.noise import lines_of
from loopwarden.engine.observations import Role
from loopwarden.engine.observing import edits, tone
from loopwarden.engine.purpose import Purpose, files_written_by, patched_files, purpose_of

_MOVED = re.compile(r"^\*\*\* Move to: (.*\S)", re.MULTILINE)
_SHELL_ROLES: dict[str, Role] = {
    "run": "run",
    "write": "edit",
    "read": "read",
    "search": "search",
    "wait": "wait",
    "setup": "other",
    "nothing": "nothing",
}


class Reading:
    def __init__(self, call: ToolCall) -> None:
        self.call = call
        self.command = (call.command or "").strip() if call.kind == "shell" else ""
        self.purpose: Purpose | None = purpose_of(self.command) if self.command else None
        self.role = self._role()
        # Whole files are most of a run's bytes, and nothing in them is a verdict.
        self.shows_file = call.kind == "read" and call.is_error is False
        self.lines = [] if self.shows_file else self._output_lines()
        self.verdict = self._assess()
        self.failed = self.verdict.outcome == "failed"

    @property
    def folder(self) -> str | None:
        if self.purpose and self.purpose.folder:
            return posixpath.normpath(posixpath.join(self.call.cwd or "", self.purpose.folder))
        return self.call.cwd

    def identity(self) -> str:
        call = self.call
        if self.purpose:
            return digest(self.purpose.core, posixpath.normpath(self.folder or "."), *self.purpose.inputs)
        return digest(call.tool, edits.canonical(call.input), call.path or "", call.command or "")

    def replacements(self) -> list[edits.Replacement]:
        if not self.purpose:
            return edits.replacements(self.call.input, self.call.path or "") if self.role == "edit" else []
        edited, content = self.purpose.edited, self.purpose.content
        if not (edited and content):
            return []
        return edits.hunks(content) if patched_files(content) else [(edited[0], None, content)]

    def written(self) -> tuple[str, ...]:
        """The files that the call plainly sets out to change."""
        call = self.call
        if self.purpose:
            return self.purpose.written
        if call.kind == "shell":
            return files_written_by(str(call.input.get("code") or ""))
        return edits.paths_of(call) or ("(unnamed file)",) if call.kind == "edit" else ()

    def edited(self) -> tuple[str, ...]:
        """The written files whose change can be an attempt at a fix, which housekeeping is not."""
        return self.purpose.edited if self.purpose else self.written()

    def path(self) -> str | None:
        """The one file that the call is mainly about."""
        written = self.edited() or (self.written() if self.role == "edit" else ())
        shown = self.purpose.shown if self.purpose else None
        return self.call.path or next(iter(written), shown)

    def moved_to(self) -> tuple[str, ...]:
        """The other end of each file that a patch renames."""
        patch = self.command or edits.patch_in(self.call.input) or ""
        return tuple(_MOVED.findall(patch)) if "*** Move to" in patch else ()

    def _role(self) -> Role:
        call = self.call
        if self.purpose:
            return "wait" if tone.is_interrupt(self.command) else _SHELL_ROLES[self.purpose.role]
        if call.kind != "shell":
            return call.kind
        only_polls = not call.input.get("code") and (call.ending == "running" or not call.output)
        return "wait" if only_polls else "run"

    def _output_lines(self) -> list[str]:
        lines = lines_of(self.call.output)
        echoed = self.command and lines[0].strip() == self.command and not self.command.startswith("echo")
        return lines[1:] if echoed else lines

    def _assess(self) -> Assessment:
        call = self.call
        if call.ending == "timeout":
            return Assessment("failed", digest("timeout"), headline="The command timed out")
        if call.ending == "refused":
            return failure(self.lines, None, "refused")
        if call.ending != "finished" or tone.is_interrupt(self.command):
            return Assessment("unknown")
        if call.kind != "shell":
            verdict = Assessment("passed")
            erred = bool(call.is_error or call.exit_code) or self._reads_as_error()
        else:
            exit_code = 0 if call.exit_code is None and call.is_error is False else call.exit_code
            verdict = assess_lines(self.command, self.lines, exit_code)
            erred = exit_code is None and verdict.outcome != "failed" and (call.is_error or self._patch_refused())
        return failure(self.lines, call.exit_code, "the tool reports an error") if erred else verdict

    def _patch_refused(self) -> bool:
        return self.role == "edit" and bool(patched_files(self.command)) and tone.says_not_applied(self.call.output)

    def _reads_as_error(self) -> bool:
        """Many formats have no error flag, and a subagent that failed still returns normally."""
        output = self.call.output
        if self.call.is_error is False:
            return self.role == "other" and tone.opens_with_error(output)
        if self.role == "edit":
            return tone.says_not_applied(output)
        return len(output) < 1000 and tone.opens_with_error(output)
