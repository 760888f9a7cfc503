"""The look at the file that an edit has missed."""

import os

import pytest
from agent import Agent, context

TEXT = "def tax(net):\n\treturn net * rate_of_the_day\n"


def nudge_after_misses(user, path="tax.py", old="    return net * rate_of_the_day"):
    agent = Agent(user)
    for new in "abc":
        edit = {"file_path": str(user.project / path), "old_string": old, "new_string": new}
        reply = agent.call("Edit", edit, {"error": "String to replace not found in file."})
    assert "You seem to be in a loop" in context(reply)
    return context(reply)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_file_need_not_have_been_read(user, encoding):
    (user.project / "tax.py").write_text(TEXT, encoding)
    nudge = nudge_after_misses(user)
    assert "at line 2: the file indents the line by 1 tab, and the edit by 4 spaces." in nudge
    assert "\n|def tax(net):\n|\treturn net * rate_of_the_day\n" in nudge


def test_line_ends(user):
    (user.project / "tax.py").write_text(TEXT, newline="\r\n")
    assert "the file's lines end in CR LF" in nudge_after_misses(user, old=TEXT)


def test_the_passage_is_not_stored(user):
    (user.project / "tax.py").write_text(TEXT)
    assert "rate_of_the_day" in nudge_after_misses(user)
    stored = [path.read_bytes() for path in user.state.rglob("*") if path.is_file()]
    assert any(b"closest passage" in data for data in stored)
    assert not any(b"rate_of_the_day" in data for data in stored)


def test_a_secret_beside_the_passage_is_masked(user):
    (user.project / "tax.py").write_text(f'password = "hunter2-{"Zq9" * 6}"\n{TEXT}')
    nudge = nudge_after_misses(user)
    assert ("|password = " in nudge, "hunter2" in nudge) == (True, False)


def link_out_of_the_project(file):
    outside = file.parents[1] / "outside.py"
    outside.write_text(TEXT)
    file.symlink_to(outside)


@pytest.mark.parametrize(
    "make",
    [
        pytest.param(lambda file: None, id="absent"),
        pytest.param(lambda file: file.mkdir(), id="folder"),
        pytest.param(os.mkfifo, id="pipe"),
        pytest.param(lambda file: file.symlink_to(file), id="circle"),
        pytest.param(link_out_of_the_project, id="outside"),
        pytest.param(lambda file: file.write_text(TEXT + "\0"), id="binary"),
        pytest.param(lambda file: file.write_text(TEXT + "#\n" * 500_000), id="over 1 MB"),
    ],
)
def test_without_a_plain_file_the_nudge_still_comes(user, make):
    make(user.project / "tax.py")
    assert "closest passage" not in nudge_after_misses(user)
    assert not (user.state / "problems.log").exists()
