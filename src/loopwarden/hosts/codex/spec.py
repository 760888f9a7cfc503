"""The plain facts of Codex CLI."""

from loopwarden.hosts.spec import Folder, Host

HOME = Folder("CODEX_HOME", ".codex")
IS_ATTENDED = {"cli": True, "vscode": True, "exec": False}  # by what started the run

HOST = Host(
    name="codex",
    title="Codex",
    program="codex",
    resume_flags=("resume",),
    run_variable="CODEX_THREAD_ID",
    home=HOME,
    data=HOME,
    transcript_patterns=("sessions", "archived_sessions"),
    flags_without_transcript=("--ephemeral",),
    stops_in_mid_turn=False,
)
