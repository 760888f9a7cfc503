"""The plain facts of Pi."""

from loopwarden.hosts.spec import Folder, Host

HOME = Folder("PI_CODING_AGENT_DIR", ".pi/agent")

HOST = Host(
    name="pi",
    title="Pi",
    program="pi",
    packages=("pi-coding-agent",),
    oldest_version=(0, 87, 0),  # the first that lets an extension hold the end of a turn
    resume_flags=("--continue", "-c", "--resume", "-r", "--session", "--session-id"),
    run_variable="PI_SESSION_ID",
    home=HOME,
    data=HOME,
    transcript_patterns=("sessions",),
    transcript_variable="PI_CODING_AGENT_SESSION_DIR",
    flags_without_transcript=("--no-session",),
)
