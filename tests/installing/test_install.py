import json
import shutil
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from loopwarden.host_settings import hook_table
from loopwarden.host_settings.json_edits import Document
from loopwarden.hosts import HOSTS

THEIRS = {"model": "é", "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}], "PreToolUse": []}}


def tree(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*") if ".git" not in path.parts}


@pytest.fixture
def settings(user):
    (user.home / ".claude").mkdir()
    return user.home / ".claude/settings.json"


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("scope", ["user", "project"])
def test_install_and_uninstall_can_be_repeated_and_leave_nothing(user, host, scope):
    folder = user.home if scope == "user" else user.project
    assert "Would create" in user.run("install", host, "--scope", scope, "--dry-run").stdout
    assert tree(folder) == {}
    user.run("install", host, "--scope", scope)
    installed = tree(folder)
    assert installed
    assert "Already installed" in user.run("install", host, "--scope", scope).stdout
    # Codex runs no hook until the person trusts it.
    mark = "✗" if host == "codex" else "✓"
    if (host, scope) == ("pi", "project"):  # which no variable makes it trust
        mark = "•"
    trusting = {"GEMINI_CLI_TRUST_WORKSPACE": "true", "COPILOT_ALLOW_ALL": "true"}
    assert f"{mark} {host} ({scope})" in user.run("doctor", **trusting).stdout
    user.run("uninstall", host, "--scope", scope, "--dry-run")
    assert tree(folder) == installed
    assert [user.run("uninstall", host, "--scope", scope).returncode for _ in range(2)] == [0, 0]
    assert tree(folder) == {}


@pytest.mark.parametrize(
    "data",
    [
        json.dumps(THEIRS).encode(),
        json.dumps(THEIRS, indent="\t").replace("\n", "\r\n").encode("utf-8-sig"),
        json.dumps(THEIRS, indent=4, ensure_ascii=False).encode("utf-16"),
        b'// mine\n{\n  "a": "//", // why\n  "hooks": { /* none yet */ } // end\n}\n',
        b'{"hooks": {}}',
        b"{ }",
        b"",
    ],
    ids=range(7),
)
def test_the_persons_file_comes_back_byte_for_byte(user, settings, data):
    real = user.home / "dotfile"
    real.write_bytes(data)
    real.chmod(0o640)
    settings.symlink_to(real)
    assert user.run("install", "claude-code").returncode == 0
    assert real.read_bytes() != data
    user.run("uninstall", "claude-code")
    assert (settings.is_symlink(), real.read_bytes(), real.stat().st_mode & 0o777) == (True, data, 0o640)


def test_their_hooks_stay_first_and_later_changes_stay(user, settings):
    settings.write_text(json.dumps(THEIRS))
    user.run("install", "claude-code")
    value = json.loads(settings.read_text())
    commands = [group["hooks"][0]["command"] for group in value["hooks"]["Stop"]]
    assert commands == ["say done", user.run("hook", "claude-code", "--print-command").stdout.strip()]
    value["hooks"]["SessionEnd"].append(later := {"hooks": [{"command": "later"}]})
    settings.write_text(json.dumps(value))
    user.run("uninstall", "claude-code")
    assert json.loads(settings.read_text()) == THEIRS | {"hooks": THEIRS["hooks"] | {"SessionEnd": [later]}}


@pytest.mark.parametrize(
    ("text", "cause"), [('{"a": 1,\n}', "line 2"), ("[]", "JSON object"), ('{"hooks": 1}', "hooks")]
)
def test_a_file_that_cannot_be_understood_is_left_alone(user, settings, text, cause):
    settings.write_text(text)
    before = tree(user.home)
    done = user.run("install", "claude-code")
    assert (done.returncode, tree(user.home)) == (1, before)
    assert str(settings) in done.stderr
    assert cause in done.stderr


def test_a_removed_interpreter_lets_the_agent_go_on_and_doctor_names_the_fix(user, settings):
    user.run("install", "claude-code")
    python = json.loads(settings.read_text())["hooks"]["Stop"][0]["hooks"][0]["command"].split()[0]
    settings.write_text(settings.read_text().replace(python, "/gone/python"))
    command = json.loads(settings.read_text())["hooks"]["Stop"][0]["hooks"][0]["command"]
    done = subprocess.run(command, shell=True, capture_output=True, input=b"{}", env=user.env)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    doctor = user.run("doctor")
    assert doctor.returncode == 1
    assert "/gone/python is gone\n  Run `loopwarden install claude-code`" in doctor.stdout
    user.run("install", "claude-code")
    assert user.run("doctor").returncode == 0


def test_doctor_in_the_home_folder_sees_one_installation(user):
    user.run("install", "claude-code")
    assert user.run("doctor", cwd=user.home).returncode == 0


def test_an_install_that_stopped_halfway_is_noticed_and_completed(user, settings):
    user.run("install", "claude-code")
    whole = tree(user.home)
    settings.unlink()
    shutil.rmtree(user.home / ".claude/skills/loopwarden/hooks")
    assert user.run("doctor").returncode == 1
    user.run("install", "claude-code")
    assert tree(user.home) == whole


@pytest.mark.parametrize(
    ("host", "name"),
    [
        ("opencode", ".config/opencode/plugins/loopwarden.js"),
        ("claude-code", ".claude/skills/loopwarden/hooks/hooks.json"),
    ],
)
def test_the_persons_own_file_under_our_name_is_neither_replaced_nor_removed(user, host, name):
    theirs = user.home / name
    theirs.parent.mkdir(parents=True)
    theirs.write_text("{}")
    (theirs.parents[1] / "tsconfig.json").write_text("{}")
    before = tree(user.home)
    done = user.run("install", host)
    assert (done.returncode, f"{theirs} was not written by" in done.stderr) == (1, True)
    assert "Not installed" in user.run("uninstall", host).stdout
    assert tree(user.home) == before


@pytest.mark.parametrize("host", ["opencode", "claude-code"])
def test_our_own_files_are_known_without_a_receipt(user, host):
    user.run("install", host)
    whole = tree(user.home)
    shutil.rmtree(user.state / "receipts")
    for path in [*user.home.rglob("loopwarden.js"), *user.home.rglob("register.tsx")]:
        path.write_text(path.read_text() + "// as an earlier version had it")
    user.run("install", host).check_returncode()
    assert tree(user.home) == whole


VALUES = st.recursive(
    st.text() | st.none(), lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=6
)


@given(
    st.dictionaries(st.text().filter("hooks".__ne__), VALUES, min_size=1),
    st.sampled_from([None, 1, "\t"]),
    st.booleans(),
)
def test_removing_undoes_adding(value, indent, ascii):
    document = Document(text := json.dumps(value, indent=indent, ensure_ascii=ascii))
    hook_table.register(document, {"A": {"command": "loopwarden hook a"}, "B": {"command": "loopwarden hook a"}}, [])
    assert list(document.value) == [*value, "hooks"]
    hook_table.unregister(document, [])
    assert document.text == text
