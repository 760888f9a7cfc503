"""`loopwarden explain`"""

import sys
from pathlib import Path

import click

from loopwarden.commands.context import console
from loopwarden.engine.failures.assessment import Assessment, assess, failure
from loopwarden.engine.failures.noise import lines_of
from loopwarden.files import decoded
from loopwarden.redact import printable
from loopwarden.views.explanation import print_one, print_two


@click.command(short_help="Show what a failure's fingerprint keeps, or why two differ.")
@click.argument("file", type=click.Path(readable=False, allow_dash=True))
@click.argument("other", type=click.Path(readable=False, allow_dash=True), required=False)
@click.option("--command", default="", help="The command that printed the output.")
@click.option("--exit-code", type=int, help="Its exit status.")
def explain(file: str, other: str | None, command: str, exit_code: int | None) -> None:
    """Show what the fingerprint of a failure keeps, or why two failures differ.

    FILE and OTHER each hold a command's output; - is standard input. Without --command or --exit-code, output
    that has no passing summary is taken to be a failure.

    \b
    Example:
      pytest > before.txt; pytest > after.txt
      loopwarden explain before.txt after.txt
    """
    first = _assess(_read(file), command, exit_code)
    if other is None:
        print_one(console(), file, first)
    else:
        print_two(console(), (file, other), first, _assess(_read(other), command, exit_code))


def _assess(output: str, command: str, exit_code: int | None) -> Assessment:
    result = assess(command, output, exit_code)
    has_only_output = not command and exit_code is None
    is_undecided = result.outcome == "unknown" and bool(output.strip())
    if has_only_output and is_undecided:
        return failure(lines_of(output), None, "assumed, since no exit status was given")
    return result


def _read(name: str) -> str:
    try:
        data = sys.stdin.buffer.read() if name == "-" else Path(name).read_bytes()
    except OSError as error:
        raise click.ClickException(printable(f"cannot read {name}: {error.strerror}")) from error
    text = decoded(data, "replace").text
    if "\0" in text[:1000]:
        raise click.ClickException(printable(f"cannot read {name}: it is not UTF-8 text, nor UTF-16 or UTF-32"))
    return text
