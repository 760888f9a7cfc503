"""Turn bytes into text or JSON, and replace people's own files without harming them.

A hook's fallback uses this module where only the standard library can be imported.
"""

import codecs
import glob
import json
import os
import tempfile
from pathlib import Path
from stat import S_IMODE
from typing import NamedTuple

from loopwarden.regexes import regex

_HOLE = bytes(4)  # a log that is emptied under its writer starts with zeros, which would pass for UTF-32
_SURROGATE_ESCAPE = regex(r"\\u[dD][89a-fA-F]")
_JSON_SPACE = " \t\r\n"
_JSON_WITH_CONTROL_CHARACTERS = json.JSONDecoder(strict=False)


class TextFile(NamedTuple):
    text: str
    encoding: str
    data: bytes

    def encoded(self, text: str) -> bytes:
        """Other text, saved the way that this was."""
        if self.data.startswith(codecs.BOM_UTF16_BE):  # the codec would write in this machine's byte order
            return codecs.BOM_UTF16_BE + text.encode("utf-16-be")
        return text.encode(self.encoding)


def encoding_of(data: bytes) -> str:
    """The codec for text that starts with these bytes: UTF-8, UTF-16 or UTF-32, with or without a byte-order mark."""
    return "utf-8" if data.startswith(_HOLE) else json.detect_encoding(data)


def decoded(data: bytes, errors: str = "strict") -> TextFile:
    encoding = encoding_of(data)
    return TextFile(data.decode(encoding, errors), encoding, data)


def lenient_json(data: bytes) -> object:
    """The one JSON value in the data, in spite of bad bytes, raw control characters or half an emoji.

    Raises ValueError if there is none.
    """
    text = decoded(data, "replace").text.strip(_JSON_SPACE)
    try:
        value, end = lenient_json_at(text, 0)
    except RecursionError as error:
        raise ValueError("the JSON is nested too deeply") from error
    if end < len(text):
        raise ValueError("more follows the JSON value")
    return value


def lenient_json_at(text: str, start: int) -> tuple[object, int]:
    """The JSON value that starts there, and where it ends. Raises ValueError or RecursionError."""
    value, end = _JSON_WITH_CONTROL_CHARACTERS.raw_decode(text, start)
    if _SURROGATE_ESCAPE.search(text, start, end):
        value = _without_surrogates(value)
    return value, end


def _without_surrogates(value: object) -> object:
    """Replace halves of emoji, which JavaScript leaves when it cuts a string and UTF-8 cannot hold."""
    return json.loads(json.dumps(value, ensure_ascii=False).encode("utf-8", "replace"))


def content_of(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None


def text_in(path: Path) -> str:
    """The text of a file, which is empty if there is no such file."""
    return decoded(content_of(path) or b"", "replace").text


def replace_file(path: Path, data: bytes) -> None:
    """All or nothing, through any symlink, and with the permissions that the file had. A new file is private."""
    target = Path(os.path.realpath(path))
    target.parent.mkdir(parents=True, exist_ok=True)
    prefix = f".{target.name}.loopwarden-"
    for left_over in target.parent.glob(f"{glob.escape(prefix)}*"):  # by a run that was killed
        left_over.unlink(missing_ok=True)
    descriptor, temporary = tempfile.mkstemp(dir=target.parent, prefix=prefix)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(descriptor)
        if target.exists():
            Path(temporary).chmod(S_IMODE(target.stat().st_mode))
        Path(temporary).replace(target)
    finally:
        Path(temporary).unlink(missing_ok=True)
