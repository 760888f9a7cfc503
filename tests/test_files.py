"""Bytes into text and JSON."""

import codecs
import subprocess
import sys

import pytest

from loopwarden.files import decoded, lenient_json
from loopwarden.places import PACKAGE


@pytest.mark.parametrize(
    ("mark", "encoding"),
    [
        (b"", "utf-8"),
        (codecs.BOM_UTF8, "utf-8"),
        (codecs.BOM_UTF16_LE, "utf-16-le"),
        (codecs.BOM_UTF16_BE, "utf-16-be"),
    ],
)
def test_other_text_is_saved_as_the_file_was(mark, encoding):
    file = decoded(mark + "a = 'é'\r\n".encode(encoding))
    assert (file.text, file.encoded("b = 'ü'")) == ("a = 'é'\r\n", mark + "b = 'ü'".encode(encoding))


@pytest.mark.parametrize(
    ("data", "value"),
    [
        (codecs.BOM_UTF8 + b' {"a": 1}\r\n', {"a": 1}),
        (b'["\xe9"]', ["\ufffd"]),
        (b'["a\x1b\nb"]', ["a\x1b\nb"]),
        (rb'["\ud83d", "\ud83d\ude00"]', ["?", "\U0001f600"]),
    ],
)
def test_json_that_is_nearly_right_is_read(data, value):
    assert lenient_json(data) == value


@pytest.mark.parametrize("data", [b"", b'{"a": ', b"{} {}", b"[" * 100_000], ids=range(4))
def test_what_is_not_one_json_value_is_refused(data):
    with pytest.raises(ValueError):
        lenient_json(data)


def test_the_standard_library_is_enough():
    code = "from loopwarden.files import lenient_json; print(lenient_json(b'[1]'))"
    assert subprocess.check_output([sys.executable, "-S", "-c", code], cwd=PACKAGE.parent, text=True) == "[1]\n"
