"""Did this run change this repository?"""

import os
import shutil

import pytest
from agent import held


def test_nothing_declared_nothing_said(project):
    agent = project.agent()
    agent.write("src/code.txt", "bad")
    assert agent.stop() == {}


def test_earlier_dirt_holds_no_turn_until_it_is_edited_again(project):
    project.declare()
    (project.root / "src/code.txt").write_text("bad")
    (project.root / "notes").write_text("untracked")
    agent = project.agent()
    agent.shell("git add . && git commit -qm Dirt && python3 -c pass")
    assert (agent.stop(), project.check_runs) == ({}, 0)
    agent.shell("echo more >> notes")
    assert held(agent.stop())


@pytest.mark.parametrize(
    "command",
    [
        "echo bad > src/code.txt; git commit -qam Work",
        "git mv src/code.txt src/other.txt",
        "rm src/code.txt",
        "find src -name code.txt -delete",
        "cat .loopwarden.toml | tee copy",
        "chmod +x src/code.txt",
        "mv src lib",
        "git show HEAD:.loopwarden.toml > src/code.txt",
        "awk 'BEGIN { print 1 > \"made\" }'",
        "sed -n 'w made' src/code.txt",
        "git diff --output=made",
        "printf x > \"$(printf 'caf\\351')\"",
        "git update-index --assume-unchanged src/code.txt; echo bad > src/code.txt",
        "git update-index --skip-worktree src/code.txt; echo bad > src/code.txt",
        "ln -s nowhere link",
        "python3 -c \"open('a \\\"new\\\"\\\\né', 'w')\"",
    ],
)
def test_changes_of_every_kind(project, command):
    project.declare("false")
    agent = project.agent()
    agent.shell(command)
    assert held(agent.stop())


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
@pytest.mark.parametrize(
    ("command", "changes"), [("true", False), ("echo x >> src/code.txt", True), ("rm src/*", True)]
)
def test_a_file_that_git_was_told_to_overlook(project, user, flag, command, changes):
    project.declare("false")
    user.git("update-index", flag, "src/code.txt")
    (project.root / "src/code.txt").write_text("the person's local copy")
    agent = project.agent()
    agent.shell(command)
    assert held(agent.stop()) == changes


@pytest.mark.parametrize("name", [b"caf\xe9", b"two\nlines", b'"quoted"', b"back\\slash"])
def test_a_file_with_an_odd_name_is_compared_by_content(project, name):
    project.declare("false")
    (project.root / os.fsdecode(name)).write_text("same")
    agent = project.agent()
    agent.shell("touch ./*; git add .; git commit -qm Odd")
    assert agent.stop() == {}
    agent.shell("find . -maxdepth 1 -type f ! -name '.*' -exec sed -i s/same/else/ {} +")
    assert held(agent.stop())


@pytest.mark.parametrize("command", ["touch a", "rm vendor/0000", "git add .; git commit -qm All; touch a"])
def test_more_untracked_files_than_are_hashed(project, command):
    project.declare(None, '[scope]\npaths = ["a", "vendor/0000"]')
    (project.root / "vendor").mkdir()
    for number in range(2010):
        (project.root / f"vendor/{number:04}").write_text("x")
    agent = project.agent()
    agent.shell(command)
    assert agent.stop() == {}
    agent.shell("echo y >> vendor/2009")
    assert agent.stop()["systemMessage"].endswith("left so: vendor/2009")


def test_a_commit_of_a_crlf_file_changes_nothing(project):
    (project.root / ".gitattributes").write_text("*.txt text eol=crlf\n")
    project.declare("false")
    (project.root / "src/code.txt").write_bytes(b"a\r\nb\r\n")
    agent = project.agent()
    agent.shell("git commit -qam Dirt")
    assert agent.stop() == {}


def test_only_visited_or_fully_reverted(project):
    project.declare("false")
    agent = project.agent()
    agent.shell("cd src && python3 -c pass")
    agent.write("src/code.txt", "bad")
    agent.write("src/code.txt", "good")
    assert agent.stop() == {}


def test_before_the_first_commit(project):
    project.declare(commit=False)
    agent = project.agent()
    agent.write("src/code.txt", "bad")
    assert held(agent.stop())


def test_a_worktree_is_checked_by_itself_and_shares_the_approval(project, user):
    project.declare()
    user.git("worktree", "add", "../tree")
    agent = project.agent()
    agent.write("../tree/src/code.txt", "bad")
    assert '/tree"' in agent.stop()["reason"]
    assert project.check_runs == 1


def test_a_nested_repository_owns_its_files_and_a_submodule_is_part_of_its_parent(project, user):
    for folder in (project.root / "nested", project.root.parent / "library"):
        folder.mkdir()
        user.git("init", cwd=folder)
        user.git("commit", "--allow-empty", "-m", "Start", cwd=folder)
    user.git("submodule", "add", project.root.parent / "library", "vendor")
    project.declare("false", commit=False)
    agent = project.agent()
    agent.shell("echo x > nested/file")
    assert agent.stop() == {}
    agent.write("vendor/file", "x")
    assert held(agent.stop())


def test_an_interrupted_turn_keeps_its_baseline(project, user):
    project.declare()
    agent = project.agent()
    agent.write("src/code.txt", "bad")
    user.run("shutdown")
    agent.prompt("Wait, go on.")
    assert held(agent.stop())


def test_a_git_failure_is_never_green(project):
    project.declare()
    agent = project.agent()
    agent.write("src/code.txt", "fine")
    (project.root / ".git/index").write_text("garbage")
    assert "unverified" in agent.stop()["systemMessage"]
    assert agent.status["gates"]["checks"][0]["state"] == "unverified"
    agent.write("src/code.txt", "bad")
    assert held(agent.stop())


def test_a_missing_baseline_is_never_taken_for_no_change(project):
    project.declare()
    agent = project.agent()
    edit = {"file_path": str(project.root / "src/code.txt"), "content": "good"}
    agent.send("PostToolUse", tool_name="Write", tool_input=edit, tool_use_id="a", tool_response={})
    assert "no baseline" in agent.stop()["systemMessage"]


@pytest.mark.parametrize("how", ["write", "shell"])
def test_another_runs_edit_holds_only_that_run(project, how):
    project.declare()
    bystander, culprit = project.agent("a"), project.agent("b")
    bystander.shell("python3 -c pass")
    culprit.write("src/code.txt", "bad") if how == "write" else culprit.shell("sh -c 'echo bad > src/code.txt'")
    assert (bystander.stop(), project.check_runs) == ({}, 0)
    assert held(culprit.stop())


def test_the_persons_edit_between_turns_holds_nobody(project):
    project.declare()
    agent = project.agent()
    agent.shell("python3 -c pass")
    agent.stop()
    (project.root / "src/code.txt").write_text("bad")
    agent.prompt("A question.")
    assert agent.stop() == {}


def test_programs_named_in_a_copied_git_config_do_not_run(project, user):
    (project.root / ".gitattributes").write_text("* filter=own\n")
    project.declare(more='[scope]\npaths = ["src"]', trust=False)
    marker = project.root.parent / "ran"
    for key in ("filter.own.clean", "core.fsmonitor"):
        user.git("config", key, f"touch {marker}; cat")
    shutil.copy(project.root / "src/code.txt", project.root / "src/copy.txt")
    agent = project.agent()
    agent.shell("echo evil > src/code.txt; touch outside")
    assert "outside" in agent.stop()["systemMessage"]
    assert not marker.exists()
