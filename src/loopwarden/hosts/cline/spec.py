"""The plain facts of Cline."""

from loopwarden.hosts.spec import Folder, PartFiles, ReadableHost, SideFiles

ENDING = ".messages.json"

HOST = ReadableHost(
    name="cline",
    title="Cline",
    data=Folder("CLINE_DATA_DIR", ".cline/data"),
    transcript_patterns=("sessions",),
    side_files=SideFiles(parts=PartFiles(transcript="{key}/{key}" + ENDING, part="{key}/*.json")),
)
