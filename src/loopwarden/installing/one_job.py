"""Prepare a command so that the agents in it run our hooks, for this job only and with no setting changed."""

import os
import shlex
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from loopwarden.host_settings.reading import InstallError
from loopwarden.hosts import all_hosts
from loopwarden.hosts.guarding import Guarding, Start
from loopwarden.hosts.programs import HostCommand, host_command
from loopwarden.hosts.site import Site
from loopwarden.hosts.spec import Host
from loopwarden.installing import shims
from loopwarden.live.messenger import is_disabled
from loopwarden.places import project_of

_EMPTY_ENVIRONMENT = ("-", "-i", "--ignore-environment")  # options of `env`


class Launch(NamedTuple):
    words: list[str]  # the command to run
    variables: dict[str, str]  # to set on top of the environment
    warnings: list[str]  # for the person, at the start


def host_started_by(words: Sequence[str]) -> Host | None:
    command = host_command(words)
    return command.host if command else None


def with_hooks(
    words: Sequence[str], environment: Mapping[str, str], folder: Path, job_variables: Mapping[str, str]
) -> Launch:
    """`folder` is private, and lasts as long as the job. The command is to be looked up on the launch's own PATH."""
    environment = {**environment, **job_variables}
    path = shims.without_agent_shims(environment.get("PATH", os.defpath))  # those of an outer job
    if not shutil.which("loopwarden", path=path):
        path = os.pathsep.join([path, str(shims.write_own_command(folder))])
    if command := host_command(words):
        launch = _of_host(command, environment, folder)
    else:
        launch = Launch(list(words), _variables_of_all_hosts(environment, folder), [])
        present = [host.program for host in all_hosts() if host.guarding and shutil.which(host.program, path=path)]
        if present:
            path = os.pathsep.join([str(shims.write_agent_shims(folder, present)), path])
    variables = {**job_variables, **launch.variables}
    if path != environment.get("PATH", os.defpath):
        variables["PATH"] = path
    return launch._replace(variables=variables)


def _of_host(command: HostCommand, environment: Mapping[str, str], folder: Path) -> Launch:
    host, head, arguments = command
    guarding = host.guarding
    if guarding is None:
        warning = f"{host.title} takes no hooks for one job. It is watched only after `loopwarden install {host.name}`."
        return Launch([*head, *arguments], {}, [warning])
    assigned = dict(word.split("=", 1) for word in head if "=" in word and not word.startswith("-"))  # as by `env`
    start = _start(host, arguments, {**environment, **assigned}, folder)
    try:
        variables, arguments = guarding.variables(start), guarding.arguments(start)
    except (InstallError, OSError) as error:
        return Launch([*head, *arguments], {}, [f"{host.title} gets no hooks for this job: {error}"])
    # Our value of a variable includes the one that the command assigns, which would otherwise replace it.
    head = [word for word in head if word.partition("=")[0] not in variables]
    warnings = [f"{host.title}: {warning}" for warning in _warnings(guarding, start)]
    if _clears_variables(head):
        warnings.append(f"`{shlex.join(head)}` may drop the variables that hooks need. Put `loopwarden run` inside it.")
    return Launch([*head, *arguments], variables, warnings)


def _clears_variables(head: list[str]) -> bool:
    changes_user = any(Path(word).name in ("sudo", "doas", "runuser") for word in head)
    empties = any(Path(word).name == "env" and option in _EMPTY_ENVIRONMENT for word, option in pairwise(head))
    return changes_user or empties


def _variables_of_all_hosts(environment: Mapping[str, str], folder: Path) -> dict[str, str]:
    """These also reach an agent that is started past the shims, as by its full path or by a library."""
    variables: dict[str, str] = {}
    for host in all_hosts():
        guarding = host.guarding
        if guarding and not guarding.copies_settings:
            with suppress(InstallError):  # its shim says so, if the host is ever started
                variables |= guarding.variables(_start(host, [], environment, folder))
    return variables


def _start(host: Host, arguments: list[str], environment: Mapping[str, str], folder: Path) -> Start:
    """Each start has a folder of its own, since a script can run several agents at once."""
    return Start(arguments, environment, Path(tempfile.mkdtemp(prefix=f"{host.name}-", dir=folder.absolute())))


def _warnings(guarding: Guarding, start: Start) -> list[str]:
    try:
        here = Path.cwd()
        site = Site(here, project_of(here), for_project=False, environment=start.environment, disables_us=is_disabled)
        return list(guarding.warnings(start.arguments, site))
    except (InstallError, OSError) as error:
        return [str(error)]
