"""What a command line is for: running something, looking, writing, waiting, or nothing."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from msgspec import Struct

from loopwarden.engine.shell import Script, Step, parse
from loopwarden.engine.shell.git import GitCommand
from loopwarden.engine.shell.housekeeping import edits_among, only_removes_or_makes
from loopwarden.engine.shell.inputs import feeders_of, sources_of
from loopwarden.engine.shell.patches import patched_files

Role = Literal["run", "write", "search", "read", "wait", "nothing", "setup"]


def _names(text: str) -> frozenset[str]:
    return frozenset(text.lower().split())


_READERS = _names("""
    cat head tail sed awk nl less more bat cut sort uniq wc tr jq yq xxd od hexdump strings column tac rev diff cmp
    comm stat file pwd tree du df basename dirname realpath readlink md5sum sha256sum whoami date uname printenv ps
    lsof ss netstat jobs tee Get-Content Select-Object Out-String Format-Table Format-List Get-Location
""")
_SEARCHERS = _names("""
    grep egrep fgrep zgrep rg ag ack find fd ls dir pgrep which whereis where type test command locate Select-String
    findstr Get-ChildItem Test-Path Get-Command Where-Object
""")
_FILE_MANAGERS = _names("""
    cp mv rm rmdir unlink mkdir touch ln chmod truncate git Remove-Item Move-Item Copy-Item New-Item
""")
_WRITERS = _FILE_MANAGERS | _names("patch apply_patch applypatch Set-Content Add-Content Out-File")
_SILENT = _names("true : echo printf clear Write-Host Write-Output")
_SETUP = _names("cd pushd popd export set unset source . Set-Location")
_WAITERS = _names("sleep wait Start-Sleep")
_CONTAINERS = _names("docker docker-compose podman kubectl")

# Exit status 1 is their way of answering "no".
_PREDICATES = _names("grep egrep fgrep zgrep rg ag ack diff cmp test which type command pgrep pkill lsof findstr where")

_ROUTINE = re.compile(
    r"\b(?:\w{0,8}lint|build|\w{0,5}fmt|format|type-?check|tsc|check|\w{0,3}compile\w{0,3}|install|vet|mypy|ruff"
    r"|prettier|make|git|gh)\b"
)
_LOOKS_LIKE_FILE = re.compile(r"[\w@~./\\:-]{0,300}[./][A-Za-z]\w{0,30}\Z")
_INTERPRETER = re.compile(r"(?:python[\d.]{0,5}|node|ruby|perl)\Z")
_WRITES_FILE = re.compile(r"open\([^()\n]{1,200},\s{0,4}(?:mode=)?['\"][wa]b?['\"]|\.write_text\(|writeFileSync\(")
_FILE_NAME = re.compile(r"['\"]([\w./-]{1,200}\.[A-Za-z]{1,5})['\"]")
_PRINTS_FILE = re.compile(r"print\(open\([^()]{1,200}\)\.read\(\)\)\s{0,4}\Z")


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

    @property
    def lists_processes(self) -> bool:
        return self.role != "run" and ("ps" in self.programs or "pgrep" in self.programs)

    @property
    def shown(self) -> str | None:
        """The one file that it prints or searches."""
        files = [word for word in self.operands if _LOOKS_LIKE_FILE.match(word)]
        return files[-1] if files and self.role in ("read", "search") else None


@lru_cache(maxsize=64)
def command_of(command: str) -> Command:
    script = parse(command)
    if not script.understood:
        patches = patched_files(command)
        whole = " ".join(command.split())
        return Command("write" if patches else "run", whole, whole, written=patches, edited=patches, content=command)
    roles = _roles(script)
    weightiest: Role = next((role for role in _BY_WEIGHT if role in roles), "nothing")
    main_indexes = {index for index, role in enumerate(roles) if role == weightiest}
    main = [script.steps[index] for index in sorted(main_indexes)]
    feeders = feeders_of(script, main_indexes)
    core, inputs = _core_of_run(script, roles, feeders) if weightiest == "run" else _core_of_all_steps(script)
    writes = _writes(script, roles)
    folders = [step.words[0] for step in script.steps if step.program == "cd" and step.words]
    gits = [GitCommand(step) for step in script.steps if step.program == "git"]
    return Command(
        role=weightiest,
        core=core,
        action=" ".join([main[-1].program, *main[-1].operands[:1]]) if main else "",
        programs=tuple(step.program for step in script.steps),
        folder=folders[0] if folders else None,
        inputs=inputs,
        written=writes.paths,
        edited=writes.edits,
        content=writes.content,
        sleeps="wait" in roles,
        background=any(step.background for step in script.steps),
        answers_with_status=any(map(_is_predicate, script.steps)),
        ends_in_question=bool(script.steps) and _is_predicate(script.steps[-1]),
        hides_status=script.hides_status,
        moves_revision=any(git.moves_revision for git in gits),
        commits=any(git.verb == "commit" for git in gits),
        operands=_operands(main),
        searched=(*_operands(feeders), *inputs) if weightiest == "search" else (),
        routine=all(_ROUTINE.search(step.text) for step in main),
    )


def files_written_by(code: str) -> tuple[str, ...]:
    """The file that a snippet of Python or JavaScript plainly rewrites."""
    if not _WRITES_FILE.search(code):
        return ()
    name = _FILE_NAME.search(code)
    return (name[1],) if name else ()


_BY_WEIGHT: tuple[Role, ...] = ("run", "write", "search", "read", "wait", "setup", "nothing")


def _roles(script: Script) -> list[Role]:
    roles: list[Role] = []
    for step in script.steps:
        role = _role_of_program(step, script)
        # What a program prints is a log, but what a mere look prints is a file's new content.
        logs_a_run = any(roles[index] == "run" for index in step.upstream)
        saves_text = step.saves_output or (step.program == "tee" and bool(_tee_files(step)))
        if saves_text and role in ("read", "search", "nothing") and not logs_a_run:
            role = "write"
        roles.append(role)
    return roles


def _role_of_program(step: Step, script: Script) -> Role:
    name = step.program.lower()
    if name == "git":
        effect = GitCommand(step).effect
        return "write" if effect == "tidy" else effect
    if _shows_log(step):
        return "read"
    if name in _WRITERS or _edits_in_place(step):
        return "write"
    if _INTERPRETER.match(name):
        code = _inline_code(step, script)
        if _PRINTS_FILE.match(code):
            return "read"
        return "write" if _patches_a_file(code) else "run"
    if name in _SILENT:
        return "read" if step.expands else "nothing"
    for names, role in _ROLES:
        if name in names:
            return role
    return "run"


_ROLES: tuple[tuple[frozenset[str], Role], ...] = (
    (_SEARCHERS, "search"),
    (_READERS, "read"),
    (_WAITERS, "wait"),
    (_SETUP, "setup"),
)


def _shows_log(step: Step) -> bool:
    if step.program == "gh":
        return any(word.startswith("--log") for word in step.words) or step.words[1:2] == ("diff",)
    return step.program in ("journalctl", "dmesg") or (step.program in _CONTAINERS and "logs" in step.words[:3])


def _edits_in_place(step: Step) -> bool:
    return step.program in ("sed", "perl") and any(
        re.match(r"-[a-zA-Z0]{0,3}i|--in-place", word) for word in step.words
    )


def _inline_code(step: Step, script: Script) -> str:
    if step.words[:1] in (("-c",), ("-e",)):
        return "".join(step.words[1:2])
    return _heredocs_for(step, script) if step.words in ((), ("-",)) else ""


def _heredocs_for(step: Step, script: Script) -> str:
    """The step's own here-documents, or those of the step that is piped into it."""
    if step.upstream and not step.heredocs:
        step = script.steps[step.upstream[-1]]
    return "\n".join(step.heredocs)


def _patches_a_file(code: str) -> bool:
    return bool(files_written_by(code)) and ".read" in code


class _Writes(NamedTuple):
    paths: tuple[str, ...]
    edits: tuple[str, ...]
    content: str


def _writes(script: Script, roles: list[Role]) -> _Writes:
    paths: list[str] = []
    edits: list[str] = []
    authors: set[int] = set()
    for index, (step, role) in enumerate(zip(script.steps, roles, strict=True)):
        if role == "write":
            own_paths = _written(step, script)
            own_edits = edits_among(own_paths, step)
            paths += own_paths
            edits += own_edits
            if own_edits and (step.saves_output or step.program.lower() not in _FILE_MANAGERS):
                authors.add(index)
        if role != "run":
            paths += step.targets
    steps = [*feeders_of(script, authors), *(script.steps[index] for index in sorted(authors))]
    content = "\n".join([*(step.text for step in steps), *script.heredocs]) if authors else ""
    return _Writes(tuple(dict.fromkeys(paths)), tuple(dict.fromkeys(edits)), content)


def _written(step: Step, script: Script) -> tuple[str, ...]:
    if only_removes_or_makes(step):
        return tuple(word for word in step.operands if not word.isdecimal()) or (".",)  # a number is a mode or a size
    if step.program == "tee":
        return _tee_files(step)
    if step.saves_output:
        return step.targets
    if _INTERPRETER.match(step.program) and not _edits_in_place(step):
        return files_written_by(_inline_code(step, script))
    if patches := patched_files("\n".join([_heredocs_for(step, script), *step.words])):
        return patches
    return step.operands[-1:] or (".",)


def _tee_files(step: Step) -> tuple[str, ...]:
    return tuple(path for path in (*step.operands, *step.targets) if not path.startswith("/dev/"))


def _is_predicate(step: Step) -> bool:
    if step.program == "git":
        return GitCommand(step).answers_with_status
    return step.program.lower() in _PREDICATES or (step.program == "jq" and "-e" in step.words)


def _operands(steps: list[Step]) -> tuple[str, ...]:
    return tuple(word for step in steps for word in step.operands if not word.isdecimal())


# Journals hold digests of cores and inputs. A command that gets another text here is no longer known as a repeat.


def _core_of_run(script: Script, roles: list[Role], feeders: list[Step]) -> tuple[str, tuple[str, ...]]:
    """The core and the inputs of a command that runs a program. Only those programs and what they read count."""
    steps = [step for step, role in zip(script.steps, roles, strict=True) if role == "run" or step.program == "export"]
    texts = [step.text for step in steps]
    inputs = [*(step.text for step in feeders), *sources_of(script, [*steps, *feeders])]
    reads_standard_input = any(not step.words or "-" in step.words for step in steps)
    if reads_standard_input or "write" not in roles:
        texts += script.heredocs
    else:  # the here-document of a step that writes is an edit, and the same program runs after it
        inputs += [heredoc for step in (*feeders, *steps) for heredoc in step.heredocs]
    return "; ".join(texts), tuple(inputs)


def _core_of_all_steps(script: Script) -> tuple[str, tuple[str, ...]]:
    """The core and the inputs of any other command. There, `| tail` chooses what is looked at."""
    steps = [step for step in script.steps if step.program not in ("cd", "sleep")]
    texts = [" > ".join([step.text, *step.targets]) for step in steps]
    return "; ".join([*texts, *script.heredocs]), tuple(sources_of(script, steps))
