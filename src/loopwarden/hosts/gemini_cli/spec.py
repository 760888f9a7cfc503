"""The plain facts of Gemini CLI."""

from loopwarden.hosts.spec import Folder, Host, ProjectNote, SideFiles

HOME = Folder("GEMINI_CLI_HOME", default="", inside=".gemini")
PROJECT_NOTE = ProjectNote(".project_root", beside="chats")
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
    side_files=SideFiles(project_note=PROJECT_NOTE, other_folders=("tool-outputs",)),
    ends_loops_silently=True,
)
