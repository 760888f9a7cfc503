"""Sessions that the real Cline writes."""

import json
import shutil
import time

import pytest
from clients import Call, Cline, Edit, Read, Say, Subagent, need
from clients.record import FILES, HEALTHY, STUCK, TEST
from scanning import scan
from scenario import calls_in
from verbs import printed

from loopwarden.engine.rules import Rules
from loopwarden.following.follower import Follower
from loopwarden.transcripts.discovery import host_locations


@pytest.fixture
def cline():
    need(Cline)
    with Cline(FILES) as client:
        yield client


def found(run):
    return run["calls"], [(case["kind"], case["calls"], case["agent"] == "main") for case in run["cases"]]


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        (STUCK, (8, [("edit-retry", [1, 4, 6, 8], True)])),
        (HEALTHY, (4, [])),
        (
            [Read("cart.py"), *(Edit("cart.py", "no such line", f"{n}") for n in range(3))],
            (4, [("failed-edit", [2, 3, 4], True)]),
        ),
        ([TEST, Subagent("Test it.", [TEST, TEST, TEST, Say("Red.")])], (5, [("retry", [3, 4, 5], False)])),
    ],
    ids=["stuck", "healthy", "failed edits", "subagent"],
)
def test_a_bare_scan_finds_its_run(cline, steps, expected):
    requests = cline.run(steps).requests
    scanned = json.loads(printed(cline, "scan", "--json"))
    [run] = scanned["runs"]
    assert (run["format"], run["project"], scanned["errors"]) == ("cline", str(cline.project), [])
    assert (found(run), run["spent"]["tokens"]) == (expected, 1050 * len(requests))


def test_several_commands_are_one_call_that_fails_if_any_does(cline):
    several = Call("run_commands", {"commands": [TEST.command, "ls"]})
    [transcript] = cline.run([several] * 3).transcripts
    call = calls_in(transcript)[0]
    assert (call.command, call.exit_code) == (f"{TEST.command}\nls", 1)
    assert "[stderr]" not in call.output
    [case] = scan(transcript).runs[0].cases
    assert "100 != 90" in case.evidence.excerpt


def test_watch_raises_its_loop(cline, monkeypatch):
    monkeypatch.setenv("LOOPWARDEN_HOME", str(cline.home / ".local/state/loopwarden"))
    follower = Follower(lambda: host_locations(cline.home, cline.env), Rules(), time.time())
    raised = []

    def look(step):
        return lambda request: raised.extend(follower.poll()) or step

    cline.run([*map(look, STUCK)])
    assert [(run.state.host, case.kind) for run, case in raised + follower.poll()] == [("cline", "edit-retry")]


def test_sessions_that_were_copied_into_one_folder_stay_apart(cline, tmp_path):
    cline.run([TEST, TEST])
    for transcript in cline.run([TEST]).transcripts:
        shutil.copy(transcript, tmp_path)
    assert sorted(run.calls for run in scan(tmp_path).runs) == [1, 2]
