"""Which host a command starts, behind whatever wrappers and package runners."""

from collections.abc import Sequence
from typing import NamedTuple

from loopwarden.engine.shell.wrappers import unwrapped
from loopwarden.hosts import all_hosts
from loopwarden.hosts.spec import Host

_PACKAGE_RUNNERS = (
    ("npx",),
    ("bunx",),
    ("pnpx",),
    ("bun", "x"),
    ("pnpm", "dlx"),
    ("pnpm", "exec"),
    ("yarn", "dlx"),
    ("yarn", "exec"),
)
_NPM_RUNNERS = (("npm", "exec"), ("npm", "x"))  # these take every option for their own, up to a `--`
_RUNNER_OPTIONS_WITH_VALUE = ("-p", "--package", "-w", "--workspace", "--prefix", "--cache", "--registry")
_RUNNER_OPTIONS_WITH_SCRIPT = ("-c", "--call", "--shell-mode")


class HostCommand(NamedTuple):
    host: Host
    head: list[str]  # the host's program, and what stands before it
    arguments: list[str]  # the host's own


def host_command(words: Sequence[str]) -> HostCommand | None:
    program, arguments = _program_in(list(words))
    head = list(words[: len(words) - len(arguments)])
    own_word = next((word for word in reversed(head) if word.rpartition("/")[2] == program), None)
    if own_word is None:  # `env -S` splits one word into several
        return None
    name = program.partition("@")[0]
    names = {name, own_word.removesuffix(program) + name}
    host = next((host for host in all_hosts() if names & {host.program, *host.packages}), None)
    return HostCommand(host, head, arguments) if host else None


def _program_in(words: list[str]) -> tuple[str, list[str]]:
    """The name of the program or package that does the work, and its arguments."""
    program, arguments = unwrapped(words)
    command = (program, *arguments)
    if command[:2] in _NPM_RUNNERS and "--" in command:
        program, rest = _program_in(_after_runner_options(list(command[2:])))
        return program, rest[1:] if rest[:1] == ["--"] else rest
    for runner in _PACKAGE_RUNNERS:
        if command[: len(runner)] == runner:
            return _program_in(_after_runner_options(list(command[len(runner) :])))
    return program, list(arguments)


def _after_runner_options(words: list[str]) -> list[str]:
    while words and words[0].startswith("-"):
        option = words.pop(0)
        if option in _RUNNER_OPTIONS_WITH_SCRIPT:
            return []
        if option in _RUNNER_OPTIONS_WITH_VALUE:
            del words[:1]
    return words
