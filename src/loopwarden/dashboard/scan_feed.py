"""The findings in the transcripts, kept up to date."""

import os
import subprocess
import sys
import time
from pathlib import Path
from threading import Event

import msgspec

from loopwarden.following.changing_files import transcript_state
from loopwarden.redact import excerpt
from loopwarden.scan.results import Findings
from loopwarden.transcripts.discovery import files_beneath, host_locations
from loopwarden.units import MINUTE

_SHORTEST_REST = 2.0  # seconds
_LONGEST_REST = MINUTE
_REST_PER_SECOND_OF_WORK = 10  # seconds; an agent at work changes its transcript all the time


class ScanFeed:
    def __init__(self, paths: list[str]) -> None:
        self.findings = Findings()
        self.version = 0  # until the first scan is over
        self.trouble = ""
        self._paths = paths
        self._process: subprocess.Popen[bytes] | None = None

    def follow(self, closed: Event) -> None:
        """Scan when a file has changed, and now and then for what the files do not show, such as new settings."""
        scanned_files, scanned_at, worked = None, 0.0, 0.0
        while not closed.is_set():
            began = time.monotonic()
            files = self._files()
            if files != scanned_files or began - scanned_at >= _LONGEST_REST:
                scanned_files, scanned_at = files, began
                self._scan()
            worked_before, worked = worked, time.monotonic() - began
            rest = _REST_PER_SECOND_OF_WORK * min(worked, worked_before)  # one scan alone calls for none
            closed.wait(min(max(rest, _SHORTEST_REST), _LONGEST_REST))

    def close(self) -> None:
        if self._process:
            self._process.terminate()

    def _files(self) -> list[str]:
        locations = self._paths or host_locations(Path.home(), os.environ)
        # SQLite writes to its shared memory even when a scan only reads.
        return [transcript_state(Path(path)) for path in files_beneath(locations) if not path.endswith("-shm")]

    def _scan(self) -> None:
        """The scan has a process of its own, so that the page stays quick meanwhile."""
        command = [sys.executable, "-P", "-m", "loopwarden", "scan", "--json", "--", *self._paths]
        self._process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        output, complaint = self._process.communicate()
        try:
            findings, trouble = msgspec.json.decode(output, type=Findings), ""
        except msgspec.DecodeError:
            last_line = complaint.decode(errors="replace").strip().rpartition("\n")[2]
            findings, trouble = self.findings, excerpt(last_line) or "The scan ended without a result."
        if not self.version or (findings, trouble) != (self.findings, self.trouble):
            self.findings, self.trouble = findings, trouble
            self.version += 1
