"""Tell URLs from paths, and keep their credentials out of what we print."""

import re
from urllib.parse import unquote

from loopwarden.redact import MASK, excerpt
from loopwarden.regexes import regex

_URL = regex(r"(?:\w+::)*[A-Za-z][\w+.-]+://")
# Secret keys often hold a bare slash. Digits before the slash are a port instead.
_LOGIN = regex(r"(?<=://)(?:[^/:@\[]*:(?!\d+/|:)[^@]*@(?:[^/]*@)?|[^/]*@)")
_QUERY = regex(r"\?(?:(?!::)\S)*")
_SHORTEST_SECRET = 4  # masking anything shorter would shred the message
_MAX_CAUSE = 300  # characters


def is_url(location: str) -> bool:
    return _URL.match(location) is not None


def has_folders(url: str) -> bool:
    """A web server has none to look into."""
    return not url.startswith(("http://", "https://"))


def shown(url: str) -> str:
    """The URL without the login, and without the query, which may be a signature."""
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
    text = re.sub(r"\S*://\S*", lambda found: shown(found[0]), str(error))
    for secret in sorted(_secrets_in(url), key=len, reverse=True):
        if len(secret) >= _SHORTEST_SECRET:
            text = text.replace(secret, MASK)
    return excerpt(text, _MAX_CAUSE) or type(error).__name__


def _secrets_in(url: str) -> list[str]:
    """The user, the password and the query's values: as they are written, decoded, and in pieces."""
    written: list[str] = []
    for user_and_password in _LOGIN.findall(url):
        written += user_and_password.removesuffix("@").split(":", 1)
    for query in _QUERY.findall(url):
        written += [pair.split("=", 1)[-1] for pair in query.removeprefix("?").split("&")]
    secrets = list(written)
    for decoded in map(unquote, written):
        secrets += [decoded, *re.split("[/@]", decoded)]
    return secrets
