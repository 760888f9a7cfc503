from loopwarden.hosts.install_plan import InstallPlan, command_handler, timeout_of
from loopwarden.hosts.site import Obstacle
from loopwarden.hosts.spec import Setup
from loopwarden.hosts.team_hooks import team_handler
from loopwarden.hosts.toy_agent.hooks import EVENTS
from loopwarden.hosts.toy_agent.spec import HOME, HOST


def plan(project, environment):
    folder = project / ".toy" if project else HOME.path(environment)
    hooks = {name: command_handler(HOST.name, timeout_of(kind)) for name, kind in EVENTS.items()}
    return InstallPlan(folder / "settings.json", hooks, advice="Wind it up.")


def team_plan(project):
    hooks = {name: team_handler(HOST.name, kind, timeout_of(kind)) for name, kind in EVENTS.items()}
    return InstallPlan(project / ".toy/settings.json", hooks)


def obstacles(site):
    if "TOY_ASLEEP" in site.environment:
        yield Obstacle("it is asleep", "Wake it.")


SETUP = Setup(plan, team_plan, obstacles)
