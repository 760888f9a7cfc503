"""`loopwarden run`"""

import sys
from importlib.util import find_spec

import click

from loopwarden.redact import excerpt
from loopwarden.units import DAY

_HELP = """Run COMMAND as it would run by itself, and warn on standard error when its output loops.

{hosts} are judged by their own transcript, not by their screen.

With --guard it is an unattended job. Its agent gets hooks for this run, climbs the whole ladder and is held to a
budget. The exit status is then that of `status --check`: 3 stopped, 4 red or unverified, 5 not watched. If none of
these holds, it is COMMAND's own.

\b
Examples:
  loopwarden run -- {program}
  loopwarden run -kill -threshold 5 -- ./agent.sh
  loopwarden run --guard --max-dollars 5 -- {program} -p "Fix the build"
"""

_SHORTEST_GRACE = 0.001  # seconds; a timer of 0 would never go off
_QUOTED_PROGRAM = 60  # characters
_MAX_LIMIT = 10**9

# How Go's `flag` package spells the value in `-kill=true`.
_TRUE = ("1", "t", "T", "true", "TRUE", "True")
_FALSE = ("0", "f", "F", "false", "FALSE", "False")


def _limit(ctx: click.Context, param: click.Parameter, number: float | None) -> float | None:
    """`FloatRange` lets "nan" through, which no amount would ever reach."""
    if number is not None and not 0 <= number <= _MAX_LIMIT:
        raise click.BadParameter(f"{number:g} is not a number from 0 to {_MAX_LIMIT:,}.")
    return number


class _RunCommand(click.Command):
    """Takes `-kill=true` and `-quiet=false` too, but only before the command, whose words are its own."""

    def format_help_text(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """The hosts are loaded only here, since they would delay the start of every wrapped command."""
        from loopwarden.hosts import all_hosts, example_host, titles_of

        self.help = _HELP.format(hosts=titles_of(all_hosts(), "and"), program=example_host().program)
        super().format_help_text(ctx, formatter)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        options = {name: option for option in self.params if isinstance(option, click.Option) for name in option.opts}
        flags: list[str] = []
        switches: dict[click.Option, bool] = {}
        rest = list(args)
        while rest and _is_flag(rest[0]):
            word = rest.pop(0)
            name, equals, value = word.partition("=")
            option = options.get(name)
            is_on_or_off = not equals or value in _TRUE + _FALSE
            if option is None:
                flags.append(word)
            elif option.is_flag and is_on_or_off:
                switches[option] = value not in _FALSE
            elif rest and not equals:
                flags += [word, rest.pop(0)]
            else:
                flags.append(word)
        switched_on = [option.opts[0] for option, is_on in switches.items() if is_on]
        return super().parse_args(ctx, [*switched_on, *flags, *rest])


def _is_flag(word: str) -> bool:
    return word.startswith("-") and word not in ("-", "--")


@click.command(
    cls=_RunCommand,
    short_help="Wrap a command, and warn when it loops.",
    context_settings={"allow_interspersed_args": False},
)
@click.option(
    "--threshold", "-threshold", type=click.IntRange(2), metavar="N", help="Repeats that make a loop (default 3)."
)
@click.option(
    "--window", "-window", type=click.IntRange(1), default=50, metavar="N", help="Recent distinct lines (default 50)."
)
@click.option("--kill", "-kill", is_flag=True, help="On a loop, send SIGINT to the command's group, and exit 3.")
@click.option(
    "--kill-after",
    "-kill-after",
    type=click.FloatRange(0, DAY),
    metavar="SECONDS",
    help="As --kill, with SIGKILL if it goes on.",
)
@click.option("--quiet", "-quiet", is_flag=True, help="No banner at the start, and no verdict that is fine.")
@click.option("--guard", is_flag=True, help="Run an unattended job under the ladder and a budget.")
@click.option(
    "--max-dollars", type=float, callback=_limit, metavar="X", help="With --guard: stop the job at this cost."
)
@click.option(
    "--max-minutes", type=float, callback=_limit, metavar="X", help="With --guard: stop any command after this long."
)
@click.option("--max-calls", type=click.IntRange(0, _MAX_LIMIT), metavar="N", help="With --guard: allow so many calls.")
@click.option("--host", metavar="HOST", help="With --guard: the agent that COMMAND starts, if it is a script.")
@click.argument("command", nargs=-1, required=True, type=click.UNPROCESSED)
def run(
    threshold: int | None,
    window: int,
    kill: bool,
    kill_after: float | None,
    quiet: bool,
    guard: bool,
    max_dollars: float | None,
    max_minutes: float | None,
    max_calls: int | None,
    host: str | None,
    command: tuple[str, ...],
) -> None:
    from loopwarden.terminal.outlet import tell
    from loopwarden.terminal.protocol import Watching
    from loopwarden.terminal.wrapper import Killing, wrap

    if kill_after is not None:
        kill, kill_after = True, max(kill_after, _SHORTEST_GRACE)
    killing = Killing(kill, kill_after)
    watching = Watching(list(command), threshold, window, is_killed_on_loop=kill)
    if guard:
        from loopwarden.commands import guarding
        from loopwarden.settings import Budget

        limits = Budget(dollars=max_dollars, minutes=max_minutes, calls=max_calls)
        sys.exit(guarding.guard(watching, killing, limits, host, quiet=quiet))
    if any(value is not None for value in (max_dollars, max_minutes, max_calls, host)):
        raise click.UsageError("--max-dollars, --max-minutes, --max-calls and --host need --guard.")
    if not quiet:
        action = "interrupts it" if killing.on_loop else "warns"
        tell(f"loopwarden: watching {excerpt(command[0], _QUOTED_PROGRAM)}, and {action} if it goes round in circles\n")
        if find_spec("avt") is None:
            tell("loopwarden: pyavt is not installed, so output that redraws is not analysed\n")
    sys.exit(wrap(watching, killing))
