"""The agents that we hook into. Each is one folder here, laid out as `spec.Host` says, and one line in `HOSTS`."""

from functools import cache

import msgspec

from loopwarden.hosts.hook_event import HookEvent, PayloadError, Reply
from loopwarden.hosts.spec import Host, module_of

HOSTS = (
    "claude-code",
    "codex",
    "gemini-cli",
    "opencode",
)


@cache
def host_named(name: str) -> Host:
    if name not in HOSTS:
        raise PayloadError(f"there is no such host; choose from {', '.join(HOSTS)}")
    host: Host = module_of(name, "spec").HOST
    return host


def all_hosts() -> list[Host]:
    return [host_named(name) for name in HOSTS]


def example_host() -> Host:
    """The host that a message names where any would do."""
    return host_named(HOSTS[0])


def host_titles(conjunction: str) -> str:
    """All hosts in one phrase, such as "A, B and C"."""
    *others, last = (host.title for host in all_hosts())
    return f"{', '.join(others)} {conjunction} {last}"


def encoded_reply(host: str, event: HookEvent, reply: Reply) -> bytes:
    encoded = host_named(host).encode(event, reply)
    if not encoded:
        return b""
    return msgspec.json.encode(encoded) + b"\n"
