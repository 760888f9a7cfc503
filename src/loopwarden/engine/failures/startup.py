"""What a shell prints as it starts. A broken profile puts the same complaint into every command's output."""

from loopwarden.engine.shell.command import Command
from loopwarden.regexes import regex
from loopwarden.stems import has_any

_MANAGERS = "pyenv|rbenv|nodenv|jenv|nvm|fnm|rvm|asdf|mise|direnv|starship|zoxide|brew|conda|compdef|compinit|complete"
_PROFILE = (
    r"(?:\.(?:zshrc|zshenv|zprofile|zlogin|bashrc|bash_profile|bash_aliases|profile|cargo/env)|config\.fish"
    r"|/etc/(?:profile|zshrc|zprofile|bash\.bashrc)|shellenv\.sh|nvm\.sh"
    r"|(?:profile\.d|\.oh-my-zsh|\.zsh|\.sdkman|completions?)/[^\s:]{1,200})"
)
_COMPLAINT = (
    r"(?i:not found|no such file|not permitted|permission denied|read-only file|parse error|syntax error|bad |can't"
    r"|cannot|unbound|not set|invalid|unknown)"
)
_SHELL = r"(?:\S{0,40}/)?-?(?:ba|z|da)?sh: (?:(?:line )?\d{1,6}: )?"

_STARTUP_LINES = (
    rf"(?:{_SHELL})?[^\s:]{{0,200}}{_PROFILE}(?::(?:[\w.]{{1,20}}:)?\d{{1,6}}| \(line \d{{1,6}}\))?: "
    rf".{{0,300}}{_COMPLAINT}",
    rf"{_SHELL}(?:cannot set terminal process group|no job control|can't access tty|warning: setlocale)",
    rf"{_SHELL}.{{0,200}}no version information available",
    r"(?:zsh )?(?:compinit|compdef|compdump|compaudit|complete)(?::\d{1,6})?: ",
    r"\S{1,60}:(?:\w{1,20}:)?\d{1,6}: can't change option: (?:monitor|zle)",
    r"(?:locale: Cannot set LC_|manpath: can't set the locale|perl: warning: .{0,60}locale)",
    r"(?:tput: No value for \$TERM|mesg: ttyname failed|stty: .{0,60}(?:Inappropriate ioctl|isn't a terminal))",
    r"direnv: (?:loading|unloading|export|using|error .{1,300} is blocked)",
    r"(?:pyenv|rbenv|nodenv): cannot rehash",
    r"nvm is not compatible with|Run `(?:nvm use --delete-prefix|npm config delete prefix|unset \w{1,30}`)",
    r'N/A: version "[^"]{1,60}" is not yet installed|You need to run .nvm install',
    r"Error while loading conda entry point",
)
_STARTUP_LINE = regex("|".join(f"(?:{line})" for line in _STARTUP_LINES))
_MISSING_MANAGER = regex(
    rf"(?:{_SHELL}|\S{{1,200}}:\d{{1,6}}: )(?:command not found: ({_MANAGERS})|({_MANAGERS}): (?:command )?not found)$"
)
# Every match of the two has one of these, and most outputs have none.
_STARTUP_WORDS = (
    *("sh: ", "shrc", ".zsh", ".zlogin", "profile", ".bash_aliases", "cargo/env", ".fish", "shellenv", "nvm", ".oh-my"),
    *(".sdkman", "complet", "compinit", "compdef", "compdump", "compaudit", "change option", "locale", "tput: "),
    *("mesg: ", "stty: ", "direnv: ", "rehash", "Run `", "N/A: ", "conda entry", "not found"),
)

_POWERSHELL_PROFILE = "profile.ps1"
_POWERSHELL_ERROR_LINES = 14  # at most, as it wraps them
_POWERSHELL_FRAME = regex(r"(?:Line| {0,8}\d{0,6}) \|")
_STARTERS = frozenset(f"source|.|bash|zsh|sh|fish|{_MANAGERS}".split("|"))


def without_startup(lines: list[str], command: Command) -> list[str]:
    """The lines that are the command's own. To one that only loads a profile, or runs such a tool, all are."""
    text = "\n".join(lines)
    if _POWERSHELL_PROFILE in text and "profile" not in command.core.lower():
        lines = _after_powershell_errors(lines)
    if not has_any(text, _STARTUP_WORDS) or _is_about_startup(command):
        return lines
    return [line for line in lines if not _is_from_startup(line, command)] or [""]


def _is_about_startup(command: Command) -> bool:
    """`bash build.sh` and `conda run pytest` are about something else."""
    if _STARTERS.isdisjoint(command.programs):
        return False
    return command.role != "run" or command.action.endswith(("rc", "profile", " allow", " rehash", " exit"))


def _is_from_startup(line: str, command: Command) -> bool:
    if ":" not in line and "nvm" not in line:
        return False
    if missing := _MISSING_MANAGER.match(line):
        return (missing[1] or missing[2]) not in command.core
    return bool(_STARTUP_LINE.match(line))


def _after_powershell_errors(lines: list[str]) -> list[str]:
    """PowerShell gives each error several lines. Those of a profile come first, and name it."""
    start = 0
    while length := _length_of_profile_error(lines[start : start + _POWERSHELL_ERROR_LINES]):
        start += length
    return lines[start:] or [""]


def _length_of_profile_error(lines: list[str]) -> int:
    ends = (index for index in range(len(lines)) if _ends_powershell_error(lines, index))
    length = next(ends, -1) + 1
    return length if _POWERSHELL_PROFILE in "".join(lines[:length]) else 0


def _ends_powershell_error(lines: list[str], index: int) -> bool:
    if _POWERSHELL_FRAME.match(lines[index]):  # from version 7 on
        return not any(map(_POWERSHELL_FRAME.match, lines[index + 1 : index + 2]))
    return "FullyQualifiedErrorId" in lines[index]
