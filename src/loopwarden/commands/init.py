"""`loopwarden init`"""

import os
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path

import click

from loopwarden.commands.context import WRONG_USAGE
from loopwarden.commands.install import show_done
from loopwarden.gates.trust import approval_of, digest_of
from loopwarden.hosts import HOSTS
from loopwarden.installing.check_proposal import proposed_check
from loopwarden.installing.project_file import can_take_a_check
from loopwarden.installing.rollout import Outcome, Rollout, chosen_hooks
from loopwarden.installing.team import TeamHooks
from loopwarden.places import PROJECT_FILE, home_folder, places, repository_root
from loopwarden.redact import printable
from loopwarden.settings import Check, file_layer, lenient_settings


class WrongFolder(click.ClickException):
    exit_code = WRONG_USAGE


def _sound_command(context: click.Context, option: click.Parameter, command: str | None) -> str | None:
    if command is None:
        return None
    if not command.strip():
        raise click.BadParameter('it needs a command, such as "pytest -q".')
    try:
        command.encode()
    except UnicodeError as error:
        raise click.BadParameter("it is not UTF-8 text.") from error
    return command


@click.command(short_help="Set this repository up for a team.")
@click.option("--yes", is_flag=True, help="Ask nothing. Only --check then declares a check.")
@click.option(
    "--host",
    "hosts",
    type=click.Choice(HOSTS),
    multiple=True,
    help="An agent to write hooks for; can be repeated. The default is those that have them already, or else all.",
)
@click.option("--check", metavar="COMMAND", callback=_sound_command, help="What must pass before a turn may end.")
def init(yes: bool, hosts: tuple[str, ...], check: str | None) -> None:
    """Write .loopwarden.toml, hooks and ignore rules that can be committed. What is there stays, and it is safe to
    repeat.

    At a terminal it may propose a check. It approves none: each person does that with `loopwarden trust`.
    """
    root = _repository()
    hooks = chosen_hooks(root, hosts)
    rollout = Rollout(root, hooks, os.environ)
    can_ask = not yes and sys.stdin is not None and sys.stdin.isatty() and sys.stdout.isatty()
    if check is None and can_ask:
        check = _confirmed_check(root)
    outcome = rollout.carry_out(check)
    show_done(outcome.changes)
    declared = lenient_settings(root, os.environ)[0].check
    for line in (*_next_steps(root, hooks, outcome), _about_the_check(root, declared)):
        click.echo(printable(line))
    for warning in (*_settings_warnings(root, declared, check), *outcome.warnings):
        click.echo(printable(f"Warning: {warning}"), err=True)


def _repository() -> Path:
    root = repository_root(Path.cwd())
    if root is None:
        raise WrongFolder(
            "this folder is in no git repository. Run `git init` first, or `loopwarden install HOST` for yourself."
        )
    if root.resolve() == home_folder(os.environ).resolve():
        raise WrongFolder(
            "this repository is your home folder, where the agents' settings are your own. "
            "Run `loopwarden install HOST`, or `init` in a project's repository."
        )
    return root


def _confirmed_check(root: Path) -> str | None:
    proposal = proposed_check(root)
    if proposal is None or not can_take_a_check(root):
        return None
    click.echo(f"A check keeps an agent's turn from ending while it is red. {proposal.file} suggests one.")
    if click.confirm(f"Declare `{proposal.command}` as the check?"):
        return proposal.command
    return None


def _next_steps(root: Path, hooks: list[TeamHooks], outcome: Outcome) -> Iterator[str]:
    yield "" if outcome.changes else "Already set up."
    where = "" if root == Path.cwd() else f", in {root}"
    yield f"For your team to have it{where}, commit: {shlex.join(outcome.to_commit)}"
    for each in hooks:
        if each.plan.advice:
            yield f"{each.host.title}: {each.plan.advice}"
    yield "`loopwarden doctor` says whether the hooks run for you."


def _about_the_check(root: Path, declared: Check | None) -> str:
    if declared is None:
        proposal = proposed_check(root)
        example = shlex.quote(proposal.command) if proposal else "COMMAND"
        return f"No check is declared. To declare one: loopwarden init --check {example}"
    if digest_of(declared) in approval_of(root, places(os.environ).state).checks:
        return "You have approved the check. Each teammate does that with `loopwarden trust`."
    return "The check runs only for those who have approved it, you included: run `loopwarden trust`."


def _settings_warnings(root: Path, declared: Check | None, wanted: str | None) -> Iterator[str]:
    yield from file_layer(root / PROJECT_FILE).mistakes
    if declared is None:
        return
    if wanted and wanted != declared.line:
        yield f"--check was not used: {PROJECT_FILE} declares `{declared.line}` already. Edit it there."
    if any(f"{folder}/" in declared.line for folder in (root, home_folder(os.environ))):
        yield "The check names a folder of this machine. It runs in the repository's root, so make the path relative."
