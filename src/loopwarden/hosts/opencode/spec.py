"""The plain facts of OpenCode."""

from loopwarden.hosts.spec import Folder, Host

HOME = Folder("XDG_CONFIG_HOME", ".config", inside="opencode")


def variable_of(host: Host, name: str) -> str:
    """A fork has OpenCode's variables under a name of its own."""
    return f"{host.program.upper()}_{name}"


HOST = Host(
    name="opencode",
    title="OpenCode",
    program="opencode",
    packages=("opencode-ai",),
    resume_flags=("--continue", "-c", "--session"),
    home=HOME,
    data=Folder("XDG_DATA_HOME", ".local/share", inside="opencode"),
    transcript_patterns=("opencode*.db",),
    transcript_variable="OPENCODE_DB",
    has_file_for_each_run=False,
)
