"""Where news goes, and how to name a destination without its secrets."""

from collections.abc import Mapping
from urllib.parse import urlsplit

from loopwarden.regexes import regex
from loopwarden.settings import Settings

_DEFAULT_ENDPOINT = "//localhost:4318"  # the SDK's
_SCHEME = regex(r"[a-z0-9]{1,20}://")


def otel_environment(settings: Settings, environment: Mapping[str, str]) -> dict[str, str]:
    """The two sources are never mixed, or the headers for one receiver could go to the other."""
    if not settings.otel_environment:
        return dict(environment)
    without_otel = {name: value for name, value in environment.items() if not name.startswith("OTEL_")}
    return without_otel | settings.otel_environment


def otel_endpoint(environment: Mapping[str, str]) -> str:
    return environment.get("OTEL_EXPORTER_OTLP_LOGS_ENDPOINT") or environment.get("OTEL_EXPORTER_OTLP_ENDPOINT", "")


def otel_receiver(environment: Mapping[str, str]) -> str:
    if address := _host_and_port(otel_endpoint(environment) or _DEFAULT_ENDPOINT):
        return f"the OTLP receiver at {address}"
    return "the OTLP receiver"


def _host_and_port(endpoint: str) -> str | None:
    try:
        url = urlsplit(endpoint)
        port = url.port
    except ValueError:
        return None
    password_cut_host_short = "@" in url.path + url.query + url.fragment
    if password_cut_host_short or not url.hostname:
        return None
    if port:
        return f"{url.hostname}:{port}"
    return url.hostname


def notify_receiver(number: int, url: str) -> str:
    """In an Apprise URL even the host can be a token."""
    if scheme := _SCHEME.match(url):
        return f"notify URL {number} ({scheme[0]}…)"
    return f"notify URL {number}"
