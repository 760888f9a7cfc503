"""The plain facts of Kilo CLI, as of 7.7."""

from loopwarden.hosts.spec import Folder, Host

HOST = Host(
    name="kilo",
    title="Kilo",
    program="kilo",
    packages=("kilocode", "@kilocode/cli"),
    resume_flags=("--continue", "-c", "--session"),
    home=Folder("XDG_CONFIG_HOME", ".config", inside="kilo"),
    data=Folder("XDG_DATA_HOME", ".local/share", inside="kilo"),
    transcript_patterns=("kilo*.db",),
    transcript_variable="KILO_DB",
    has_file_for_each_run=False,
)
