"""The plain facts of Cline."""

from loopwarden.hosts.spec import Folder, PartFiles, ReadableHost, SideFiles

ENDING = ".messages.json"
_SUBAGENTS = PartFiles(transcript="{key}/{key}" + ENDING, part="{key}/*" + ENDING)

HOST = ReadableHost(
    name="cline",
    title="Cline",
    data=Folder("CLINE_DATA_DIR", ".cline/data"),
    transcript_patterns=("sessions",),
    side_files=SideFiles(parts=_SUBAGENTS),
)
