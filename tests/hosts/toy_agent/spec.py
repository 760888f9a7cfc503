from loopwarden.hosts.spec import Folder, Host, SideFiles

HOME = Folder("TOY_HOME", ".toy")

HOST = Host(
    name="toy-agent",
    title="Toy Agent",
    program="toy",
    home=HOME,
    data=HOME,
    transcript_patterns=("runs",),
    side_files=SideFiles(other_folders=("drafts",)),
)
