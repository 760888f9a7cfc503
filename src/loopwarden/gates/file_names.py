"""The names of a repository's files, in a form that can be stored whatever bytes they hold."""

import os
from pathlib import Path

# Bytes that are not UTF-8 become private characters, which unlike Python's surrogates can be stored.
_TO_PRIVATE = {0xDC00 + byte: 0x10FE00 + byte for byte in range(0x80, 0x100)}
_FROM_PRIVATE = {private: surrogate for surrogate, private in _TO_PRIVATE.items()}


def name_of(relative: Path) -> str:
    return name_from_bytes(os.fsencode(relative))


def path_of(root: Path, name: str) -> Path:
    return root / os.fsdecode(bytes_of_name(name))


def name_from_bytes(path: bytes) -> str:
    if path.isascii():
        return path.decode()
    return path.decode("utf-8", "surrogateescape").translate(_TO_PRIVATE)


def bytes_of_name(name: str) -> bytes:
    return name.translate(_FROM_PRIVATE).encode("utf-8", "surrogateescape")
