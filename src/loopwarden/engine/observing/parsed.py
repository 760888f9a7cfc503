"""The first look at a tool call: what it is for and, once it has a result, whether it failed."""

import posixpath
from functools import cached_property

from msgspec.structs import replace

from loopwarden.digests import digest
from loopwarden.engine.events import NeutralCall, Replacement
from loopwarden.engine.failures.assessment import Assessment, assess_output, failure
from loopwarden.engine.failures.bodies import error_in_body, without_echoes
from loopwarden.engine.failures.noise import lines_of
from loopwarden.engine.failures.outcome import lines_after_pass
from loopwarden.engine.failures.startup import without_startup
from loopwarden.engine.observations import Role
from loopwarden.engine.observing import phrases
from loopwarden.engine.shell import patches
from loopwarden.engine.shell.command import Command, command_of
from loopwarden.engine.shell.snippets import files_written_by

_SHELL_ROLES: dict[str, Role] = {
    "run": "run",
    "write": "edit",
    "read": "read",
    "search": "search",
    "wait": "wait",
    "setup": "other",
    "nothing": "nothing",
}
_SHORT_OUTPUT = 1000  # characters; a longer one that opens like an error is more likely a file or a page


class ParsedCall:
    """What can be said of a call before it is made. The ladder, the gates and the observation share one."""

    def __init__(self, call: NeutralCall) -> None:
        self.call = call
        self.line = (call.command or "").strip() if call.kind == "shell" else ""
        self.command: Command | None = command_of(self.line) if self.line else None
        self.is_interrupt = phrases.is_interrupt(self.line or call.arguments.keys)
        self.role = self._role()
        self.folder = self._folder()
        self.key = self._key()  # equal for the same command in the same folder, however its output is trimmed
        self.written = self._written()  # the files that the call plainly sets out to change
        # The written files whose change can be an attempt at a fix, which housekeeping is not.
        self.edited = self.command.edited if self.command else self.written
        self.path = self._path()  # the one file that the call is mainly about

    @property
    def rewrites(self) -> bool:
        """Whether it may change sources that it does not name, as a formatter does."""
        return self.command is not None and self.command.rewrites

    @property
    def moved_to(self) -> tuple[str, ...]:
        """The other end of each file that a patch renames."""
        return patches.moved_files(self.line) if self.command else self.call.edit.moved_to

    @property
    def patch(self) -> str:
        if self.command is None:
            return self.call.edit.patch
        return self.line if self.role == "edit" and patches.patched_files(self.line) else ""

    @cached_property
    def sought(self) -> tuple[Replacement, ...]:
        """The passages that an edit has to find, each with what it puts there."""
        if self.patch:
            return patches.hunks_in(self.patch)
        return tuple(replacement for replacement in self.call.edit.replacements if replacement.old)

    @property
    def states_its_changes(self) -> bool:
        """Whether this is an edit that can touch no file but those that it names."""
        is_tool_or_patch = self.call.kind == "edit" or patches.holds_whole_patch(self.line)
        return self.role == "edit" and is_tool_or_patch

    def replacements(self) -> tuple[Replacement, ...]:
        if self.command is None:
            return self.call.edit.replacements
        content = self.command.content
        if not self.edited or not content:
            return ()
        if patches.patched_files(content):
            return patches.replacements_in(content)
        return (Replacement(self.edited[0], None, content),)

    def set_position(self, *, number: int, agent: str, batch: str | None, time: float) -> None:
        """Say where the call stands in its run. None of this has a part in the parse, so that still holds."""
        self.call = replace(self.call, number=number, agent=agent, batch=batch, time=time)

    def _role(self) -> Role:
        call = self.call
        if self.is_interrupt:
            return "wait"
        if self.command and self.command.only_types:
            return "other"
        if self.command:
            return _SHELL_ROLES[self.command.role]
        if call.kind != "shell":
            return call.kind
        if call.arguments.code:
            return "run"
        only_polls = call.ending == "running" or not call.output
        return "wait" if only_polls else "run"

    def _written(self) -> tuple[str, ...]:
        if self.command:
            return self.command.written
        if self.call.kind == "shell":
            return files_written_by(self.call.arguments.code)
        if self.call.kind == "edit":
            return self.call.edit.paths or ("(unnamed file)",)
        return ()

    def _path(self) -> str | None:
        if self.call.path:
            return self.call.path
        if self.edited:
            return self.edited[0]
        if self.role == "edit" and self.written:
            return self.written[0]
        return self.command.shown if self.command else None

    def _folder(self) -> str | None:
        if self.command and self.command.folder:
            return posixpath.normpath(posixpath.join(self.call.cwd or "", self.command.folder))
        return self.call.cwd

    def _key(self) -> str:
        call = self.call
        if self.command:
            return digest(self.command.core, posixpath.normpath(self.folder or "."), *self.command.inputs)
        arguments = call.arguments.text or "{}"  # as journals have it
        return digest(call.tool, arguments, call.path or "", call.command or "")


class ParsedResult:
    """The lines that a call gave, and whether it failed."""

    def __init__(self, parsed: ParsedCall) -> None:
        self.parsed = parsed
        # Whole files are most of a run's bytes, and nothing in them tells of the call's success.
        self.shows_file = parsed.call.kind == "read" and parsed.call.is_error is False
        self.lines = [] if self.shows_file else self._output_lines()
        self.assessment = self._assess()
        self.failed = self.assessment.outcome == "failed"

    @cached_property
    def lines_after_pass(self) -> list[str] | None:
        return lines_after_pass(self.lines)

    def _output_lines(self) -> list[str]:
        lines, typed = lines_of(self.parsed.call.output), self.parsed.line
        if self.parsed.command:
            lines = without_startup(lines, self.parsed.command)
        may_be_echoed = bool(typed) and not typed.startswith("echo")
        if may_be_echoed and lines[0].strip() == typed:
            return lines[1:]
        return lines

    def _assess(self) -> Assessment:
        call = self.parsed.call
        if call.ending == "timeout":
            return Assessment("failed", digest("timeout"), headline="The command timed out")
        if call.ending == "refused":
            return failure(self.lines, None, "refused")
        if call.ending != "finished" or self.parsed.is_interrupt:
            return Assessment("unknown")
        if call.kind == "shell":
            return self._assess_shell()
        if error := self._error_in_body():
            return failure(lines_of(error), None, "the answer reports an error")
        is_marked_as_error = call.is_error or call.exit_code
        if is_marked_as_error or self._reads_as_error():
            return self._tool_error()
        return Assessment("passed")

    def _assess_shell(self) -> Assessment:
        call, exit_code = self.parsed.call, self.parsed.call.exit_code
        if exit_code is None and call.is_error is False:
            exit_code = 0
        assessment = assess_output(self.parsed.line, self.lines, call.output, exit_code)
        if exit_code is not None or assessment.outcome == "failed":
            return assessment
        if call.is_error or self._is_refused_patch():
            return self._tool_error()
        return assessment

    def _tool_error(self) -> Assessment:
        call = self.parsed.call
        error = error_in_body(call.output)
        return failure(lines_of(error) if error else self.lines, call.exit_code, "the tool reports an error")

    def _error_in_body(self) -> str | None:
        """To a tool that is asked for a file or a log, an error in it is the answer."""
        call = self.parsed.call
        if call.kind in ("read", "search") or phrases.names_a_log(call.tool):
            return None
        error = error_in_body(call.output)
        if error and call.kind == "other":
            return without_echoes(error, call.arguments.text)
        return error

    def _is_refused_patch(self) -> bool:
        parsed = self.parsed
        is_patch = parsed.role == "edit" and bool(patches.patched_files(parsed.line))
        return is_patch and parsed.call.says_not_applied

    def _reads_as_error(self) -> bool:
        """Many formats have no error flag, and a subagent that failed still returns normally."""
        call = self.parsed.call
        if call.is_error is False:
            return call.kind == "other" and phrases.opens_with_error(call.output)
        if call.kind == "edit":
            return call.says_not_applied
        return len(call.output) < _SHORT_OUTPUT and phrases.opens_with_error(call.output)
