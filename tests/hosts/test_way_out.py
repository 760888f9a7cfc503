"""What a nudge says in each real client."""

import json

import pytest
from clients import CLIENTS, ClaudeCode, Codex, Edit, OpenCode, Read, Say, Shell, Subagent, Terminal, in_clients, need
from clients.record import FILES, TEST
from verbs import live_runs

ASKS = "ask the person one diagnostic question"
TESTS_IT = "test it with one direct check"
TAX = "def tax(net):\n\trate = rate_for(country, today)\n\treturn net * rate\n"
# No client's own detector steps in, since no two calls are alike.
RERUNS = [*(Shell(TEST.command.replace(" ", " " * width)) for width in (1, 2, 3)), Say("It stays red.")]


@pytest.fixture
def client(request):
    need(request.param, "tmux")
    with request.param(FILES | {"tax.py": TAX}) as client:
        client.command("loopwarden", "install", client.host).check_returncode()
        yield client


def nudge_in(request):
    return request.text.partition("You seem to be in a loop.")[2]


def cases_of(client, command):
    return json.loads(client.command("loopwarden", command, "--json").stdout)["runs"][0]["cases"]


@in_clients(*CLIENTS)
def test_a_failed_edits_nudge_has_the_nearest_text_and_how_it_differs(client):
    misses = [Edit("tax.py", "\trate = rate_for(country, invoice_date)", f"\trate = {n}") for n in range(3)]
    run = client.run([Read("tax.py"), *misses, Shell("ls"), Say("I give up.")])
    fact = 'The closest passage in "tax.py" differs at line 2: the wording is not the same from column 27 on.'
    assert fact in nudge_in(run.requests[-1])
    assert "|def tax(net):\n|\trate = rate_for(country, today)\n" in nudge_in(run.requests[-1])
    for command in ("status", "scan"):
        assert [case["diagnosis"]["fact"] for case in cases_of(client, command)] == [fact]
    stored = [path.read_bytes() for path in client.home.glob(".*/**/loopwarden/**/*") if path.is_file()]
    assert any(b"closest passage" in data for data in stored)
    assert not any(b"country, today" in data for data in stored)


@in_clients(ClaudeCode)
def test_spaces_in_place_of_a_tab(client):
    misses = [Edit("tax.py", "    return net * rate", f"    return {n}") for n in range(3)]
    nudge = nudge_in(client.run([Read("tax.py"), *misses, Say("I give up.")]).requests[-1])
    assert "at line 3: the file indents the line by 1 tab, and the edit by 4 spaces." in nudge
    assert "|\treturn net * rate\n" in nudge


@in_clients(*CLIENTS)
def test_with_nobody_there_the_agent_is_not_told_to_ask(client):
    nudge = nudge_in(client.run(RERUNS).requests[-1])
    assert (TESTS_IT in nudge, ASKS in nudge) == (True, False)
    assert 'result: "AssertionError: 100 != 90"' in nudge


@in_clients(ClaudeCode)
def test_in_claude_codes_terminal_it_is(client):
    with client.interactive(RERUNS) as terminal:
        terminal.submit("Fix it")
        terminal.wait_for("It stays red.", timeout=90)
    assert ASKS in nudge_in(client.model.requests[-1])


@in_clients(OpenCode)
def test_in_opencodes_terminal_it_is(client):
    client.model.play(RERUNS)
    with Terminal(client, "opencode", "--prompt", "Fix it") as terminal:
        terminal.wait_for("It stays red.", timeout=90)
    assert any(ASKS in nudge_in(request) for request in client.model.requests)


@in_clients(Codex)
def test_in_codexs_terminal_it_is(client):
    client.model.play(RERUNS)
    with Terminal(client, "codex", "--no-daemon", "-s", "danger-full-access") as terminal:
        terminal.answer("Trust this folder?", "Enter")
        terminal.answer("Trust all", "2", "Enter")
        terminal.answer("Use existing model", "2", "Enter")
        terminal.submit("Fix it")
        terminal.wait_for("It stays red.", timeout=90)
    assert any(ASKS in nudge_in(request) for request in client.model.requests)


@in_clients(ClaudeCode, OpenCode)
def test_a_subagent_goes_by_its_type_and_show_finds_its_rounds(client):
    client.run([Subagent("Test it.", RERUNS), Say("Done.")])
    for command in ("status", "scan"):
        assert [case["agent_type"][:7] for case in cases_of(client, command)] == ["general"]
    [run] = live_runs(client)
    shown = client.command("loopwarden", "show", run["id"], "--case", "1")
    assert (shown.returncode, shown.stderr) == (0, "")
    assert "Agent   general" in shown.stdout
    assert "Round 3" in shown.stdout
