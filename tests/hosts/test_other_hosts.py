"""Failed edits, subagents and exit codes in the hosts beside Claude Code, and the traps of Codex and OpenCode."""

import json

import pytest
from clients import CLIENTS, Call, ClaudeCode, Codex, Edit, Read, Say, Shell, Subagent, Terminal, need, poll
from clients.record import BUG, FILES, GUESSES, STUCK, TEST
from scanning import scan
from verbs import live_runs, trust

from loopwarden.transcripts.discovery import host_locations

NUDGE = "You seem to be in a loop"
MISSES = [Edit("cart.py", f"{'  ' * n}return total_of(prices)", "x") for n in range(3)]
KINDS = {"code mode": Codex} | {kind.host: kind for kind in CLIENTS if kind is not ClaudeCode}
WITH_OWN_DECODING = [name for name in KINDS if name != "kilo"]


@pytest.fixture
def client(request):
    need(KINDS[request.param], "tmux")
    options = {"code_mode": True} if request.param == "code mode" else {}
    with KINDS[request.param](FILES, **options) as client:
        client.command("loopwarden", "install", client.host).check_returncode()
        yield client


def live(client):
    return live_runs(client)[0]


def found(client):
    return [(case["kind"], case["calls"], case["agent"] == "main") for case in live(client)["cases"]]


@pytest.mark.parametrize("client", WITH_OWN_DECODING, indirect=True)
def test_failed_edits(client):
    run = client.run([Read("cart.py"), *MISSES, Shell("ls"), Say("I give up.")])
    assert found(client) == [("failed-edit", [2, 3, 4], True)]
    assert run.requests[-1].text.count(NUDGE) == 1
    assert "|    return sum(prices)" in run.requests[-1].text
    [case] = json.loads(client.command("loopwarden", "scan", "--json").stdout)["runs"][0]["cases"]
    assert (case["calls"], case["evidence"]["excerpt"]) == ([2, 3, 4], live(client)["cases"][0]["evidence"]["excerpt"])


@pytest.mark.parametrize("client", [name for name in KINDS if name != "pi"], indirect=True)
def test_a_subagent_is_followed_by_itself(client):
    run = client.run([TEST, Subagent("Test it.", [TEST, TEST, TEST, Say("Red.")]), Say("Done.")])
    assert [(kind, len(calls), main) for kind, calls, main in found(client)] == [("retry", 3, False)]
    assert NUDGE not in run.requests[-1].text
    assert NUDGE in [request for request in run.requests if request.subagent][-1].text
    scanned = scan(*host_locations(client.home, client.env)).totals
    assert (scanned.runs, scanned.loops) == (2 if client.host == "codex" else 1, 1)  # Codex's has a rollout elsewhere


@pytest.mark.parametrize("client", WITH_OWN_DECODING, indirect=True)
def test_only_the_exit_code_tells(client):
    client.run([*[Shell("sh -c 'exit 3'")] * 3, Say("Done.")])
    assert found(client) == [("retry", [1, 2, 3], True)]


@pytest.mark.parametrize("client", ["code mode"], indirect=True)
def test_code_mode(client):
    assert client.run(STUCK).requests[-1].text.count(NUDGE) == 1
    assert found(client) == [("edit-retry", [1, 4, 6, 8], True)]


@pytest.mark.parametrize("client", ["codex"], indirect=True)
def test_codex_slow_commands_in_another_folder(client):
    client.env["LOOPWARDEN_MODE"] = "block"
    slow = Call("exec_command", {"cmd": "echo Error: no; sleep 1; ./x", "workdir": "/", "yield_time_ms": 100})
    run = client.run([*[slow, poll] * 5, slow, Say("Done.")])
    assert live(client)["cases"][0]["evidence"]["folder"] == "/"
    assert "Call refused" in run.requests[-1].text
    assert scan(*run.transcripts).totals.loops == 1


def test_codex_hooks_wait_for_trust_and_both_install_and_doctor_say_so():
    need(Codex, "tmux")
    with Codex(FILES, trust_hooks=False) as codex:
        assert "trust" in codex.command("loopwarden", "install", "codex").stdout
        assert NUDGE not in codex.run(STUCK).requests[-1].text
        assert "has not been told to trust" in codex.command("loopwarden", "doctor").stdout
        with Terminal(codex, "codex", "--no-daemon") as terminal:
            terminal.answer("Trust this folder?", "Enter")
            terminal.answer("Trust all", "2", "Enter")
            terminal.wait_until(lambda: codex.command("loopwarden", "doctor").returncode == 0, "the trust")
        assert NUDGE in codex.run([TEST] * 3 + [Say("Red.")]).requests[-1].text


@pytest.mark.parametrize("client", ["opencode", "kilo"], indirect=True)
def test_the_stop_gate_in_opencodes_terminal(client):
    client.write(".loopwarden.toml", '[check]\ncommand = "sleep 2; python3 -m unittest"\n')
    trust(client)
    fix = Edit("cart.py", GUESSES[0], f"{BUG} - discount")
    client.model.play([Read("cart.py"), Edit("cart.py", BUG, GUESSES[0]), Say("Done."), fix, Say("Really done.")])
    with Terminal(client, client.program, "--prompt", "Fix it") as terminal:
        terminal.wait_for("Really done.", timeout=90)
        terminal.wait_until(lambda: live(client)["gates"]["checks"][0]["state"] == "green", "a green check")
    assert "100 != 90" in client.model.requests[3].text


@pytest.mark.parametrize("client", ["opencode"], indirect=True)
def test_opencode_goes_on_when_loopwarden_hangs(client):
    shim = client.home / ".config/opencode/plugins/loopwarden.js"
    shim.write_text(shim.read_text().replace('"-S", "-I"', '"-c", "import time; time.sleep(600)"'))
    assert "fine" in client.run([Shell("echo fine"), Say("Done.")]).requests[1].text
