"""The agents that we hook into. Each is one folder here, laid out as `spec.Host` says, and one line in `HOSTS`."""

from collections.abc import Iterable
from functools import cache

import msgspec

from loopwarden.hosts.hook_event import HookEvent, PayloadError, Reply
from loopwarden.hosts.spec import Host, ReadableHost, module_of

HOSTS = (
    "claude-code",
    "codex",
    "gemini-cli",
    "opencode",
    "copilot-cli",
    "pi",
    "qwen-code",
    "kilo",
)
READ_ONLY_HOSTS = ("cline",)


@cache
def host_named(name: str) -> Host:
    if name not in HOSTS:
        raise PayloadError(f"there is no such host; choose from {', '.join(HOSTS)}")
    host: Host = module_of(name, "spec").HOST
    return host


def all_hosts() -> list[Host]:
    return [host_named(name) for name in HOSTS]


def readable_hosts() -> list[ReadableHost]:
    """Those that take our hooks, and those whose transcripts we only read."""
    return [*all_hosts(), *(module_of(name, "spec").HOST for name in READ_ONLY_HOSTS)]


def example_host() -> Host:
    """The host that a message names where any would do."""
    return host_named(HOSTS[0])


def titles_of(hosts: Iterable[ReadableHost], conjunction: str) -> str:
    """The hosts in one phrase, such as "A, B and C"."""
    *others, last = (host.title for host in hosts)
    return f"{', '.join(others)} {conjunction} {last}"


def encoded_reply(host: str, event: HookEvent, reply: Reply) -> bytes:
    encoded = host_named(host).encode(event, reply)
    if not encoded:
        return b""
    return msgspec.json.encode(encoded) + b"\n"
