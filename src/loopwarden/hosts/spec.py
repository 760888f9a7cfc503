"""What the rest of loopwarden may know about a host.

A host's folder has four modules, and each is imported only when it is needed, since a hook pays for every import:

- `spec` has `HOST`, a `Host`: the plain facts.
- `hooks` has `HOOKS`, a `Hooks`: payloads in, replies out.
- `transcripts` has `TRANSCRIPTS`, a `Transcripts`: the readers.
- `install` has `SETUP`, a `Setup`: what `install` and `init` write and `doctor` checks.

A host that can be given hooks for one job has a fifth: `guarding` has `GUARDING`, a `Guarding`.
One that we only read has just `spec`, whose `HOST` is a `ReadableHost`, and `transcripts`.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

from msgspec import Struct

from loopwarden.places import home_folder

if TYPE_CHECKING:
    from loopwarden.decoding.fields import Record
    from loopwarden.decoding.format import Database, Format
    from loopwarden.decoding.usage import Meter
    from loopwarden.engine.events import ToolCall
    from loopwarden.hosts.guarding import Guarding
    from loopwarden.hosts.hook_event import HookEvent, Reply
    from loopwarden.hosts.install_plan import InstallPlan
    from loopwarden.hosts.site import Obstacle, Site

Environment = Mapping[str, str]


class Folder(Struct, frozen=True):
    """A folder of a host's, which a variable can move."""

    variable: str
    default: str  # what stands for the variable where it is not set, beneath the person's home
    inside: str = ""  # the rest of the path

    def path(self, environment: Environment) -> Path:
        start = environment.get(self.variable) or home_folder(environment) / self.default
        return Path(start, self.inside)


class PartFiles(Struct, frozen=True, kw_only=True):
    """The files that a reader reads with a transcript, such as its subagents', and that are no runs beside it.

    Both patterns start in the same folder. They may hold `*`, `**/`, and a `{key}` that is the same in both.
    """

    transcript: str
    part: str


class SideFiles(Struct, frozen=True, kw_only=True):
    """What a host keeps among its transcripts."""

    parts: PartFiles | None = None
    other_folders: tuple[str, ...] = ()  # these hold no transcripts
    other_endings: tuple[str, ...] = ()  # files with these are not worth following


class Hooks(Struct, frozen=True):
    # None stands for a payload that needs nothing from us. Raises `PayloadError`.
    decode: Callable[[Record, Environment], HookEvent | None]
    encode: Callable[[HookEvent, Reply], Record]
    # The latest calls in the transcript, for a host whose hooks lose the results of some edits.
    recent_results: Callable[[HookEvent], list[ToolCall]] = lambda event: []
    # The latest that were refused, each with the time of its refusal, for a host whose hooks say nothing of those.
    recent_refusals: Callable[[HookEvent], list[ToolCall]] | None = None


class Transcripts(Struct, frozen=True):
    formats: tuple[Format, ...]
    databases: tuple[Database, ...] = ()
    # Given a tool, its arguments and a folder: the call that they stand for, if the tool is one of the host's that
    # only wraps others. Formats such as ATIF carry any host's calls.
    wrapped_call: Callable[[str, Record, str | None], ToolCall | None] = lambda tool, arguments, cwd: None
    # The id of the process behind each run, for a host that keeps a list of them.
    processes: Callable[[Environment], Iterable[tuple[str | None, int]]] = lambda environment: ()
    # The replies that a live run has had since the last reading, its subagents' too.
    meter: Meter | None = None


class Setup(Struct, frozen=True):
    # For the project in this folder, or with None for the user.
    plan: Callable[[Path | None, Environment], InstallPlan]
    # For the repository in this folder: what `init` writes, to be committed.
    team_plan: Callable[[Path], InstallPlan]
    # What keeps the installed hooks from running.
    obstacles: Callable[[Site], Iterable[Obstacle]] = lambda site: ()
    # Given our state folder: other agents that have called this host's hooks, and when each last did.
    ignored_callers: Callable[[Path], dict[str, float]] = lambda state_folder: {}


class ReadableHost(Struct, frozen=True, kw_only=True):
    name: str  # on the command line, and with underscores its folder's
    title: str  # in a sentence

    data: Folder
    transcript_patterns: tuple[str, ...]  # the folders, files and databases beneath `data` that hold its runs
    transcript_variable: str | None = None  # names one more, absolutely or beneath `data`
    other_data: tuple[Folder, ...] = ()  # laid out like `data`
    side_files: SideFiles = SideFiles()

    @property
    def transcripts(self) -> Transcripts:
        transcripts: Transcripts = module_of(self.name, "transcripts").TRANSCRIPTS
        return transcripts

    def transcript_locations(self, environment: Environment) -> list[str]:
        """Where its runs are, as far as these places exist."""
        folders = [folder.path(environment).expanduser() for folder in (self.data, *self.other_data)]
        found = [
            path for data in folders for pattern in self.transcript_patterns for path in sorted(data.glob(pattern))
        ]
        named = environment.get(self.transcript_variable) if self.transcript_variable else None
        if named and os.path.exists(folders[0] / named):  # noqa: PTH110 - `Path.exists` can raise
            found.append(folders[0] / named)
        return list(dict.fromkeys(map(str, found)))


class Host(ReadableHost, frozen=True, kw_only=True):
    program: str
    packages: tuple[str, ...] = ()  # other names that start it, as with `npx`; a scope is needed only to tell it apart
    oldest_version: tuple[int, ...] | None = None
    resume_flags: tuple[str, ...] = ()  # with one of these words it goes on with an earlier run
    run_variable: str | None = None  # tells a command which run it is part of
    home: Folder  # of its settings

    has_file_for_each_run: bool = True
    has_status_line: bool = False  # it can run `status --line`, and gives it the session
    passes_otel_variables: bool = True  # on to its hooks
    stops_in_mid_turn: bool = True  # when a hook tells it to
    ends_loops_silently: bool = False  # its own detector ends a headless run with no answer, and exit status 0
    reports_failure_late: bool = False  # the hook that says why it has failed can come after it has exited
    flags_without_transcript: tuple[str, ...] = ()  # with one of these it records nothing, and so no usage
    transcript_lag: float = 0  # seconds by which a reply can be written later than the hook before its call

    @property
    def hooks(self) -> Hooks:
        hooks: Hooks = module_of(self.name, "hooks").HOOKS
        return hooks

    @property
    def setup(self) -> Setup:
        setup: Setup = module_of(self.name, "install").SETUP
        return setup

    @property
    def guarding(self) -> Guarding | None:
        try:
            guarding: Guarding = module_of(self.name, "guarding").GUARDING
        except ModuleNotFoundError:
            return None
        return guarding

    def decode(self, payload: Record, environment: Environment) -> HookEvent | None:
        return self.hooks.decode(payload, environment)

    def encode(self, event: HookEvent, reply: Reply) -> Record:
        return self.hooks.encode(event, reply)

    def recent_results(self, event: HookEvent) -> list[ToolCall]:
        return self.hooks.recent_results(event)


def module_of(host: str, part: str) -> ModuleType:
    return import_module(f"loopwarden.hosts.{host.replace('-', '_')}.{part}")
