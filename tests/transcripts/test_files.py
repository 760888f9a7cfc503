"""Files as people really have them."""

import codecs
import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scenario import DATA, cases, read_runs, rows, track, write_lines

from loopwarden.decoding.neutral import neutral
from loopwarden.decoding.source import UnreadableError
from loopwarden.engine.observations import SeenCall

CALL = json.dumps(
    {"type": "tool", "tool": "Bash", "command": "make", "output": "é failed", "exit_code": 2}, ensure_ascii=False
)
CLEAN = f"{CALL}\n" * 3


@pytest.mark.parametrize(
    ("data", "damaged"),
    [
        pytest.param(gzip.compress(CLEAN.encode()), 0, id="gzip"),
        pytest.param(gzip.compress(CLEAN.encode())[:-8], 1, id="cut gzip"),
        pytest.param(codecs.BOM_UTF8 + CLEAN.encode(), 0, id="byte-order mark"),
        pytest.param(CLEAN.encode("utf-16"), 0, id="utf-16"),
        pytest.param(CLEAN.encode("utf-16-be"), 0, id="utf-16 without a mark"),
        pytest.param(CLEAN.encode("utf-32"), 0, id="utf-32"),
        pytest.param(f"starting\n{CLEAN}".replace("\n", "\r").encode("utf-16"), 1, id="utf-16 with cr line ends"),
        pytest.param(gzip.compress(CLEAN.encode("utf-16"))[:-8], 1, id="utf-16 in cut gzip"),
        pytest.param(bytes(100) + CLEAN.encode(), 0, id="zeros in front"),
        pytest.param(CLEAN.encode("latin-1"), 0, id="latin-1"),
        pytest.param(CLEAN.replace("\n", "\r\n\r\n").encode(), 0, id="crlf and blank lines"),
        pytest.param(CLEAN.replace("\n", "", 1).encode(), 0, id="two records on a line"),
        pytest.param(CLEAN.replace("é", "\\ud83d").encode(), 0, id="half an emoji"),
        pytest.param(f"[{CALL},\n{CALL},\n{CALL}]".encode(), 0, id="a list with one record a line"),
        pytest.param(f"[12:00] starting\n{CLEAN}".encode(), 1, id="log line on top"),
        pytest.param((CLEAN + CALL[:30]).encode(), 1, id="cut last line"),
        pytest.param((CALL[:30] + "\n" + CLEAN).encode(), 1, id="cut first line"),
        pytest.param((CLEAN + '{"type": "tool"}').encode(), 1, id="a call without a tool"),
        pytest.param((CLEAN + "[" * 100_000).encode(), 1, id="deep nesting"),
    ],
)
def test_the_same_cases_as_the_clean_file(data, damaged, tmp_path):
    (tmp_path / "run").write_bytes(data)
    [(_, events)], counted = read_runs(tmp_path / "run")
    assert (cases(*events), counted) == ([("retry", 3, "open")], damaged)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"hello", "no line holds"),
        (b'{"name": "shop"}', "not in a known transcript format"),
        (b'{\n  "steps": [\n    {"a": 1},', "cut off"),
        (b"\x1f\x8bnot gzip at all", "gzip"),
        (b"SQLite format 3\0broken", "OpenCode database"),
    ],
)
def test_an_unreadable_file_names_its_cause(data, cause, tmp_path):
    (tmp_path / "run").write_bytes(data)
    with pytest.raises(UnreadableError, match=cause):
        read_runs(tmp_path / "run")


def test_an_unknown_file_is_told_the_formats_in_the_order_in_which_they_are_tried(tmp_path):
    names = "events, claude-code, codex, copilot-cli, pi, qwen-code, atif, opencode, cline, gemini-cli, swe-agent"
    with pytest.raises(UnreadableError, match=names):
        read_runs(write_lines(tmp_path / "run", [{"name": "shop"}]))


SAMPLES = [
    rows(path)[:40]
    for path in (*sorted(DATA.glob("hosts/*/stuck.jsonl.gz")), *sorted(DATA.glob("recorded/*/stuck.jsonl")))
]


@given(
    st.sampled_from(SAMPLES),
    st.randoms(use_true_random=True),
    st.sampled_from([None, 7, -1.5, "", "x", [], [1], {}, {"type": []}, True]),
)
def test_fields_of_the_wrong_type_never_crash_a_reader(tmp_path_factory, records, random, junk):
    def spoiled(value):
        if random.random() < 0.03:
            return junk
        if isinstance(value, dict):
            return {key: spoiled(item) for key, item in value.items()}
        return list(map(spoiled, value)) if isinstance(value, list) else value

    path = write_lines(tmp_path_factory.mktemp("spoiled") / "run", records[:3] + list(map(spoiled, records[3:])))
    [(run, events)], _ = read_runs(path)
    session = track()
    observed = [session.take(neutral(event)) for event in events]
    assert sorted(seen.number for seen in observed if isinstance(seen, SeenCall)) == list(range(1, run.calls + 1))
