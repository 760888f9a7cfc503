"""Kilo gets a job's plugin as OpenCode does."""

from functools import partial

from loopwarden.hosts.guarding import Guarding, Start
from loopwarden.hosts.kilo.spec import HOST
from loopwarden.hosts.opencode import guarding as opencode


def variables(start: Start) -> dict[str, str]:
    """It would hand the work to its daemon, if one is running, and that has none of the job's variables."""
    return opencode.variables(HOST, start) | {"KILO_NO_DAEMON": "1"}


GUARDING = Guarding(variables=variables, warnings=partial(opencode.warnings, HOST))
