"""Of Claude Code's records, a scan decodes only the fields that the reader looks at."""

import gzip
import json

import pytest
from scanning import FAIL, transcript
from scenario import DATA, read_runs, write_lines

from loopwarden.decoding.recording import Recording
from loopwarden.decoding.source import Source
from loopwarden.hosts.claude_code.fields import Fields
from loopwarden.transcripts.formats import log_format_named

SAMPLES = sorted(path for path in (DATA / "hosts/claude-code").rglob("*.jsonl.gz") if "payloads" not in path.name)


def test_the_reader_asks_a_record_for_no_other_field():
    asked = set()

    class Telling(dict):
        def get(self, key, default=None):
            asked.add(key)
            return super().get(key, default)

    add = log_format_named("claude-code").stepwise(Recording("claude-code", lambda event: None))
    add(Telling(type="result"))
    add(Telling(type="progress", isSidechain=True))
    for path in SAMPLES:
        for line in gzip.decompress(path.read_bytes()).splitlines():
            add(Telling(json.loads(line)))
    assert {"type", "toolUseResult", "modelUsage"} <= asked <= Fields.__annotations__.keys()


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: path.name)
def test_the_events_are_those_of_whole_records(path, monkeypatch):
    def told():
        [(run, events)], damaged = read_runs(path)
        return events, list(run.spends.values()), run.totals, run.agent_types, run.marks, damaged

    of_some_fields = told()
    monkeypatch.setattr(Source, "decode_only", lambda self, fields: None)
    assert of_some_fields == told()


@pytest.mark.parametrize("odd", [{"toolUseResult": 3}, {"data": "text"}, {"data": {"message": ""}}])
def test_a_field_of_another_shape_costs_no_record(tmp_path, odd):
    records = [record | odd for record in transcript("one", FAIL, FAIL, FAIL)]
    [(_, events)], damaged = read_runs(write_lines(tmp_path / "run.jsonl", records))
    assert ([event.exit_code for event in events], damaged) == ([1, 1, 1], 0)
