"""A resident process of a benchmark's own."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from loopwarden.live.rpc import resident_id


@contextmanager
def scratch_home() -> Iterator[Path]:
    """The first hook starts the process there, and it is ended before the folder goes."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ["LOOPWARDEN_HOME"] = folder
        try:
            yield Path(folder)
        finally:
            subprocess.run([sys.executable, "-m", "loopwarden", "shutdown"], stdout=subprocess.DEVNULL, check=False)


def peak_megabytes() -> float:
    status = Path(f"/proc/{resident_id()}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1024
