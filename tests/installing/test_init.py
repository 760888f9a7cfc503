"""What `init` writes, and how it lives beside `install` and `doctor`."""

import json
import os
import pty
import re
import subprocess
import tomllib

import pytest
from installing.test_install import THEIRS, tree

from loopwarden.host_settings.reading import InstallError
from loopwarden.hosts import HOSTS
from loopwarden.hosts.team_hooks import team_command
from loopwarden.installing.check_proposal import proposed_check
from loopwarden.settings import file_layer

HOOK_FILES = {
    "claude-code": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "gemini-cli": ".gemini/settings.json",
    "opencode": ".opencode/plugins/loopwarden-team.js",
    "copilot-cli": ".github/hooks/loopwarden-team.json",
    "pi": ".pi/extensions/loopwarden-team.js",
    "qwen-code": ".qwen/settings.json",
    "kilo": ".kilo/plugins/loopwarden-team.js",
}
COMMITTED = {".gitignore", ".loopwarden.toml", *HOOK_FILES.values()}


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def staged(user):
    user.git("add", "--all")
    return set(user.git("ls-files").decode().split())


def declared(user):
    return file_layer(user.project / ".loopwarden.toml").values.get("check", {}).get("command")


def test_what_is_committed_names_no_machine_and_nothing_personal_goes_with_it(user, say, monkeypatch):
    for host in HOSTS:
        assert "`loopwarden init` writes hooks" in say("install", host, "--scope", "project")
    (user.project / "sub").mkdir()
    monkeypatch.chdir("sub")
    say("init", "--check", "true")
    assert staged(user) == COMMITTED
    for name in COMMITTED:
        paths = re.findall(r"""(?<=[\s"'=>:])/\w[\w/.]+""", (user.project / name).read_text())
        assert set(paths) <= {"/dev/null"}, name
    assert (user.project / ".claude/settings.local.json").exists()
    assert not (user.project / ".opencode/plugins/loopwarden.js").exists()
    assert not (user.state / "trust").exists()
    before = tree(user.project)
    assert ("Already set up" in say("init", "--check", "true"), tree(user.project)) == (True, before)


@pytest.mark.parametrize(
    "rules",
    [b".claude/\n.codex/\n.gemini/\n.opencode/\n", b"\xef\xbb\xbf.*\r\n!.gitignore", b"*.json\n*.toml\nplugins\n*.md"],
    ids=range(3),
)
def test_rules_that_swallow_the_teams_files_are_mended_and_let_nothing_else_in(user, say, rules):
    write(user.project, {".gitignore": rules, ".claude/notes.md": "mine", ".opencode/plugins/mine.js": "mine"})
    assert "Warning" not in say("init")
    assert staged(user) == COMMITTED
    assert (user.project / ".gitignore").read_bytes().startswith(rules)


@pytest.mark.parametrize(
    "files",
    [
        {".gitignore": ".gemini/", ".gemini/settings.json": '{"mcpServers": {"db": {"env": {"KEY": "mine"}}}}'},
        {".git/info/exclude": ".gemini/"},
        {".gemini/.gitignore": "*"},
    ],
    ids=["it may hold keys", "one person's rule", "a deeper rule"],
)
def test_a_rule_that_is_not_ours_to_mend_is_named(user, say, files):
    write(user.project, files)
    assert "git add --force .gemini/settings.json" in say("init")
    assert staged(user) == COMMITTED - {".gemini/settings.json"}


def test_personal_files_that_are_tracked_are_named(user, say):
    say("install", "claude-code", "--scope", "project")
    staged(user)
    assert "git rm --cached .claude/settings.local.json .claude/skills/" in say("init")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_what_the_repository_has_stays(user, say, encoding):
    settings, hooks = '# ours\r\nmode = "stop"\r\n[scope]\r\npaths = ["src"]', f"// why\n{json.dumps(THEIRS)}"
    write(user.project, {".loopwarden.toml": settings.encode(encoding), ".gemini/settings.json": hooks})
    command = "sh -c \"echo 'é\\\\ {0}'\"\n[x]"
    say("init", "--host", "gemini-cli", "--check", command)
    assert "--check was not used" in say("init", "--check", "other")
    assert (user.project / ".loopwarden.toml").read_bytes().decode(encoding).startswith(settings)
    assert declared(user) == command
    assert staged(user) == {".gitignore", ".loopwarden.toml", ".gemini/settings.json"}
    say("uninstall", "gemini-cli", "--team")
    assert (user.project / ".gemini/settings.json").read_text() == hooks


def test_the_examples_in_a_new_file_are_sound_toml_and_give_way_to_a_check(user, say):
    say("init")
    say("init", "--check", "true")
    text = re.sub(r"(?m)^# (?=\[|\w+ = )", "", (user.project / ".loopwarden.toml").read_text())
    assert list(tomllib.loads(text)) == ["mode", "scope", "budget", "check"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        (".codex/hooks.json", "{", "not valid settings"),
        (".loopwarden.toml", "[check", "not valid TOML"),
        (".gitignore", "build/".encode("utf-16"), "save it as UTF-8"),
        (HOOK_FILES["opencode"], "// mine", "was not written by"),
    ],
)
def test_a_file_that_cannot_be_understood_leaves_all_as_it_was(user, say, name, content, cause):
    write(user.project, {name: content})
    before = tree(user.project)
    with pytest.raises(InstallError, match=f"{name}.*{cause}"):
        say("init", "--check", "true")
    assert tree(user.project) == before


def test_the_persons_own_settings_are_never_taken_for_a_teams(user, say, monkeypatch):
    (user.project / ".claude").symlink_to(user.home)
    with pytest.raises(InstallError, match="leads out of the repository"):
        say("init")
    monkeypatch.chdir(user.home)
    assert "in no git repository" in say("init", status=2)
    user.git("init", cwd=user.home)
    assert "your home folder" in say("init", status=2)
    assert tree(user.home) == {}


@pytest.mark.parametrize("host", HOSTS)
def test_a_project_install_comes_and_goes_beside_the_teams_hooks(user, say, host):
    say("init", "--host", host)
    committed = tree(user.project)
    assert "Not installed" in say("uninstall", host, "--scope", "project")
    assert "Installed." in say("install", host, "--scope", "project")
    assert "Already installed" in say("install", host, "--scope", "project")
    assert f"{host} (team)" in say("uninstall", host, "--scope", "project")
    assert tree(user.project) == committed


@pytest.mark.parametrize(
    ("files", "command"),
    [
        ({"Makefile": "test := 1\n", "package.json": '{"scripts": {"test": "jest"}}', "yarn.lock": ""}, "yarn test"),
        ({"package.json": json.dumps({"scripts": {"test": 'echo "Error: no test specified" && exit 1'}})}, None),
        ({"Makefile": "all:\r\ntest: all\r\n", "go.mod": ""}, "make test"),
        ({"pyproject.toml": "[tool.pytest.ini_options]", "uv.lock": ""}, "uv run pytest -q"),
        ({"pyproject.toml": "[project]"}, None),
    ],
)
def test_the_proposed_check(tmp_path, files, command):
    write(tmp_path, files)
    assert getattr(proposed_check(tmp_path), "command", None) == command


def test_without_a_terminal_a_proposal_is_only_mentioned(user, say):
    write(user.project, {"Cargo.toml": ""})
    assert ("loopwarden init --check 'cargo test'" in say("init"), declared(user)) == (True, None)


@pytest.mark.parametrize(("flags", "typed", "check"), [([], "y", "cargo test"), ([], "", None), (["--yes"], "y", None)])
def test_at_a_terminal_only_the_persons_yes_declares_it(user, flags, typed, check):
    write(user.project, {"Cargo.toml": ""})
    keyboard, terminal = pty.openpty()
    os.write(keyboard, f"{typed}\n".encode())
    command = ["loopwarden", "init", "--host", "codex", *flags]
    subprocess.run(command, stdin=terminal, stdout=terminal, cwd=user.project, env=user.env, timeout=60, check=True)
    for descriptor in (keyboard, terminal):
        os.close(descriptor)
    assert (declared(user), (user.state / "trust").exists()) == (check, False)


@pytest.mark.parametrize("shell", ["sh", "bash"])
@pytest.mark.parametrize(
    ("kind", "source", "is_told"), [("start", "startup", True), ("start", "compact", False), ("before", "", False)]
)
def test_without_loopwarden_a_hook_ends_well_and_speaks_only_at_the_start(user, shell, kind, source, is_told):
    """Gemini CLI reads a refusal into any status above 1, and shows whatever is on standard error."""
    command, payload = [shell, "-c", team_command("gemini-cli", kind)], json.dumps({"source": source})
    done = subprocess.run(command, input=payload, env=user.env | {"PATH": "/bin"}, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert list(json.loads(done.stdout or "{}")) == (["systemMessage"] if is_told else [])


def test_doctor_knows_the_teams_hooks(user, say, monkeypatch):
    say("init")
    said = say("doctor")
    assert ("✓ claude-code (team)" in said, "Codex was not found on this machine" in said) == (True, True)
    write(user.home, {".codex/config.toml": f'[projects."{user.project}"]\ntrust_level = "trusted"'})
    assert "✗ codex (team): Codex has not been told to trust the hooks" in say("doctor", status=1)
    monkeypatch.setenv("PATH", "/bin")
    assert "✗ codex (team): the hooks do nothing: they find no `loopwarden`" in say("doctor", status=1)


def test_doctor_does_not_run_a_command_that_came_with_the_repository(user, say):
    say("init", "--host", "claude-code")
    file = user.project / HOOK_FILES["claude-code"]
    file.write_text(file.read_text().replace("|| true", "; touch ran"))
    assert "is not as this version writes it" in say("doctor")
    assert not (user.project / "ran").exists()
