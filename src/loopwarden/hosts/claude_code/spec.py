"""The plain facts of Claude Code."""

from loopwarden.hosts.spec import Folder, Host, PartFiles, SideFiles

HOME = Folder("CLAUDE_CONFIG_DIR", ".claude")
RUN_VARIABLE = "CLAUDE_CODE_SESSION_ID"
SUBAGENT_NAMES = "agent-*.jsonl"
_SUBAGENTS = PartFiles(transcript="{key}.jsonl", part="{key}/subagents/**/*")

HOST = Host(
    name="claude-code",
    title="Claude Code",
    program="claude",
    packages=("claude-code",),
    oldest_version=(2, 1, 287),
    resume_flags=("--resume", "-r", "--continue", "-c"),
    run_variable=RUN_VARIABLE,
    home=HOME,
    data=HOME,
    transcript_patterns=("projects",),
    side_files=SideFiles(parts=_SUBAGENTS, other_folders=("tool-results",), other_endings=(".meta.json",)),
    has_status_line=True,
    passes_otel_variables=False,
    flags_without_transcript=("--no-session-persistence",),
    transcript_lag=0.12,
)


def is_attended_from(entry_point: str) -> bool | None:
    """Whether a person sits at a run that was started this way. `claude -p` and the SDKs are `sdk-…`."""
    if entry_point.startswith("sdk") or "action" in entry_point:
        return False
    return True if entry_point in ("cli", "claude-vscode", "claude-desktop") else None
