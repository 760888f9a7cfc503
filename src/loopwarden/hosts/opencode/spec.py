"""The plain facts of OpenCode."""

from loopwarden.hosts.spec import Folder, Host

HOME = Folder("XDG_CONFIG_HOME", ".config", inside="opencode")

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
