"""A host is one folder and one line: a copy of the package gets `toy_agent/` and its name, and nothing else."""

import json
import shutil
from pathlib import Path

import pytest
from agent import Agent
from scenario import write_lines

from loopwarden.places import PACKAGE

FAILURE = {"printed": "make: *** No rule to make target 'all'.  Stop.", "status": 2}


@pytest.fixture(scope="module")
def with_toy(tmp_path_factory):
    folder = tmp_path_factory.mktemp("with-toy")
    hosts = shutil.copytree(PACKAGE, folder / "loopwarden") / "hosts"
    shutil.copytree(Path(__file__).with_name("toy_agent"), hosts / "toy_agent")
    listing = hosts / "__init__.py"
    listing.write_text(listing.read_text().replace('    "opencode",\n', '    "opencode",\n    "toy-agent",\n'))
    return folder


@pytest.fixture
def user(user, with_toy):
    user.env["PYTHONPATH"] = str(with_toy)
    yield user
    user.run("shutdown")


def test_its_runs_are_found_and_scanned(user):
    for folder in (user.home / ".toy/runs", user.home / ".toy/runs/drafts"):
        folder.mkdir(parents=True)
        write_lines(folder / "one.jsonl", [{"toy_ran": "make", **FAILURE}] * 3)
    [run] = user.json("scan")["runs"]
    assert (run["format"], [case["kind"] for case in run["cases"]]) == ("toy-agent", ["retry"])


def test_it_is_installed_checked_and_uninstalled(user):
    assert "Installed. Wind it up." in user.run("install", "toy-agent").stdout
    assert "✓ toy-agent (user)" in user.run("doctor").stdout
    assert "✗ toy-agent (user): it is asleep" in user.run("doctor", TOY_ASLEEP="1").stdout
    user.run("uninstall", "toy-agent")
    assert list(user.home.iterdir()) == []


def test_its_installed_hook_gets_a_nudge(user):
    user.run("install", "toy-agent")
    agent = Agent(user)
    [group] = json.loads((user.home / ".toy/settings.json").read_text())["hooks"]["Ran"]
    agent.command = group["hooks"][0]["command"]
    call = {"tool_name": "shell", "tool_input": {"command": "make"}, **FAILURE}
    replies = [agent.send("Ran", tool_use_id=id, **call) for id in "abc"]
    assert ["You seem to be in a loop" in reply["whisper"] for reply in replies] == [False, False, True]
    assert agent.status["format"] == "toy-agent"


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("scan --help", "OpenCode, Toy Agent"),
        ("watch --help", "OpenCode, Toy Agent"),
        ("run --help", "OpenCode, Toy Agent"),
        ("install --help", "toy-agent"),
        ("scan", "OpenCode, Toy Agent"),
    ],
)
def test_it_is_named_wherever_hosts_are_listed(user, words, said):
    assert said in " ".join(user.run(*words.split()).stdout.split())
