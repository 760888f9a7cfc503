"""A very long run has most of its past packed. What a scan finds in it is the same."""

import gzip

import pytest
from scenario import DATA

from loopwarden import packed
from loopwarden.engine.rules import Rules
from loopwarden.scan.one_file import scan_file
from loopwarden.transcripts.discovery import Candidate

RECORDED = sorted((DATA / "hosts").glob("*/*.jsonl.gz"))


@pytest.fixture
def pack_early(monkeypatch):
    def start():
        monkeypatch.setattr(packed, "_MAX_UNPACKED", 2)
        monkeypatch.setattr(packed, "_PAGE", 2)

    return start


def scanned(path):
    return scan_file(Candidate(str(path), True), Rules())


def test_every_recorded_run_has_the_same_cases_and_bills(pack_early):
    expected = list(map(scanned, RECORDED))
    assert any(case.spent.dollars for found in expected for run in found.runs for case in run.cases)
    pack_early()
    assert list(map(scanned, RECORDED)) == expected


def test_a_record_that_comes_again_long_after_counts_once(pack_early, tmp_path):
    records = gzip.decompress((DATA / "hosts/claude-code/stuck.jsonl.gz").read_bytes())
    path = tmp_path / "run.jsonl"
    path.write_bytes(records)
    expected = scanned(path)
    pack_early()
    path.write_bytes(records * 2)
    assert scanned(path) == expected
