"""The table of reasons, a streak's score, and what a case says of both."""

import json
import re
import subprocess
import sys

import pytest
from scenario import DATA, cases, edit, events_in, red, shell, track

from loopwarden.engine.patterns import PATTERNS
from loopwarden.engine.reasons import REASONS

ROOT = DATA.parents[1]


@pytest.mark.parametrize("reason", REASONS.values(), ids=REASONS)
def test_its_fixture_needs_each_reason(reason):
    events = events_in(DATA / f"{reason.fixture}.jsonl")
    found = track(*events).cases
    found_without = track(*events, switched_off=(reason.name,)).cases
    if reason.counts_against:
        assert (bool(found), bool(found_without)) == (False, True)
    else:
        assert (bool(found), bool(found_without)) == (True, False)
        assert reason.name in found[0].reasons


def test_each_fixture_has_its_reason():
    fixtures = {f"reasons/{path.stem}" for path in (DATA / "reasons").iterdir()}
    assert fixtures <= {reason.fixture for reason in REASONS.values()}


def test_the_manual_has_each_row():
    manual = (ROOT / "docs/detection.md").read_text()
    listed = re.findall(r"^\| `([\w-]+)` \| (\+1|-\d|veto) \| (.+) \|$", manual, re.MULTILINE)
    assert listed == [
        (reason.name, f"{reason.weight:+}".replace("-inf", "veto"), reason.meaning) for reason in REASONS.values()
    ]
    assert [name for name in PATTERNS if f"`{name}`" not in manual] == []


def test_a_score_is_the_sum_of_the_weights():
    session = track(red(batch="1"), red(batch="1"), red(4), red(), red())
    streak = session.failures[0]
    counted = {reason.name: times for reason, times in streak.reasons.items()}
    assert counted == {"same-failure": 4, "same-batch": 1, "other-failure-between": 1}
    assert (streak.rounds, streak.score(session.rules), session.cases) == (3, 2, [])


def test_a_doubt_hides_no_round_of_an_open_case():
    [case] = track(red(), red(), red(), red(4), red(5), red()).cases
    assert (case.status, case.calls) == ("open", (1, 2, 3, 6))


@pytest.mark.parametrize(
    ("events", "confidence", "reasons"),
    [
        ([red()] * 3, "medium", ("same-failure",)),
        ([red()] * 4, "medium", ("same-failure",)),
        ([red()] * 5, "high", ("same-failure",)),
        pytest.param([*[red()] * 3, red(4)], "medium", ("same-failure",), id="a later failure is not one between"),
        ([red(), red(4), *[red()] * 3], "low", ("same-failure", "other-failure-between")),
        ([red(), red(4), *[red()] * 6], "medium", ("same-failure", "other-failure-between")),
        ([red(), red(4), *[red()] * 7], "high", ("same-failure", "other-failure-between")),
        ([red(command=f"pytest -k {n}") for n in range(6)], "medium", ("same-failure",)),
        ([red(command=f"pytest -k {n}") for n in range(7)], "high", ("same-failure",)),
        ([shell("sleep 9; ssh host", "Connection refused", 255)] * 40, "medium", ("same-failure", "waiting")),
        ([shell("sleep 9; ssh build", "Connection refused", 255)] * 15, "low", ("same-failure", "waiting")),
    ],
)
def test_a_case_has_its_reasons_and_confidence(events, confidence, reasons):
    [case] = track(*events).cases
    assert (case.confidence, case.reasons) == (confidence, reasons)


def test_confidence_is_measured_from_the_threshold():
    assert [case.confidence for case in track(*[red()] * 5, threshold=5).cases] == ["medium"]


def test_a_case_has_the_reasons_of_all_its_streaks():
    events = [edit(old="x = one", error="Not found."), red()] * 3
    assert len(cases(*events)) == 1
    assert {"same-failure", "edit-failed"} <= set(track(*events).cases[0].reasons)


def test_a_weaker_streaks_doubts_are_not_held_against_the_case():
    [case] = track(*(step for _ in range(5) for step in (red(), edit()))).cases
    assert (case.confidence, case.reasons) == ("high", ("same-failure",))


def test_a_scan_shows_both_on_the_card_and_in_json(user):
    run = DATA / "reasons/same-change.jsonl"
    [case] = json.loads(user.run("scan", "--json", str(run)).stdout)["runs"][0]["cases"]
    assert (case["confidence"], case["reasons"]) == ("low", ["same-change", "may-test-the-fix"])
    assert "low confidence: same-change; despite may-test-the-fix" in user.run("scan", str(run)).stdout


def test_the_script_reports_what_each_reason_changes():
    runs = [DATA / "reasons/same-batch.jsonl", DATA / "reasons/same-answer.jsonl"]
    report = subprocess.check_output([sys.executable, ROOT / "scripts/reasons", "-v", *runs], text=True)
    rows = [line.split() for line in report.splitlines()]
    assert ["same-batch", "-1", "1", "1", "0"] in rows
    assert ["same-answer", "+1", "1", "0", "1"] in rows
    assert "same-batch.jsonl: cases open at [3], not at []" in report
    idle = report.splitlines()[-1]
    assert ("waiting" in idle, "same-batch" in idle) == (True, False)


def test_a_repository_is_scored_without_the_reasons_that_only_it_speaks_for(tmp_path):
    look_alikes = {"shop": ["probing", "same-batch"], "blog": ["same-batch"]}
    rows = [
        {"file": str(DATA / f"reasons/{name}.jsonl"), "repo": repo, "interactive": True, "episodes": []}
        for repo, names in look_alikes.items()
        for name in names
    ]
    loop = {"first": 1, "last": 20, "grade": "clear"}
    for repo in look_alikes:
        run = str(DATA / "reasons/same-answer.jsonl")
        rows.append({"file": run, "repo": repo, "interactive": False, "episodes": [loop]})
    (tmp_path / "index.jsonl").write_text("\n".join(map(json.dumps, rows)))
    report = subprocess.check_output([sys.executable, ROOT / "scripts/held-out", tmp_path], text=True)
    assert report.splitlines() == [
        "Only shop speaks for probing",
        "interactive: 0 of 0 caught, false alarms: 1",
        "unattended: 2 of 2 caught, false alarms: 0",
    ]
