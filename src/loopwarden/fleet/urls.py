"""Tell URLs from paths, and keep their credentials out of what we print."""

import re
from urllib.parse import unquote

from loopwarden.redact import MASK, excerpt

_URL = re.compile(r"(?:\w+::)*[A-Za-z][\w+.-]+://")
# Secret keys often hold a bare slash. Digits before the slash are a port instead.
_LOGIN = re.compile(r"(?<=://)(?:[^/:@\[]*:(?!\d+/|:)[^@]*@(?:[^/]*@)?|[^/]*@)")
_QUERY = re.compile(r"\?(?:(?!::)\S)*")
_SHORTEST_SECRET = 4  # masking anything shorter would shred the message


def is_url(location: str) -> bool:
    return _URL.match(location) is not None


def shown(url: str) -> str:
    """Without the login, and without the query, which may be a signature."""
    return _QUERY.sub("", without_login(url))


def without_login(url: str) -> str:
    return _LOGIN.sub("", url)


def login(url: str) -> tuple[str, str] | None:
    found = _LOGIN.search(url)
    if not found:
        return None
    user, _, password = found[0].removesuffix("@").partition(":")
    return unquote(user), unquote(password)


def cause(error: BaseException, url: str) -> str:
    """A library's complaint as one line. It may quote the URL whole, in pieces or encoded anew."""
    secrets = [part for found in _LOGIN.findall(url) for part in found.removesuffix("@").split(":", 1)]
    secrets += [pair.split("=", 1)[-1] for found in _QUERY.findall(url) for pair in found[1:].split("&")]
    secrets += [piece for secret in secrets for piece in (unquote(secret), *re.split("[/@]", unquote(secret)))]
    text = re.sub(r"\S*://\S*", lambda found: shown(found[0]), str(error))
    for secret in sorted(secrets, key=len, reverse=True):
        if len(secret) >= _SHORTEST_SECRET:
            text = text.replace(secret, MASK)
    return excerpt(text, 300) or type(error).__name__
