"""Past a limit the refusal is clear, under a cap on memory and processor time, and other files are still reported."""

import gzip
import json
import resource
import shlex
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from loopwarden.decoding.tools import shell_words

CALL = {"type": "tool", "tool": "Bash", "command": "make", "output": "make: *** No rule", "exit_code": 2}
LINE = json.dumps(CALL).encode() + b"\n"
MB = 2**20


def capped_scan(user, *names):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (700 * MB, 700 * MB))
        resource.setrlimit(resource.RLIMIT_CPU, (60, 60))

    command = ["loopwarden", "scan", "--json", "--jobs", "1", *names]
    return json.loads(
        subprocess.run(command, cwd=user.project, env=user.env, preexec_fn=cap, capture_output=True).stdout
    )


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        pytest.param(lambda: LINE + b"x" * 65 * MB, "limit of 64 MB", id="line"),
        pytest.param(lambda: gzip.compress(b"0" * 10 * MB) * 1000, "limit of 64 MB", id="packed line"),
        pytest.param(lambda: gzip.compress(b"\n" * 10 * MB) * 1000, "unpacks to over", id="packed blank lines"),
        pytest.param(lambda: b"[" + b"{}," * 15 * MB + b"{}]", "commas and brackets", id="values"),
        pytest.param(lambda: b"[\n" + (b'"' + b"x" * MB + b'",\n') * 65, "limit of 64 MB", id="document"),
        pytest.param(lambda: b"[" * 500_000 + b"]" * 500_000, "nested too deeply", id="nesting"),
        pytest.param(lambda: b"{\n" + b"{?\n" * MB, "cut off or damaged", id="damage all through"),
    ],
)
def test_past_a_limit(user, make, cause):
    (user.project / "big").write_bytes(make())
    (user.project / "fine").write_bytes(LINE * 3)
    found = capped_scan(user, "big", "fine")
    assert [(error["path"], cause in error["message"]) for error in found["errors"]] == [("big", True)]
    assert [len(run["cases"]) for run in found["runs"]] == [1]


def test_megabytes_of_one_shape_in_every_field(user):
    with (user.project / "run").open("w") as file:
        for unit in ("1", " ", "/", "\x1b[", "\\", '"', "<ide_x></ide_x>", "a:", "1."):
            text = unit * (4 * MB // len(unit))
            calls = [CALL | {"output": text}, CALL | {"input": {"command": f"bash -c {text}"}, "command": None}]
            for event in ({"type": "prompt", "text": text}, {"type": "message", "text": text}, *calls):
                print(json.dumps(event), file=file)
    found = capped_scan(user, "run")
    assert (found["errors"], found["runs"][0]["calls"]) == ([], 18)


@pytest.mark.parametrize("name", ["a b'\"$;.txt", "-", "ü\n\x1b[2J", "\udcff.jsonl", "[x]*"])
def test_any_file_name(user, name):
    (user.project / name).write_bytes(LINE * 3)
    assert [len(run["cases"]) for run in user.json("scan", ".")["runs"]] == [1]
    shown = user.run("scan", ".", "--html", "../report.html")
    assert (shown.returncode, "\x1b" in shown.stdout) == (0, False)


@given(st.lists(st.text()))
def test_words_come_back_as_they_were_quoted(words):
    assert shell_words(shlex.join(words)) == words
