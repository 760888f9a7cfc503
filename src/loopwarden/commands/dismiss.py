"""`loopwarden dismiss`"""

import glob
import os
from pathlib import Path

import click
import tomlkit

from loopwarden.commands.choosing import chosen_runs
from loopwarden.commands.context import current_settings
from loopwarden.engine.cases import Case, pattern_of
from loopwarden.engine.messages import headline
from loopwarden.engine.patterns import STEP_SEPARATOR
from loopwarden.files import content_of, decoded, replace_file
from loopwarden.live.journal.entries import Dismissed
from loopwarden.live.rpc import add_to
from loopwarden.places import places
from loopwarden.redact import printable
from loopwarden.settings import file_layer, project_file
from loopwarden.views.snapshot import LiveRun


@click.command(short_help="Say that a loop is intended, and let the agent go on.")
@click.argument("run", required=False)
@click.option("--case", "case_id", type=int, help="Only the case with this id.")
@click.option("--always", is_flag=True, help="Also add its command to `allow` in the settings.")
def dismiss(run: str | None, case_id: int | None, always: bool) -> None:
    """Dismiss the open cases of RUN (the start of its id), or of this project's runs, or else of all."""
    if always:
        current_settings()  # a file with a mistake is not ours to rewrite
    chosen = [(each, case) for each in chosen_runs(run) for case in each.open_cases if case_id in (None, case.id)]
    for each, case in chosen:
        add_to(each.id, [Dismissed(case.id)])
        click.echo(printable(f"Dismissed: {headline(case)}"))
        if always:
            _allow(case, _folder_of(each))
    if not chosen:
        click.echo("No open case.")


def _folder_of(run: LiveRun) -> Path:
    if run.project and Path(run.project).is_dir():
        return Path(run.project)
    return Path.cwd()


def _allow(case: Case, project: Path) -> None:
    command = case.evidence.command
    if not command:
        click.echo(f"It has no command to allow. Set `{case.kind} = false` under [detectors] instead.")
        return
    # The repository's list, where there is one, hides the user's.
    path = project_file(project)
    path = path if "allow" in file_layer(path).values else places(os.environ).settings_file
    file = decoded(content_of(path) or b"")
    document = tomlkit.parse(file.text)
    allowed = document.setdefault("allow", tomlkit.array())
    commands = command.split(STEP_SEPARATOR) if pattern_of(case).has_steps else [command]
    for pattern in map(glob.escape, commands):
        if pattern not in allowed:
            allowed.append(pattern)
            click.echo(printable(f"Allowed {pattern!r} in {path}"))
    replace_file(path, file.encoded(tomlkit.dumps(document)))
