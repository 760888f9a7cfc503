"""The agents that we hook into. A host only decodes payloads, encodes replies and says what to install."""

from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import Protocol, cast

import msgspec

from loopwarden.decoding.fields import Record
from loopwarden.engine.events import ToolCall
from loopwarden.hosts.hook_event import HookEvent, PayloadError, Reply
from loopwarden.hosts.install_plan import InstallPlan

HOSTS = ("claude-code", "codex", "gemini-cli", "opencode")


class Host(Protocol):
    PROGRAM: str

    def decode(self, payload: Record, environment: Mapping[str, str]) -> HookEvent | None: ...

    def recent_results(self, moment: HookEvent) -> list[ToolCall]:
        """The latest calls in the transcript of a host whose hooks lose some results."""

    def encode(self, moment: HookEvent, reply: Reply) -> Record: ...

    def wiring(self, project: Path | None, environment: Mapping[str, str]) -> InstallPlan: ...


def encoded_reply(host: str, moment: HookEvent, reply: Reply) -> bytes:
    encoded = host_named(host).encode(moment, reply)
    return msgspec.json.encode(encoded) + b"\n" if encoded else b""


def host_named(name: str) -> Host:
    if name not in HOSTS:
        raise PayloadError(f"there is no such host; choose from {', '.join(HOSTS)}")
    return cast(Host, import_module(f"loopwarden.hosts.{name.replace('-', '_')}"))
