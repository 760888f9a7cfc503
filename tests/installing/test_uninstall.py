"""What `uninstall` says that it leaves, and removing everything."""

import json
import shutil

import pytest
from agent import Agent
from installing.test_init import write
from installing.test_install import tree

from loopwarden.hosts import HOSTS
from loopwarden.live.rpc import resident_id

OTHER_PROGRAMS = {
    "config.toml": 'theme = "dark"',
    "notes.txt": "mine",
    "cache/pictures.db": "mine",
    "trust/deed.json": "mine",
    "receipts/lunch.json": "{}",
    "exports/2026.csv": "mine",
    "bb-plugin/package.json": "{}",
}


def use_everything(user, say):
    """Fills the state folder the way that use does."""
    for host in HOSTS:
        say("install", host)
    write(user.project, {".loopwarden.toml": '[check]\ncommand = "true"'})
    say("trust", "--yes")
    say("scope", "*.py")
    say("stage", "plan")
    agent = Agent(user)
    agent.prompt()
    agent.write("a.py", "")
    agent.stop()
    agent.send("Unknown")
    write(user.project, {"run.jsonl": json.dumps({"type": "tool", "tool": "Bash"})})
    say("scan", "run.jsonl")


def test_it_says_what_it_leaves_and_then_removes_all_that_is_yours(user, say, monkeypatch):
    user.configure('mode = "stop"')
    use_everything(user, say)
    say("init", "--host", "codex")
    left = say("uninstall", "opencode").partition("Left")[2]
    expected = ("claude-code (user)", "codex (team)", "journal", "your settings", "approved checks", "cache", "stages")
    assert ([what for what in expected if what not in left], "opencode" in left) == ([], False)

    monkeypatch.chdir(user.home)
    before = tree(user.home)
    assert "the resident process" in say("uninstall", "--all", "--dry-run", "--yes")
    assert "Add --yes" in say("uninstall", "--all", status=1)
    assert (tree(user.home), bool(resident_id())) == (before, True)
    say("uninstall", "--all", "--yes")
    assert (tree(user.home), user.state.exists(), resident_id()) == ({}, False, None)
    assert not (user.project / ".loopwarden").exists()

    monkeypatch.chdir(user.project)
    assert ".codex/hooks.json" in say("uninstall", "--all", "--yes").partition("Left for your team")[2]
    say("uninstall", "--team", "--yes")
    assert {path.name for path in tree(user.project)} == {".gitignore", "a.py", "run.jsonl"}


def test_in_a_folder_that_is_shared_only_our_own_files_go(user, say, monkeypatch):
    user.state = user.home
    user.env["LOOPWARDEN_HOME"] = str(user.home)
    monkeypatch.setenv("LOOPWARDEN_HOME", str(user.home))
    use_everything(user, say)
    write(user.home, OTHER_PROGRAMS)
    assert "config.toml, which may be another program's" in say("uninstall", "--all", "--yes")
    files = {str(path.relative_to(user.home)): path.read_text() for path in user.home.rglob("*") if path.is_file()}
    assert files == OTHER_PROGRAMS


@pytest.mark.parametrize("release", ["first", "this"])
def test_receipts_lead_to_other_projects(user, say, monkeypatch, release):
    for name in ("other", "deleted"):
        (user.home / name).mkdir()
        monkeypatch.chdir(user.home / name)
        for host in HOSTS:
            say("install", host, "--scope", "project")
    monkeypatch.chdir(user.project)
    shutil.rmtree(user.home / "deleted")
    if release == "first":
        for receipt in (user.state / "receipts").iterdir():
            receipt.write_text(json.dumps({"absent": json.loads(receipt.read_text())["absent"]}))
    say("uninstall", "--all", "--yes")
    assert (tree(user.home), user.state.exists()) == ({user.home / "other": False}, False)


def test_what_cannot_be_removed_is_named_and_the_rest_goes(user, say, monkeypatch):
    say("install", "gemini-cli")
    say("install", "opencode")
    write(user.home, {".gemini/settings.json": "{"})
    monkeypatch.setenv("CODEX_HOME", str(user.home / "work"))
    say("install", "codex")
    monkeypatch.delenv("CODEX_HOME")
    said = say("uninstall", "--all", "--yes", status=1)
    assert "Could not remove gemini-cli (user)" in said
    assert "work/hooks.json: run `loopwarden uninstall` with the variables" in said
    assert (len(list((user.state / "receipts").iterdir())), (user.home / ".config").exists()) == (2, False)


@pytest.mark.parametrize("words", ["", "codex --all", "--all --scope project", "bb --team"])
def test_what_is_not_clear_is_refused(say, words):
    assert "Usage" in say("uninstall", *words.split(), status=2)
