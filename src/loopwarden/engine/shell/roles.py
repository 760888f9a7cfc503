"""What each step of a command line is for, by its program."""

from typing import Literal

from loopwarden.engine.shell import snippets
from loopwarden.engine.shell.git import GitCommand
from loopwarden.engine.shell.script import Script, Step
from loopwarden.regexes import regex

Role = Literal["run", "write", "search", "read", "wait", "nothing", "setup"]

_BY_WEIGHT: tuple[Role, ...] = ("run", "write", "search", "read", "wait", "setup", "nothing")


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
FILE_MANAGERS = _names("""
    cp mv rm rmdir unlink mkdir touch ln chmod truncate git Remove-Item Move-Item Copy-Item New-Item
""")
_WRITERS = FILE_MANAGERS | _names("patch apply_patch applypatch Set-Content Add-Content Out-File")
_SILENT = _names("true : echo printf clear Write-Host Write-Output")
_SETUP = _names("cd pushd popd export set unset source . Set-Location")
_WAITERS = _names("sleep wait Start-Sleep")
_CONTAINERS = _names("docker docker-compose podman kubectl")

_USUAL_ROLES: dict[str, Role] = {
    **dict.fromkeys(_WRITERS, "write"),
    **dict.fromkeys(_SEARCHERS, "search"),
    **dict.fromkeys(_READERS, "read"),
    **dict.fromkeys(_WAITERS, "wait"),
    **dict.fromkeys(_SETUP, "setup"),
}

# Exit status 1 is their way of answering "no".
_PREDICATES = _names("grep egrep fgrep zgrep rg ag ack diff cmp test which type command pgrep pkill lsof findstr where")

_IN_PLACE = regex(r"-[a-zA-Z0]{0,3}i|--in-place")


def roles_of(script: Script) -> list[Role]:
    """The role of each step."""
    roles: list[Role] = []
    for step in script.steps:
        role = _role_of_program(step, script)
        if role in ("read", "search", "nothing") and _saves_text(step):
            # What a program prints is a log, but what a mere look prints is a file's new content.
            logs_a_run = any(roles[index] == "run" for index in step.upstream)
            if not logs_a_run:
                role = "write"
        roles.append(role)
    return roles


def weightiest(roles: list[Role]) -> Role:
    return min(roles, key=_BY_WEIGHT.index, default="nothing")


def answers_with_status(step: Step) -> bool:
    if step.program == "git":
        return GitCommand(step).answers_with_status
    if step.program == "jq":
        return "-e" in step.words
    return step.program.lower() in _PREDICATES


def edits_in_place(step: Step) -> bool:
    words = (step.program, *step.words)
    if step.program == "find" and "-exec" in words[:-1]:
        words = words[words.index("-exec") + 1 :]
    return words[0] in ("sed", "gsed", "perl") and any(map(_IN_PLACE.match, words))


def sends_keys(step: Step) -> bool:
    if step.program == "tmux":
        return "send-keys" in step.words or "send" in step.words
    return step.program == "screen" and "stuff" in step.words


def files_of_tee(step: Step) -> tuple[str, ...]:
    return tuple(path for path in (*step.operands, *step.targets) if not path.startswith("/dev/"))


def _role_of_program(step: Step, script: Script) -> Role:
    name = step.program.lower()
    if name == "git":
        effect = GitCommand(step).effect
        return "write" if effect == "tidy" else effect
    if _shows_log(step):
        return "read"
    if edits_in_place(step):
        return "write"
    if snippets.is_interpreter(name):
        return _role_of_snippet(snippets.snippet_of(step, script))
    if name in _SILENT:
        return "read" if step.expands else "nothing"
    return _USUAL_ROLES.get(name, "run")


def _role_of_snippet(code: str) -> Role:
    if snippets.only_prints_a_file(code):
        return "read"
    if snippets.patches_a_file(code):
        return "write"
    return "run"


def _shows_log(step: Step) -> bool:
    if step.program == "gh":
        shows_diff = step.words[1:2] == ("diff",)  # as in `gh pr diff`
        return shows_diff or any(word.startswith("--log") for word in step.words)
    if step.program in _CONTAINERS:
        return "logs" in step.words[:3]
    return step.program in ("journalctl", "dmesg")


def _saves_text(step: Step) -> bool:
    if step.saves_output:
        return True
    return step.program == "tee" and bool(files_of_tee(step))
