"""What a command line is for: running something, looking, writing, waiting, or nothing."""

from functools import lru_cache

from msgspec import Struct

from loopwarden.engine.shell.core import core_of_all_steps, core_of_run
from loopwarden.engine.shell.git import GitCommand
from loopwarden.engine.shell.inputs import feeders_of
from loopwarden.engine.shell.patches import patched_files
from loopwarden.engine.shell.rewriters import rewrites_sources
from loopwarden.engine.shell.roles import Role, answers_with_status, roles_of, sends_keys, weightiest
from loopwarden.engine.shell.script import Script, Step, parse
from loopwarden.engine.shell.writes import writes_of
from loopwarden.regexes import regex

_ROUTINE = regex(
    r"\b(?:\w{0,8}lint|build|\w{0,5}fmt|format|type-?check|tsc|check|\w{0,3}compile\w{0,3}|install|vet|mypy|ruff"
    r"|prettier|make|git|gh)\b"
)
_LOOKS_LIKE_FILE = regex(r"[\w@~./\\:-]{0,300}[./][A-Za-z]\w{0,30}\Z")


class Command(Struct, frozen=True):
    role: Role  # the weightiest of its steps
    core: str  # the command without what only trims output, waits or changes folder
    action: str = ""  # its main program and verb, as in `git push`
    programs: tuple[str, ...] = ()
    folder: str | None = None
    inputs: tuple[str, ...] = ()  # what it reads from files, pipes and lists, where the core does not show that
    written: tuple[str, ...] = ()
    edited: tuple[str, ...] = ()  # what is written, less housekeeping
    content: str = ""  # what it writes, as far as the command shows
    sleeps: bool = False
    background: bool = False
    answers_with_status: bool = False  # some step says "no" with exit status 1
    ends_in_question: bool = False  # the last step does
    hides_status: bool = True  # a later step's status can stand in for an earlier one's
    moves_revision: bool = False
    commits: bool = False
    operands: tuple[str, ...] = ()  # the words of its main steps, without options and numbers
    searched: tuple[str, ...] = ()  # the same of what is piped or redirected into its searches
    routine: bool = False  # a build, a linter or the like, which says the same whenever all is well
    rewrites: bool = False  # a formatter, a fixer or a generator may change sources that `written` cannot name
    only_types: bool = False  # it sends keys to another terminal, where their effect shows

    @property
    def lists_processes(self) -> bool:
        if self.role == "run":
            return False
        return "ps" in self.programs or "pgrep" in self.programs

    @property
    def shown(self) -> str | None:
        """The one file that it prints or searches."""
        if self.role not in ("read", "search"):
            return None
        return next(filter(_LOOKS_LIKE_FILE.match, reversed(self.operands)), None)


@lru_cache(maxsize=256)
def command_of(line: str) -> Command:
    script = parse(line)
    if not script.understood:
        return _not_understood(line)
    roles = roles_of(script)
    role = weightiest(roles)
    main_indexes = [index for index, step_role in enumerate(roles) if step_role == role]
    main = [script.steps[index] for index in main_indexes]
    feeders = feeders_of(script, set(main_indexes))
    core = core_of_run(script, roles, feeders) if role == "run" else core_of_all_steps(script)
    writes = writes_of(script, roles)
    gits = [GitCommand(step) for step in script.steps if step.program == "git"]
    answers = [answers_with_status(step) for step in script.steps]
    return Command(
        role=role,
        core=core.text,
        action=_action(main),
        programs=tuple(step.program for step in script.steps),
        folder=_first_folder(script),
        inputs=core.inputs,
        written=writes.paths,
        edited=writes.edits,
        content=writes.content,
        sleeps="wait" in roles,
        background=any(step.background for step in script.steps),
        answers_with_status=any(answers),
        ends_in_question=bool(answers) and answers[-1],
        hides_status=script.hides_status,
        moves_revision=any(git.moves_revision for git in gits),
        commits=any(git.verb == "commit" for git in gits),
        operands=_operands(main),
        searched=(*_operands(feeders), *core.inputs) if role == "search" else (),
        routine=all(_ROUTINE.search(step.text) for step in main),
        rewrites=role == "run" and any(rewrites_sources(step, script) for step in main),
        only_types=role == "run" and all(map(sends_keys, main)),
    )


def _not_understood(line: str) -> Command:
    """A line that cannot be parsed is taken whole. It runs something, unless it holds a patch."""
    patched = patched_files(line)
    whole = " ".join(line.split())
    role: Role = "write" if patched else "run"
    return Command(role, core=whole, action=whole, written=patched, edited=patched, content=line)


def _action(main: list[Step]) -> str:
    if not main:
        return ""
    last = main[-1]
    return " ".join([last.program, *last.operands[:1]])


def _first_folder(script: Script) -> str | None:
    for step in script.steps:
        if step.program == "cd" and step.words:
            return step.words[0]
    return None


def _operands(steps: list[Step]) -> tuple[str, ...]:
    return tuple(word for step in steps for word in step.operands if not word.isdecimal())
