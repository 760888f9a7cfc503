"""One request to the warden, with the surroundings of the process that made it."""

import marshal
import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

PROBE = b'{"loopwarden": "are you there?"}'  # `doctor` sends it through a hook, and the warden echoes it


class Request(NamedTuple):
    client: str  # the file that sent it, which tells one installation from another
    time: float
    words: list[str]  # the operation and its arguments
    folder: Path
    environment: dict[str, str]
    body: bytes
    hold_on: Callable[[], None] | None = None  # in the resident process: has the hook wait longer for its answer

    def ask_for_time(self) -> None:
        if self.hold_on:
            self.hold_on()

    @property
    def operation(self) -> str:
        return self.words[0]

    @property
    def host(self) -> str:
        """A hook's command names its host, unless somebody has edited that out."""
        return "".join(self.words[1:2])


def unpack(data: bytes) -> Request:
    """Undo `messenger.pack`."""
    client, time, (*words, folder), raw_environment, body = marshal.loads(data)
    environment = {os.fsdecode(name): os.fsdecode(value) for name, value in raw_environment.items()}
    own_home = environment.get("LOOPWARDEN_HOME")
    if own_home and not own_home.startswith(("/", "~/")):
        environment["LOOPWARDEN_HOME"] = str(Path(folder, own_home))
    return Request(client, time, words, Path(folder), environment, body)
