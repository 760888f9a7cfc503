"""The ways in which a transcript may be compressed."""

import gzip
import sys
import zlib
from collections.abc import Callable
from typing import IO, TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from backports.zstd import ZstdFile

    Unpacked = gzip.GzipFile | ZstdFile

PACKED_ENDINGS = (".gz", ".zst")


class Packing(NamedTuple):
    name: str
    open: "Callable[[IO[bytes]], Unpacked]"
    errors: tuple[type[Exception], ...]  # for damaged data; data that is cut off raises EOFError


def packing_of(start: bytes) -> Packing | None:
    """By a file's first four bytes."""
    if start.startswith(b"\x1f\x8b"):
        return Packing("gzip", lambda file: gzip.GzipFile(fileobj=file), (zlib.error, gzip.BadGzipFile))
    if start.startswith(b"\x28\xb5\x2f\xfd"):
        if sys.version_info >= (3, 14):
            from compression import zstd
        else:
            from backports import zstd
        return Packing("Zstandard", zstd.ZstdFile, (zstd.ZstdError,))
    return None


def unpacked_name(name: str) -> str:
    return name.rpartition(".")[0] if name.endswith(PACKED_ENDINGS) else name
