"""The plain facts of Copilot CLI."""

from loopwarden.hosts.spec import Folder, Host

HOME = Folder("COPILOT_HOME", ".copilot")
SESSIONS = "session-state"  # has a folder for each run
TRANSCRIPT = "events.jsonl"

HOST = Host(
    name="copilot-cli",
    title="Copilot CLI",
    program="copilot",
    oldest_version=(1, 0, 65),  # the first that gives the model a prompt hook's context
    resume_flags=("--resume", "-r", "--continue", "--session-id"),
    home=HOME,
    data=HOME,
    transcript_patterns=(f"{SESSIONS}/*/{TRANSCRIPT}",),  # beside which lie copies of the project's files
    passes_otel_variables=False,
    stops_in_mid_turn=False,  # only at a shell's call
    transcript_lag=0.15,
)
