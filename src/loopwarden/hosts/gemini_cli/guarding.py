"""Gemini CLI gets a job's hooks in a home of its own: a copy of the user's settings, and links to all else.

It has no option for hooks, and 0.61 reads system settings only from files that belong to root, in folders that do.
"""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from loopwarden.files import replace_file
from loopwarden.host_settings import hook_table
from loopwarden.host_settings.json_edits import Document
from loopwarden.host_settings.reading import InstallError, read_settings
from loopwarden.hosts.gemini_cli.install import plan
from loopwarden.hosts.gemini_cli.obstacles import obstacles
from loopwarden.hosts.gemini_cli.spec import HOME, HOOK_NAME, HOST
from loopwarden.hosts.guarding import PLUGIN_NAME, Guarding, Start, guard_handlers, sandbox_warnings, values_of
from loopwarden.hosts.site import Site
from loopwarden.hosts.spec import Environment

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
    yield from sandbox_warnings(arguments)
    if values_of("--skip-trust", arguments):
        site = site._replace(environment={**site.environment, "GEMINI_CLI_TRUST_WORKSPACE": "true"})
    for obstacle in obstacles(site):
        concerns_installed_hooks = "hooksConfig.disabled" in obstacle.fix  # the job's have another name
        if not concerns_installed_hooks:
            yield f"{obstacle.text}. {obstacle.fix}"


def _with_hooks(path: Path, start: Start) -> bytes:
    """The settings, with the job's hooks in place of any that are installed."""
    own_keys = {"name": PLUGIN_NAME, "env": _variables_for_hooks(start.environment)}
    handlers = guard_handlers(HOST.name, plan(None, start.environment))
    file, document = read_settings(path)
    try:
        hook_table.register(document, {event: handler | own_keys for event, handler in handlers.items()}, keep=[])
        _disable_installed_hooks(document)
    except ValueError as error:
        raise InstallError(f"{path}: {error}") from error
    return file.encoded(document.text)


def _variables_for_hooks(environment: Environment) -> dict[str, str]:
    """With GITHUB_SHA set, a hook gets hardly any variable but these.

    Gemini CLI fills in the values as it reads the file, so no secret is written there.
    """
    needed = [name for name in environment if name == "CI" or name.startswith(_NEEDED_BY_HOOKS)]
    real_home = HOME.path(environment).absolute().parent
    return {name: f"${{{name}}}" for name in needed} | {HOME.variable: str(real_home)}


def _disable_installed_hooks(document: Document) -> None:
    """Those of a project would run without the job's variables, and so in another mode or with another journal."""
    if "hooksConfig" not in document.value:
        document.append([], {}, "hooksConfig")
    switches = document.value["hooksConfig"]
    if not (isinstance(switches, dict) and isinstance(switches.get("disabled", []), list)):
        raise ValueError('"hooksConfig" must be an object, and its "disabled" a list')
    if "disabled" not in switches:
        document.append(["hooksConfig"], [], "disabled")
    document.append(["hooksConfig", "disabled"], HOOK_NAME)


def _link_the_rest(source: Path, target: Path) -> None:
    for entry in source.iterdir():
        with suppress(FileExistsError):
            (target / entry.name).symlink_to(entry)


GUARDING = Guarding(variables=variables, warnings=warnings, copies_settings=True)
