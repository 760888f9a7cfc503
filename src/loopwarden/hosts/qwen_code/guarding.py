"""Qwen Code gets a job's hooks in a copy of the system's defaults, whose hooks it adds to all others."""

from collections.abc import Iterator

from loopwarden.files import replace_file
from loopwarden.host_settings import hook_table
from loopwarden.host_settings.reading import InstallError, read_settings
from loopwarden.hosts.guarding import (
    Guarding,
    Start,
    flag_warnings,
    guard_handlers,
    obstacle_warnings,
    sandbox_warnings,
)
from loopwarden.hosts.qwen_code.install import plan
from loopwarden.hosts.qwen_code.obstacles import DEFAULTS_VARIABLE, defaults_file, obstacles
from loopwarden.hosts.qwen_code.spec import HOST
from loopwarden.hosts.site import Site


def variables(start: Start) -> dict[str, str]:
    """The job's hooks take the place of an outer job's."""
    original = defaults_file(start.environment)
    file, document = read_settings(original)
    try:
        hook_table.register(document, guard_handlers(HOST.name, plan(None, start.environment)), keep=[])
    except ValueError as error:
        raise InstallError(f"{original}: {error}") from error
    copy = start.folder / "system-defaults.json"
    replace_file(copy, file.encoded(document.text))
    return {DEFAULTS_VARIABLE: str(copy)}


def warnings(arguments: list[str], site: Site) -> Iterator[str]:
    yield from flag_warnings(("--bare", "--safe-mode"), arguments)
    yield from sandbox_warnings(arguments)
    yield from obstacle_warnings(obstacles(site))


GUARDING = Guarding(variables=variables, warnings=warnings)
