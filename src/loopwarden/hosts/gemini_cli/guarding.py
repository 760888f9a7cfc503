"""Gemini CLI gets a job's hooks in a home of its own: a copy of the user's settings, and links to all else.

It has no option for hooks, and 0.61 reads system settings only from files that belong to root, in folders that do.
"""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from loopwarden.files import replace_file
from loopwarden.host_settings import hook_table
from loopwarden.host_settings.reading import InstallError, read_settings
from loopwarden.hosts.gemini_cli.install import plan
from loopwarden.hosts.gemini_cli.obstacles import obstacles
from loopwarden.hosts.gemini_cli.spec import HOME, HOST
from loopwarden.hosts.guarding import Guarding, Start, guard_handlers, values_of
from loopwarden.hosts.site import Site

_SETTINGS = "settings.json"
_LASTING_FOLDERS = ("tmp", "history")  # transcripts and checkpoints, which must outlast the job
_NEEDED_BY_HOOKS = ("LOOPWARDEN_", "XDG_", "OTEL_", "BB_")


def variables(start: Start) -> dict[str, str]:
    real = HOME.path(start.environment).absolute()
    settings = _with_hooks(real / _SETTINGS, start)
    for name in _LASTING_FOLDERS:
        (real / name).mkdir(parents=True, exist_ok=True)
    copy = start.folder / HOME.inside
    replace_file(copy / _SETTINGS, settings)
    _link_the_rest(real, copy)
    _link_the_rest(real.parent, start.folder)  # it looks there for such things as `.agents` and `.env`
    return {HOME.variable: str(start.folder)}


def warnings(arguments: list[str], site: Site) -> Iterator[str]:
    if values_of("--sandbox", arguments) or values_of("-s", arguments):
        yield "with --sandbox the hooks would run inside the sandbox, where loopwarden may be out of reach."
    if values_of("--skip-trust", arguments):
        site = site._replace(environment={"GEMINI_CLI_TRUST_WORKSPACE": "true", **site.environment})
    yield from (f"{each.text}. {each.fix}" for each in obstacles(site))


def _with_hooks(path: Path, start: Start) -> bytes:
    """The settings, with the job's hooks in place of any that are installed."""
    # With GITHUB_SHA set, a hook gets hardly any variable but its handler's own. Gemini CLI fills in the values as it
    # reads the file, so none is written there.
    needed = [name for name in start.environment if name == "CI" or name.startswith(_NEEDED_BY_HOOKS)]
    real_home = {HOME.variable: str(path.parent.parent)}
    passed_on = {"env": {name: f"${{{name}}}" for name in needed} | real_home}
    handlers = guard_handlers(HOST.name, plan(None, start.environment))
    file, document = read_settings(path)
    try:
        hook_table.register(document, {event: handler | passed_on for event, handler in handlers.items()}, keep=[])
    except ValueError as error:
        raise InstallError(f"{path}: {error}") from error
    return file.encoded(document.text)


def _link_the_rest(source: Path, target: Path) -> None:
    for entry in source.iterdir():
        with suppress(FileExistsError):
            (target / entry.name).symlink_to(entry)


GUARDING = Guarding(variables=variables, warnings=warnings, copies_settings=True)
