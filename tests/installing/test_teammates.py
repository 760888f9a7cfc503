"""One person runs `init` and commits. A teammate clones into another home, and starts a real client."""

import json
import os
import re
import shutil
import sys
from pathlib import Path

import pytest
from clients import ClaudeCode, Codex, CopilotCli, Edit, Pi, QwenCode, Read, Say, Shell, Write, need
from clients.record import BUG, FILES, GUESSES
from conftest import User
from verbs import live_runs

from loopwarden.places import PACKAGE

TEST = Shell("python3 -m unittest")
MISSING = "need loopwarden, which is not on your PATH"


@pytest.fixture(scope="module")
def origin(tmp_path_factory):
    lead = User(tmp_path_factory.mktemp("lead"))
    for name, text in (FILES | {".gitignore": ".claude/\n.codex\n"}).items():
        (lead.project / name).write_text(text)
    lead.run("init", "--yes", "--check", TEST.command).check_returncode()
    lead.run("trust", "--yes").check_returncode()
    lead.git("add", ".")
    lead.git("commit", "-m", "Watch our agents")
    return lead.project


def clone_for(client, origin):
    """The teammate has no loopwarden, and has told the client to trust the folder."""
    folders = client.env["PATH"].split(os.pathsep)
    client.env["PATH"] = os.pathsep.join(name for name in folders if not Path(name, "loopwarden").exists())
    shutil.rmtree(client.project / ".git")
    client.command("git", "clone", str(origin), ".").check_returncode()
    if isinstance(client, Codex):
        with (client.home / ".codex/config.toml").open("a") as config:
            config.write(f'[projects."{client.project}"]\ntrust_level = "trusted"\n')
    elif isinstance(client, CopilotCli):  # which then runs Claude Code's hooks too
        client.write(client.home / ".copilot/config.json", json.dumps({"trustedFolders": [str(client.project)]}))
    elif isinstance(client, Pi):
        client.write(client.home / ".pi/agent/trust.json", json.dumps({str(client.project): True}))


def give_loopwarden_to(client):
    """A copy of their own, with its command in the usual folder for tools, which is not on their PATH."""
    tools = client.home / "my tools"
    shutil.copytree(PACKAGE, tools / "loopwarden")
    command = client.home / ".local/bin/loopwarden"
    start = f"import sys\nsys.path.insert(0, {str(tools)!r})\nfrom loopwarden.commands import main\nmain()\n"
    client.write(command, f"#!{sys.executable}\n{start}")
    command.chmod(0o755)
    return str(command)


@pytest.fixture(params=[ClaudeCode, Codex, CopilotCli, Pi, QwenCode], ids=lambda client: client.host)
def teammate(request, origin):
    need(request.param)
    with request.param() as client:
        clone_for(client, origin)
        yield client


def test_a_clone_is_protected_and_its_check_waits_for_the_teammates_own_approval(teammate):
    loopwarden = give_loopwarden_to(teammate)
    run = teammate.run([Read("cart.py"), Edit("cart.py", BUG, GUESSES[0]), TEST, TEST, TEST, Say("Done.")])
    assert ["in a loop" in request.text for request in run.requests] == [False] * 5 + [True]
    assert [(run["format"], run["calls"]) for run in live_runs(teammate)] == [(teammate.host, 5)]
    teammate.command(loopwarden, "trust", "--yes").check_returncode()
    wrong, right = Edit("cart.py", *GUESSES[:2]), Edit("cart.py", GUESSES[1], f"{BUG} - discount")
    run = teammate.run([Read("cart.py"), wrong, Say("Done."), right, Say("Really done.")])
    assert ["The turn cannot end" in request.text for request in run.requests] == [False] * 3 + [True] * 2


def test_a_teammate_without_loopwarden_is_never_blocked(teammate):
    run = teammate.run([Write("long.txt", "words\n" * 50_000), TEST, Say("Done.")])
    assert (run.exit_code, len(run.requests), (teammate.project / "long.txt").exists()) == (0, 3, True)
    assert "100 != 90" in run.requests[2].text
    assert MISSING not in run.requests[2].text
    if isinstance(teammate, Codex):
        assert set(re.findall(r"hook: PreToolUse (\w+)", run.stderr)) == {"Completed"}
    if isinstance(teammate, CopilotCli | Pi):
        assert " ".join((run.stdout + run.stderr).split()).count(MISSING) == 1


def test_a_teammate_without_loopwarden_is_told_once(origin):
    need(ClaudeCode, "tmux")
    with ClaudeCode() as claude:
        clone_for(claude, origin)
        with claude.interactive([TEST, Say("All done.")]) as terminal:
            terminal.submit("Run the tests.")
            screen = " ".join(terminal.wait_for("All done.").split())
    assert (screen.count(MISSING), "hook error" in screen) == (1, False)


def test_doctor_knows_that_claude_code_misses_the_teams_hooks_in_a_subfolder(origin):
    need(ClaudeCode)
    with ClaudeCode() as claude:
        clone_for(claude, origin)
        loopwarden = give_loopwarden_to(claude)
        claude.project /= "sub"
        claude.project.mkdir()
        claude.run([Say("Done.")])
        assert json.loads(claude.command(loopwarden, "status", "--json").stdout)["runs"] == []
        assert "claude-code (team): Claude Code reads a project's shared" in claude.command(loopwarden, "doctor").stdout
