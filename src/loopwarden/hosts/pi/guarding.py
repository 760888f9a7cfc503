"""Pi gets a job's extension by an option, which holds even with `--no-extensions`."""

from loopwarden.files import replace_file
from loopwarden.hosts.guarding import CHANNEL, PLUGIN_NAME, Guarding, Start
from loopwarden.hosts.pi.install import extension

_COMMANDS = ("install", "remove", "uninstall", "update", "list", "config", "auth", "mcp")


def arguments(start: Start) -> list[str]:
    """Behind an option, one of Pi's commands would be a prompt."""
    if any(word in _COMMANDS for word in start.arguments[:1]):
        return start.arguments
    file = start.folder / f"{PLUGIN_NAME}.js"
    replace_file(file, extension().installed(CHANNEL).encode())
    return ["--extension", str(file), *start.arguments]


GUARDING = Guarding(arguments=arguments)
