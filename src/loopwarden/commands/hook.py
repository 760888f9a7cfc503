"""`loopwarden hook`. A real hook never gets here: `main` hands it straight to the client."""

import click

from loopwarden.hosts import HOSTS
from loopwarden.hosts.install_plan import hook_command


@click.command(short_help="Answer one hook payload from an agent.", context_settings={"ignore_unknown_options": True})
@click.argument("words", nargs=-1, metavar="HOST")
@click.option("--print-command", is_flag=True, help="Print the shell command that `install` registers.")
def hook(words: tuple[str, ...], print_command: bool) -> None:
    """Read one payload of HOST on standard input, and write its reply. Always exits 0."""
    names_one_host = len(words) == 1 and words[0] in HOSTS
    if print_command and names_one_host:
        click.echo(hook_command(words[0]))
    else:
        click.echo(f"Usage: loopwarden hook {'|'.join(HOSTS)} [--print-command]. Hooks need Linux or macOS.", err=True)
