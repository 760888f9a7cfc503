"""Short names for text that is compared or filed, but not kept."""

from hashlib import blake2b
from zlib import crc32


def digest(*parts: str) -> str:
    """Journals hold its output, and stored files are named by it, so that must never change."""
    return blake2b("\0".join(parts).encode("utf-8", "replace"), digest_size=8).hexdigest()


def checksum(text: str) -> int:
    """Smaller and quicker than a digest, for when one call has many."""
    return crc32(text.encode("utf-8", "replace"))
