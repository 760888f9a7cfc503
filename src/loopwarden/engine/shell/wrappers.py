"""Programs that run the rest of their words as a command."""

from collections import deque
from typing import NamedTuple

from loopwarden.regexes import regex


class _Wrapper(NamedTuple):
    short: str = ""  # the letters of the options that take a value
    long: str = ""  # the long options that do
    operands: int = 0  # plain words in front of the command, such as a duration
    asks: str = ""  # the letters of the options with which it only tells about the command


_TIMEOUT = _Wrapper("sk", "signal kill-after", operands=1)
_TIME = _Wrapper("fo", "format output")
_WRAPPERS = {
    "sudo": _Wrapper(
        "CDRTUacghprtu",
        "chdir chroot close-from command-timeout group host other-user prompt role type user",
        asks="el",
    ),
    "doas": _Wrapper("Cau"),
    "runuser": _Wrapper("Ggu", "group supp-group user"),
    "env": _Wrapper("CPau", "argv0 chdir unset"),
    "command": _Wrapper(asks="vV"),
    "exec": _Wrapper("a"),
    "timeout": _TIMEOUT,
    "gtimeout": _TIMEOUT,
    "time": _TIME,
    "gtime": _TIME,
    "nice": _Wrapper("n", "adjustment"),
    "ionice": _Wrapper("cn", "class classdata", asks="p"),
    "chrt": _Wrapper("DPT", "sched-deadline sched-period sched-runtime", operands=1, asks="p"),
    "taskset": _Wrapper(operands=1, asks="p"),
    "flock": _Wrapper("Ew", "conflict-exit-code timeout wait", operands=1),
    "stdbuf": _Wrapper("eio", "error input output"),
    "xargs": _Wrapper("EIJLPRSadns", "arg-file delimiter max-args max-chars max-procs process-slot-var"),
    "caffeinate": _Wrapper("tw"),
    "xvfb-run": _Wrapper("efnpsw", "auth-file error-file server-args server-num wait xauth-protocol"),
    **dict.fromkeys(("builtin", "busybox", "chronic", "noglob", "nohup", "setsid", "unbuffer"), _Wrapper()),
}
_ASSIGNMENT = regex(r"[A-Za-z_][\w.-]{0,200}=")


def unwrapped(words: list[str]) -> tuple[str, tuple[str, ...]]:
    """The name of the program that does the work, and its arguments."""
    rest = deque(words)
    while rest:
        program = rest.popleft().removeprefix("\\").rpartition("/")[2]
        arguments = tuple(rest)
        runs_a_command = program in _WRAPPERS and _skip_to_command(program, rest)
        if not runs_a_command:
            return program, arguments
    return "", ()


def _skip_to_command(program: str, words: deque[str]) -> bool:
    """Drop the wrapper's own words. False if it runs no command."""
    if not _skip_options(program, words):
        return False
    for _ in range(min(_WRAPPERS[program].operands, len(words))):
        words.popleft()
    while words and _stands_before_command(words[0]):
        words.popleft()
    return bool(words) and not words[0].startswith("-")


def _skip_options(program: str, words: deque[str]) -> bool:
    """Drop the wrapper's options and their values. False if they leave no command to run."""
    wrapper = _WRAPPERS[program]
    while words and words[0].startswith("-"):
        option = words.popleft()
        if option == "--":
            break
        if not words or _only_asks(wrapper, option):
            return False
        if program == "env" and option in ("-S", "--split-string"):
            words.extendleft(reversed(words.popleft().split()))
        elif _value_follows(wrapper, option):
            words.popleft()
    return True


def _stands_before_command(word: str) -> bool:
    return word == "--" or bool(_ASSIGNMENT.match(word))


def _flags(wrapper: _Wrapper, option: str) -> str:
    """The letters in a cluster such as `-Eudeploy`, without the value that may be joined to the last of them."""
    letters = option[1:]
    for index, letter in enumerate(letters):
        if letter in wrapper.short:
            return letters[: index + 1]
    return letters


def _only_asks(wrapper: _Wrapper, option: str) -> bool:
    if option.startswith("--"):
        return False
    return any(letter in wrapper.asks for letter in _flags(wrapper, option))


def _value_follows(wrapper: _Wrapper, option: str) -> bool:
    if option.startswith("--"):
        return option[2:] in wrapper.long.split()
    has_joined_value = _flags(wrapper, option) != option[1:]
    return option[-1] in wrapper.short and not has_joined_value
