"""Short names for text that is compared or filed, but not kept."""

from hashlib import blake2b
from zlib import crc32

_EMPTY_HASH = blake2b(digest_size=8)  # quicker to copy than to make


def digest(*parts: str) -> str:
    """Journals hold its output, and stored files are named by it, so that must never change."""
    hash = _EMPTY_HASH.copy()
    hash.update("\0".join(parts).encode("utf-8", "replace"))
    return hash.hexdigest()


def checksum(text: str) -> int:
    """Smaller and quicker than a digest, for when one call has many."""
    return crc32(text.encode("utf-8", "replace"))
