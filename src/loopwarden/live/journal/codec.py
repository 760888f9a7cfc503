"""Entries as the journal stores them."""

import msgspec

from loopwarden.live.journal.entries import Entry

# The first release takes any other tag for damage, and sets the whole journal aside. It ignores fields that it does not
# know, so an entry of a later kind travels as a field of an empty mention.
FIRST_TAGS = frozenset(
    (
        *("call", "prompt", "message", "configured", "opened", "ended", "began", "batch", "heard", "told"),
        *("mentioned", "dismissed", "reset", "pinned", "baselined", "wrote", "ran", "found-red", "refused-edit"),
        *("stamped", "checked", "turn-ended"),
    )
)
_WRAPPER = b'{"type":"mentioned","message":"","later":'

_encode = msgspec.json.Encoder().encode
_decode = msgspec.json.Decoder(Entry).decode


def encode(entry: Entry) -> bytes:
    body = _encode(entry)
    if entry.__struct_config__.tag in FIRST_TAGS:
        return body
    return _WRAPPER + body + b"}"


def decode(body: bytes | str) -> Entry | None:
    """Return None for an entry that this release cannot read."""
    if isinstance(body, str):
        body = body.encode()
    if body.startswith(_WRAPPER):
        body = body[len(_WRAPPER) : -1]
    try:
        entry: Entry = _decode(body)
    except (msgspec.DecodeError, UnicodeDecodeError):
        return None
    return entry


def opening(tag: str) -> bytes:
    """Return what every stored entry with one of the first tags begins with."""
    return b'{"type":"%s"' % tag.encode()
