"""The ladder in each real client, against a scripted model."""

import json

import pytest
from both_records import NUDGE, RERUNS
from clients import CLIENTS, Say, Shell, complaints, need
from clients.record import FILES, HEALTHY, STUCK, TEST
from verbs import live_runs, printed


@pytest.fixture(params=CLIENTS, ids=lambda client: client.host)
def client(request):
    need(request.param)
    with request.param(FILES) as client:
        client.command("loopwarden", "install", client.host).check_returncode()
        yield client


def live(client):
    return live_runs(client)[0]


def gist(run):
    return run["calls"], [(case["kind"], case["calls"], case["opened_at"], case["status"]) for case in run["cases"]]


def scanned(client):
    return json.loads(printed(client, "scan", "--json"))["runs"][0]


def test_the_nudge_reaches_the_model_once_and_a_scan_finds_the_same(client):
    run = client.run(STUCK)
    assert [request.text.count(NUDGE) for request in run.requests] == [0] * 6 + [1] * 3
    assert live(client)["format"] == scanned(client)["format"] == client.host
    assert gist(live(client)) == gist(scanned(client)) == (8, [("edit-retry", [1, 4, 6, 8], 6, "open")])


def test_complaints_earn_one_hint_and_then_one_nudge(client):
    client.write("menu.css", complaints.FILES["menu.css"])
    heard = []
    for prompt, steps in complaints.TURNS:
        run = client.run(steps, *(client.resume if heard else []), prompt=prompt)
        heard.append({(request.text.count(complaints.HINT), request.text.count(NUDGE)) for request in run.requests})
    assert heard == [{(0, 0)}, {(1, 0)}, {(1, 0)}, {(1, 1)}]
    assert gist(live(client)) == gist(scanned(client))
    assert [case["kind"] for case in live(client)["cases"]] == ["complaint"]
    assert len(live(client)["hints"]) == len(scanned(client)["hints"]) == 1


def test_watch_puts_nothing_before_the_model(client):
    client.env["LOOPWARDEN_MODE"] = "watch"
    run = client.run(STUCK)
    assert "[loopwarden]" not in run.requests[-1].text
    assert "same error" not in run.requests[-1].text
    assert len(live(client)["cases"]) == 1


def test_a_refusal(client):
    client.env["LOOPWARDEN_MODE"] = "block"
    run = client.run([TEST, Shell("ls"), *RERUNS[1:6], Say("I am stuck.")])
    assert ["Call refused" in request.text for request in run.requests] == [False] * 7 + [True]
    assert gist(live(client)) == gist(scanned(client)) == (7, [("retry", [1, 3, 4, 5, 6], 4, "open")])


def test_a_stop(client):
    client.env["LOOPWARDEN_MODE"] = "stop"
    run = client.run([TEST, Shell("ls"), *RERUNS[1:7], Shell("touch went-on"), Say("Done.")])
    assert not (client.project / "went-on").exists()
    assert "Stopped: the loop went on" in live(client)["stop"]["reason"]
    assert gist(live(client))[1] == gist(scanned(client))[1]
    assert len(run.requests) == (10 if client.host == "codex" else 8)  # Codex cannot end a turn in the middle


def test_a_healthy_run_is_left_alone(client):
    client.env["LOOPWARDEN_MODE"] = "stop"
    run = client.run(HEALTHY)
    assert (len(run.requests), gist(live(client))) == (5, (4, []))
    assert "[loopwarden]" not in run.requests[-1].text


def test_the_agent_goes_on_when_loopwarden_is_gone(client):
    for path in client.home.rglob("*"):
        if path.suffix in (".json", ".js") and "live/client.py" in (text := path.read_text(errors="replace")):
            path.write_text(text.replace("live/client.py", "live/gone.py"))
    run = client.run(HEALTHY)
    assert (run.exit_code, len(run.requests)) == (0, 5)
    assert "discount\n" in (client.project / "cart.py").read_text()
    assert live_runs(client) == []
