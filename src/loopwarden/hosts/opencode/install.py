"""What goes into OpenCode, or a fork of it: one plugin, which passes its events on."""

from functools import partial
from pathlib import Path

from loopwarden.hosts.install_plan import InstallPlan
from loopwarden.hosts.opencode.obstacles import obstacles
from loopwarden.hosts.opencode.spec import HOST, variable_of
from loopwarden.hosts.plugins import Plugin, script_named
from loopwarden.hosts.spec import Environment, Host, Setup

_PERSONAL_FILE = "plugins/loopwarden.js"
_TEAM_FILE = "plugins/loopwarden-team.js"  # so that no release's `install` or `uninstall` takes it for the person's


def plugin_for(host: Host) -> Plugin:
    script = script_named("opencode.js").replace("OPENCODE_", variable_of(host, ""))
    return Plugin(host.name, script, first_event="event:session.created")


def setup_of(host: Host) -> Setup:
    return Setup(partial(_plan, host), partial(_team_plan, host), partial(obstacles, host))


def _plan(host: Host, project: Path | None, environment: Environment) -> InstallPlan:
    folder = project / f".{host.program}" if project else host.home.path(environment)
    caveat = f"`{host.program} run` exits before a red check can hold it."
    return InstallPlan(
        files={folder / _PERSONAL_FILE: plugin_for(host).installed()},
        advice=f"Sessions that start from now on are watched. {caveat}",
    )


def _team_plan(host: Host, project: Path) -> InstallPlan:
    return InstallPlan(
        files={project / f".{host.program}" / _TEAM_FILE: plugin_for(host).for_team()},
        personal=(f"/.{host.program}/{_PERSONAL_FILE}",),
    )


SETUP = setup_of(HOST)
