"""Workers read the files, and only the parent loads the price list."""

import subprocess
import sys

from scanning import FAIL, transcript
from written_runs import ran, write_lines

from loopwarden.engine.rules import Rules
from loopwarden.scan import many_files, spending
from loopwarden.transcripts.discovery import candidates

WORKER = """
import sys
from loopwarden.engine.rules import Rules
from loopwarden.pricing import has_price_list
from loopwarden.scan.one_file import scan_whole_file, with_prices
from loopwarden.transcripts.discovery import Candidate

file = scan_whole_file(Candidate(sys.argv[1], True), Rules())
print(has_price_list(), with_prices(file).findings.runs[0].spent.dollars, has_price_list())
"""


def test_a_file_is_read_without_the_price_list(tmp_path):
    path = write_lines(tmp_path / "run.jsonl", transcript("one", "Fix the cart", *[FAIL] * 4))
    printed = subprocess.check_output([sys.executable, "-c", WORKER, path], text=True)
    assert printed.split() == ["False", "2.0", "True"]


def test_a_fault_in_pricing_one_file_costs_no_other(tmp_path, monkeypatch):
    write_lines(tmp_path / "a.jsonl", transcript("one", "Fix the cart", FAIL))
    write_lines(tmp_path / "b.jsonl", [ran("make")])
    monkeypatch.setattr(spending, "price_of", None)
    priced, without_usage = many_files.scan_files(candidates([str(tmp_path)]), Rules(), 1, None)
    assert "a fault in loopwarden" in priced.errors[0].message
    assert without_usage.runs[0].calls == 1
