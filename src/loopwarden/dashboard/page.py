"""The page as one document, with a policy under which nothing but its own script and style can run."""

import re
from base64 import b64encode
from functools import cache
from hashlib import sha256

import msgspec

from loopwarden.places import ASSETS
from loopwarden.regexes import regex

# In the order in which they depend on each other.
_SCRIPTS = (
    *("dom", "patch", "address", "visit", "search", "words", "server", "keys"),
    *("pieces", "live_pieces", "charts", "now"),
    *("opened_call", "calls", "loop_card", "run_panels", "run"),
    *("filters", "totals", "history", "app"),
)
_STYLES = ("page", "pieces", "calls", "history", "phone")
_MODULE_SYNTAX = regex(r"^import [^;]*;$|^export ", re.MULTILINE)
_ICON = (
    "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16'%3E%3Ccircle cx='8' cy='8' r='5.5'"
    " fill='none' stroke='%23d9482b' stroke-width='3' stroke-dasharray='28 7'/%3E%3C/svg%3E"
)


def document(data: object = None) -> bytes:
    """The whole page. With data, it needs no server."""
    script, style = _assets()
    embedded = msgspec.json.encode(data).decode().replace("<", "\\u003c")
    return (
        '<!doctype html>\n<html lang="en"><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{policy(served=data is None)}">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<title>loopwarden</title><link rel="icon" href="{_ICON}"><style>{style}</style>'
        "<body><noscript>This page needs JavaScript.</noscript>"
        f'<script type="application/json" id="data">{embedded}</script><script type="module">{script}</script></html>\n'
    ).encode()


def policy(*, served: bool) -> str:
    script, style = _assets()
    directives = [
        "default-src 'none'",
        f"script-src {_hash_source(script)}",
        f"style-src {_hash_source(style)}",
        "img-src data:",
        "base-uri 'none'",
        "form-action 'none'",
    ]
    if served:
        directives.append("connect-src 'self'")
    return "; ".join(directives)


def _hash_source(text: str) -> str:
    encoded = b64encode(sha256(text.encode()).digest()).decode()
    return f"'sha256-{encoded}'"


@cache
def _assets() -> tuple[str, str]:
    return _MODULE_SYNTAX.sub("", _joined(_SCRIPTS, "js")), _joined(_STYLES, "css")


def _joined(names: tuple[str, ...], ending: str) -> str:
    return "\n".join((ASSETS / "web" / f"{name}.{ending}").read_text("utf-8") for name in names)
