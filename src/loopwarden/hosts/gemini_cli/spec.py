"""The plain facts of Gemini CLI."""

from loopwarden.hosts.spec import Folder, Host, PartFiles, SideFiles

HOME = Folder("GEMINI_CLI_HOME", default="", inside=".gemini")
_SANDBOXED = Folder("GEMINI_CLI_HOME", default="", inside=".cache/.gemini")  # its runs under macOS's sandbox
_SUBAGENTS = PartFiles(transcript="chats/session-*-{key}.jsonl", part="chats/{key}-*/**/*.jsonl")
HOOK_NAME = "loopwarden"  # by which the person can switch our hooks off

HOST = Host(
    name="gemini-cli",
    title="Gemini CLI",
    program="gemini",
    packages=("gemini-cli",),
    resume_flags=("--resume", "-r"),
    home=HOME,
    data=HOME,
    transcript_patterns=("tmp/*/chats",),
    other_data=(_SANDBOXED,),
    side_files=SideFiles(parts=_SUBAGENTS, other_folders=("tool-outputs",)),
    ends_loops_silently=True,
)
