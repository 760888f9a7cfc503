"""The plain facts of Qwen Code."""

from loopwarden.hosts.spec import Folder, Host, PartFiles, SideFiles

HOME = Folder("QWEN_HOME", ".qwen")
RUNTIME = Folder("QWEN_RUNTIME_DIR", ".qwen")
_SUBAGENTS = PartFiles(transcript="chats/{key}.jsonl", part="subagents/{key}/**/*")

HOST = Host(
    name="qwen-code",
    title="Qwen Code",
    program="qwen",
    packages=("qwen-code",),
    oldest_version=(0, 24, 0),
    resume_flags=("--resume", "-r", "--continue", "-c"),
    run_variable="QWEN_CODE_SESSION_ID",
    home=HOME,
    data=HOME,
    transcript_patterns=("projects/*/chats", "projects/*/subagents"),
    other_data=(RUNTIME,),
    side_files=SideFiles(parts=_SUBAGENTS, other_endings=(".meta.json",)),
    reports_failure_late=True,
    flags_without_transcript=("--no-chat-recording", "--chat-recording=false"),
    transcript_lag=0.05,
)
