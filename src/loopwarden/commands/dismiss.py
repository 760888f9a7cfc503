"""`loopwarden dismiss`"""

import glob
import os
import time
from pathlib import Path

import click
import tomlkit

from loopwarden.budget.entries import Lifted
from loopwarden.commands.choosing import chosen_runs, run_named
from loopwarden.commands.context import current_settings
from loopwarden.digests import digest
from loopwarden.engine.cases import Case, pattern_of
from loopwarden.engine.messages import headline
from loopwarden.engine.patterns import STEP_SEPARATOR
from loopwarden.files import content_of, decoded, replace_file
from loopwarden.live.journal.entries import Dismissed
from loopwarden.live.rpc import add_to
from loopwarden.places import places, real_project
from loopwarden.redact import printable
from loopwarden.settings.silences import Silence, add_silence
from loopwarden.views.budget_text import amounts
from loopwarden.views.case_handle import arguments_for
from loopwarden.views.snapshot import LiveRun

_ID_LENGTH = 6


@click.command(short_help="Let an agent go on: its loop is intended, or it may spend more.")
@click.argument("run", required=False)
@click.option("--case", "case_id", type=int, help="Only the case with this id, as its card gives it.")
@click.option("--silence", is_flag=True, help="From now on, this failure opens no case in this project.")
@click.option("--always", is_flag=True, help="From now on, this command opens no case, whatever fails, in any project.")
@click.option("--run", "run_id", metavar="ID", help="Which run, where RUN is a file that holds several.")
def dismiss(run: str | None, case_id: int | None, silence: bool, always: bool, run_id: str | None) -> None:
    """Dismiss the open cases of RUN (the start of its id), or of this project's runs, or else of all.

    A run that was stopped at its budget may then use as much again.

    With --silence and --case, the case may be closed, and RUN may be a transcript. `loopwarden silences` lists what
    is silenced, and undoes it.
    """
    if silence and always:
        raise click.UsageError("Give --silence or --always, not both.")
    if silence or always:
        current_settings()  # a file with a mistake is not ours to rewrite
    is_recorded = run is not None and (os.path.lexists(run) or (silence and run_named(run) is None))
    if run and is_recorded:
        _silence_recorded(run, run_id, case_id, silence=silence)
        return
    takes_closed = silence and run is not None and case_id is not None
    runs = chosen_runs(run)
    chosen = [
        (each, case)
        for each in runs
        for case in (each.cases if takes_closed else each.open_cases)
        if case_id in (None, case.id)
    ]
    for each, case in chosen:
        _dismiss_live(each, case, silence=silence, always=always)
    is_only_about_loops = silence or always or case_id is not None
    at_limit = [each for each in runs if each.stop and each.stop.cause == "budget" and not is_only_about_loops]
    for each in at_limit:
        _lift_budget(each)
    if not (chosen or at_limit):
        click.echo("No open case.")


def _lift_budget(run: LiveRun) -> None:
    add_to(run.id, [Lifted()])
    reached = "".join(f" It had used {amounts(gauge)}." for gauge in run.budget if gauge.is_reached)
    click.echo(printable(f"Lifted the budget of {run.id}.{reached} It may use as much again."))


def _dismiss_live(run: LiveRun, case: Case, *, silence: bool, always: bool) -> None:
    if case.status == "open":
        add_to(run.id, [Dismissed(case.id)])
        click.echo(printable(f"Dismissed: {headline(case)}"))
    if silence:
        _silence(case, run.project)
        return
    if case.evidence.keys:
        command = f"loopwarden dismiss {arguments_for(run.id, case)} --silence"
        click.echo(printable(f"To silence just this failure, in this project: {command}"))
    if always:
        _allow(case)


def _silence_recorded(target: str, run_id: str | None, case_id: int | None, *, silence: bool) -> None:
    from loopwarden.commands.locating import chosen_cases, only_recorded_with_id, recorded_at

    if not silence:
        raise click.UsageError("A transcript's case cannot be dismissed. Add --silence to silence its failure.")
    run = (recorded_at(target, run_id, case_id) if os.path.lexists(target) else only_recorded_with_id(target)).run
    cases = chosen_cases(list(run.cases), case_id)
    if len(cases) != 1:
        raise click.UsageError(f"The run has {len(cases)} cases." + (" Choose one with --case." if cases else ""))
    _silence(cases[0], run.project)


def _silence(case: Case, project: str | None) -> None:
    evidence = case.evidence
    if not evidence.keys:
        click.echo(_why_no_failure(case))
        return
    root = real_project(Path(project or Path.cwd()))
    id = digest(root, evidence.keys[0])[:_ID_LENGTH]
    add_silence(
        places(os.environ).state, Silence(id, root, evidence.keys, evidence.excerpt, evidence.command, time.time())
    )
    click.echo(printable(f"Silenced in {root}: {evidence.excerpt}"))
    click.echo(f"To undo it: loopwarden silences --undo {id}")


def _why_no_failure(case: Case) -> str:
    if case.evidence.command:
        return "Nothing was silenced: no failure is on record for this case. --always allows its command."
    return f"It has no failure to silence. Set `{case.kind} = false` under [detectors] instead."


def _allow(case: Case) -> None:
    command = case.evidence.command
    if not command:
        click.echo(f"It has no command to allow. Set `{case.kind} = false` under [detectors] instead.")
        return
    path = places(os.environ).settings_file
    file = decoded(content_of(path) or b"")
    document = tomlkit.parse(file.text)
    allowed = document.setdefault("allow", tomlkit.array())
    commands = command.split(STEP_SEPARATOR) if pattern_of(case).has_steps else [command]
    for pattern in map(glob.escape, commands):
        if pattern not in allowed:
            allowed.append(pattern)
            click.echo(printable(f"Allowed {pattern!r} in {path}: it opens no case in any project, whatever fails."))
    replace_file(path, file.encoded(tomlkit.dumps(document)))
