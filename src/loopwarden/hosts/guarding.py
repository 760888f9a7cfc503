"""How a host gets our hooks for one job, while its settings stay as they are."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from loopwarden.decoding.fields import Record
from loopwarden.hosts.install_plan import InstallPlan, hook_command
from loopwarden.hosts.site import Obstacle, Site

CHANNEL = "guard"  # the word that tells these hooks from installed ones
PLUGIN_NAME = "loopwarden-guard"


class Start(NamedTuple):
    """A host's program, about to be started."""

    arguments: list[str]
    environment: Mapping[str, str]
    folder: Path  # empty and private, and there until the job ends


class Guarding(NamedTuple):
    """The functions may write into the start's folder. They raise `InstallError` or `OSError`."""

    variables: Callable[[Start], dict[str, str]] = lambda start: {}
    arguments: Callable[[Start], list[str]] = lambda start: start.arguments
    # What keeps the hooks from running with these arguments.
    warnings: Callable[[list[str], Site], Iterable[str]] = lambda arguments, site: ()
    # A copy goes stale, so it is made anew at each start. Other hosts' variables can be set for a whole script.
    copies_settings: bool = False


def guard_handlers(host: str, plan: InstallPlan) -> dict[str, Record]:
    """By event, the handler that `install` would register, with the guard's word in its command."""
    return {event: handler | {"command": hook_command(host, CHANNEL)} for event, handler in plan.hooks.items()}


def options_in(arguments: list[str]) -> list[str]:
    """The arguments that a program may take for options."""
    if "--" in arguments:
        return arguments[: arguments.index("--")]
    return arguments


def values_of(option: str, arguments: list[str]) -> list[str]:
    """What is given as `--option VALUE` or `--option=VALUE`."""
    options = options_in(arguments)
    values = []
    for word, following in zip(options, [*options[1:], ""], strict=False):
        name, equals, joined = word.partition("=")
        if name == option:
            values.append(joined if equals else following)
    return values


def obstacle_warnings(obstacles: Iterable[Obstacle]) -> list[str]:
    return [f"{each.text}. {each.fix}" for each in obstacles if each.effect == "broken"]


def sandbox_warnings(arguments: list[str]) -> Iterator[str]:
    if values_of("--sandbox", arguments) or values_of("-s", arguments):
        yield "with --sandbox the hooks would run inside the sandbox, where loopwarden may be out of reach."


def flag_warnings(flags: Iterable[str], arguments: list[str]) -> list[str]:
    return [f"with {flag} no hook runs. Leave it out." for flag in flags if values_of(flag, arguments)]
