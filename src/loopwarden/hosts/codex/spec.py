"""The plain facts of Codex CLI."""

from loopwarden.hosts.spec import Folder, Host

HOME = Folder("CODEX_HOME", ".codex")

HOST = Host(
    name="codex",
    title="Codex",
    program="codex",
    resume_flags=("resume",),
    run_variable="CODEX_THREAD_ID",
    home=HOME,
    data=HOME,
    transcript_patterns=("sessions", "archived_sessions"),
)
