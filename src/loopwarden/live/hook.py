"""One hook: its payload decoded, its settings loaded and its call parsed, each once."""

from contextlib import suppress
from functools import cached_property
from hashlib import blake2b
from pathlib import Path

from loopwarden.decoding.fields import Record
from loopwarden.decoding.neutral import neutral
from loopwarden.engine.observing.parsed import ParsedCall
from loopwarden.files import lenient_json
from loopwarden.hosts import host_named
from loopwarden.hosts.hook_event import HookEvent, PayloadError
from loopwarden.live import gate_notes
from loopwarden.live.gate_notes import MissedHook
from loopwarden.live.request import Request
from loopwarden.live.settings_reader import SettingsReader
from loopwarden.places import repository_root


class Hook:
    def __init__(self, request: Request, event: HookEvent) -> None:
        self.request = request
        self.event = event
        self.host = request.host
        self.time = request.time
        self.folder = existing_folder(event.cwd) or request.folder
        self.settings_reader = SettingsReader(request.environment)
        self.settings, self.mistakes = self.settings_reader.load(self.folder)

    @staticmethod
    def decode(request: Request) -> "Hook | None":
        """Return None for a payload that needs nothing from us."""
        event = host_named(request.host).decode(_payload(request.body), request.environment)
        if event is None:
            return None
        return Hook(request, event)

    @cached_property
    def parsed_call(self) -> ParsedCall | None:
        """The journal, the ladder and the gates share this parse of the call that is about to be made."""
        if self.event.call is None:
            return None
        return ParsedCall(neutral(self.event.call))

    @cached_property
    def digest(self) -> str:
        return blake2b(self.request.body, digest_size=8).hexdigest()

    @property
    def channel(self) -> str:
        """The words after the host's name tell a plugin's hook from a plain one."""
        return " ".join(self.request.words[2:])

    def may_be_gated(self) -> bool:
        return gate_notes.may_be_gated(self.event.run, self.folder, self.request.environment)

    def as_missed(self, cause: str) -> MissedHook:
        return MissedHook(
            self.host,
            self.event.run,
            str(self.folder),
            self.time,
            cause,
            may_be_call=self.event.kind == "before",
            may_be_turn_end=self.event.kind == "turn_end",
        )


def existing_folder(name: str | None) -> Path | None:
    """Return the folder with this absolute path or, if it has been deleted, the repository that it was in."""
    if not name:
        return None
    folder = Path(name)
    if not folder.is_absolute():
        return None
    with suppress(OSError, ValueError):
        if folder.is_dir():
            return folder
        return repository_root(folder)
    return None


def _payload(body: bytes) -> Record:
    try:
        value = lenient_json(body)
    except ValueError as error:
        raise PayloadError("its input was not JSON") from error
    if not isinstance(value, dict):
        raise PayloadError("its input was not a JSON object")
    return value
