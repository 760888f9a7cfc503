"""`doctor` gives a host a tick exactly where the real client, started in the same folder, runs our hooks."""

import json
import re
import shutil

import pytest
import tomlkit
from clients import ClaudeCode, Codex, CopilotCli, GeminiCli, Kilo, OpenCode, Pi, QwenCode, Say, Shell, need
from verbs import live_runs

from loopwarden.hosts.codex.trust import trust_hash

FILES = {"sub/a.txt": "a\n"}


class Machine:
    """A client's scratch machine. Paths start with `~/` or `/etc/`, or are relative to the repository's root."""

    def __init__(self, client):
        self.client = client
        self.root = client.project

    def path(self, name):
        if name.startswith("/etc/"):
            return self._own_etc() / name.removeprefix("/etc/")
        return self.client.home / name[2:] if name.startswith("~/") else self.root / name

    def set(self, name, values):
        """Adds to a JSON or TOML file."""
        path = self.path(name)
        syntax = tomlkit if path.suffix == ".toml" else json
        self.client.write(path, syntax.dumps(merged(syntax.loads(path.read_text()) if path.exists() else {}, values)))

    def prepend(self, name, text):
        self.path(name).write_text(text + self.path(name).read_text())

    def install(self, scope="user"):
        self.client.command("loopwarden", "install", self.client.host, "--scope", scope).check_returncode()

    def enter(self, folder):
        self.client.project = self.root / folder

    def enter_worktree(self):
        self.client.command("git", "worktree", "add", "../tree").check_returncode()
        self.client.project = self.client.home / "tree"

    def assert_hooks_run(self, expected):
        self.client.run([Say("Done.")])
        heard = bool(live_runs(self.client))
        said = self.client.command("loopwarden", "doctor").stdout
        assert (heard, f"✓ {self.client.host}" in said) == (expected, expected), said
        assert f"{self.client.host}: {'last' if heard else 'never'} heard from" in said
        return said

    def _own_etc(self):
        """A folder that lies over /etc for this client's commands alone, in a mount namespace of their own."""
        folder = self.client.root / "etc"
        if not folder.exists():
            folder.mkdir()
            mount = f'mount -t overlay overlay -o lowerdir={folder}:/etc /etc && exec "$@"'
            prefix = ["unshare", "--mount", "--propagation", "private", "sh", "-c", mount, "sh"]
            if not shutil.which("unshare") or self.client.command(*prefix, "true").returncode:
                pytest.skip("a private /etc needs root and mount namespaces")
            self.client.network.prefix += prefix
        return folder


def merged(old, new):
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return new
    return dict(old) | {key: merged(old.get(key), value) for key, value in new.items()}


def machine_with(kind, **options):
    need(kind)
    with kind(FILES, **options) as client:
        yield Machine(client)


@pytest.fixture
def claude():
    yield from machine_with(ClaudeCode)


@pytest.fixture
def codex():
    yield from machine_with(Codex, trust_hooks=False)


@pytest.fixture
def gemini():
    yield from machine_with(GeminiCli)


@pytest.fixture
def opencode():
    yield from machine_with(OpenCode)


@pytest.fixture
def copilot():
    yield from machine_with(CopilotCli)


@pytest.fixture
def pi():
    yield from machine_with(Pi)


@pytest.fixture
def qwen():
    yield from machine_with(QwenCode)


@pytest.fixture
def kilo():
    yield from machine_with(Kilo)


USER, SHARED, LOCAL = "~/.claude/settings.json", ".claude/settings.json", ".claude/settings.local.json"
MANAGED, DROP_IN = "/etc/claude-code/managed-settings.json", "/etc/claude-code/managed-settings.d/10.json"
OFF, ON = {"disableAllHooks": True}, {"disableAllHooks": False}


@pytest.mark.parametrize(
    ("scope", "files", "runs"),
    [
        ("user", {SHARED: OFF}, False),
        ("user", {USER: ON, LOCAL: OFF}, False),
        ("user", {SHARED: OFF, LOCAL: ON}, True),
        ("user", {USER: OFF, SHARED: ON}, False),
        ("project", {USER: OFF}, False),
        ("project", {USER: OFF, LOCAL: ON}, True),
        ("user", {SHARED: {"disableAllHooks": "true"}}, True),
        ("user", {LOCAL: ON, MANAGED: OFF}, False),
        ("user", {LOCAL: OFF, MANAGED: ON}, True),
        ("user", {USER: {"allowManagedHooksOnly": True}}, True),
        ("user", {MANAGED: {"allowManagedHooksOnly": False}, DROP_IN: {"allowManagedHooksOnly": True}}, False),
        ("user", {MANAGED: {"strictPluginOnlyCustomization": ["hooks"]}}, False),
        ("user", {USER: {"env": {"CLAUDE_CODE_SIMPLE": "1"}}}, False),
        ("user", {SHARED: {"env": {"LOOPWARDEN_DISABLE": "1"}}}, False),
    ],
)
def test_claude_codes_settings(claude, scope, files, runs):
    claude.install(scope)
    for name, values in files.items():
        claude.set(name, values)
    claude.assert_hooks_run(runs)


@pytest.mark.parametrize(("file", "runs"), [(SHARED, True), (LOCAL, False)])
def test_claude_code_in_a_subfolder(claude, file, runs):
    claude.install()
    claude.set(file, OFF)
    claude.enter("sub")
    claude.assert_hooks_run(runs)


def test_claude_code_in_a_worktree_reads_the_main_checkouts_local_file(claude):
    claude.install()
    claude.set(LOCAL, OFF)
    claude.enter_worktree()
    assert str(claude.path(LOCAL)) in claude.assert_hooks_run(False)


@pytest.mark.parametrize(("start", "runs"), [("\ufeff", True), ("// mine\n", False)])
def test_how_claude_codes_file_is_saved(claude, start, runs):
    claude.install()
    claude.prepend(USER, start)
    claude.assert_hooks_run(runs)


@pytest.mark.parametrize("variable", ["CLAUDE_CODE_SAFE_MODE", "LOOPWARDEN_DISABLE"])
def test_claude_codes_environment(claude, variable):
    claude.install()
    claude.client.env[variable] = "1"
    claude.assert_hooks_run(False)


CONFIG, HOOKS = "~/.codex/config.toml", "~/.codex/hooks.json"
PROJECT_CONFIG, PROJECT_HOOKS = ".codex/config.toml", ".codex/hooks.json"
NO_HOOKS, WITH_HOOKS = {"features": {"hooks": False}}, {"features": {"hooks": True}}


def trust_hooks(codex, name=HOOKS, **more):
    """As Codex's own question would. That the real client then runs the hooks proves the hash."""
    path = codex.path(name)
    for event, groups in json.loads(path.read_text())["hooks"].items():
        label = "_".join(re.findall("[A-Z][a-z]+", event)).lower()
        state = {"trusted_hash": trust_hash(event, groups[-1]["hooks"][0], groups[-1].get("matcher"))} | more
        codex.set(CONFIG, {"hooks": {"state": {f"{path}:{label}:{len(groups) - 1}:0": state}}})


def trust_project(codex, level="trusted"):
    codex.set(CONFIG, {"projects": {str(codex.root): {"trust_level": level}}})


def change_groups(codex, change):
    hooks = json.loads(codex.path(HOOKS).read_text())["hooks"]
    codex.set(HOOKS, {"hooks": {event: change(groups) for event, groups in hooks.items()}})


@pytest.mark.parametrize(
    ("state", "runs"),
    [({}, True), ({"trusted_hash": "sha256:" + "0" * 64}, False), ({"enabled": False}, False)],
)
def test_codexs_state_of_our_hooks(codex, state, runs):
    codex.install()
    trust_hooks(codex, **state)
    codex.assert_hooks_run(runs)


def test_codexs_trust_does_not_follow_a_hook_to_another_position(codex):
    codex.install()
    trust_hooks(codex)
    change_groups(codex, lambda groups: [{"hooks": [{"type": "command", "command": "true"}]}, *groups])
    codex.assert_hooks_run(False)
    trust_hooks(codex)
    codex.assert_hooks_run(True)


def test_codexs_trust_covers_a_matcher(codex):
    codex.install()
    change_groups(codex, lambda groups: [groups[0] | {"matcher": ".*"}])
    trust_hooks(codex)
    codex.assert_hooks_run(True)
    codex.client.run([Shell("true"), Say("Done.")])
    assert live_runs(codex.client)[0]["calls"] == 1


def test_codexs_trust_does_not_follow_loopwarden_to_another_folder(codex):
    codex.install()
    codex.path(HOOKS).write_text(codex.path(HOOKS).read_text().replace("/loopwarden/live/", "/old/loopwarden/live/"))
    trust_hooks(codex)
    codex.install()
    assert "have changed" in codex.assert_hooks_run(False)


@pytest.mark.parametrize(
    ("files", "project", "runs"),
    [
        ({CONFIG: NO_HOOKS}, "trusted", False),
        ({CONFIG: {"features": {"codex_hooks": False}}}, "trusted", False),
        ({PROJECT_CONFIG: NO_HOOKS}, "trusted", False),
        ({PROJECT_CONFIG: NO_HOOKS}, "untrusted", True),
        ({CONFIG: NO_HOOKS, PROJECT_CONFIG: WITH_HOOKS}, "trusted", True),
        ({CONFIG: {"profile": "quiet", "profiles": {"quiet": NO_HOOKS}}}, "trusted", False),
        ({"/etc/codex/config.toml": NO_HOOKS}, "trusted", False),
        ({CONFIG: WITH_HOOKS, "/etc/codex/managed_config.toml": NO_HOOKS}, "trusted", False),
        ({CONFIG: NO_HOOKS, "/etc/codex/requirements.toml": WITH_HOOKS}, "trusted", True),
        ({"/etc/codex/requirements.toml": {"allow_managed_hooks_only": True}}, "trusted", False),
        ({HOOKS: {"version": 1}}, "trusted", False),
    ],
)
def test_codexs_settings(codex, files, project, runs):
    codex.install()
    trust_hooks(codex)
    trust_project(codex, project)
    for name, values in files.items():
        codex.set(name, values)
    codex.assert_hooks_run(runs)


def test_a_codex_profile_without_hooks_is_named(codex):
    codex.install()
    trust_hooks(codex)
    codex.set("~/.codex/quiet.config.toml", NO_HOOKS)
    codex.client.run([Say("Done.")], "--profile", "quiet")
    assert "never heard from" in codex.client.command("loopwarden", "doctor").stdout
    assert "with `--profile quiet` no hook runs" in codex.assert_hooks_run(True)


@pytest.mark.parametrize(("file", "runs"), [(CONFIG, True), (HOOKS, False)])
def test_a_byte_order_mark_in_codexs_files(codex, file, runs):
    codex.install()
    trust_hooks(codex)
    codex.prepend(file, "\ufeff")
    codex.assert_hooks_run(runs)


def test_codexs_home_behind_a_link(codex):
    codex.path("~/link").symlink_to(".codex")
    codex.client.env["CODEX_HOME"] = str(codex.path("~/link"))
    codex.install()
    trust_hooks(codex)
    codex.assert_hooks_run(True)


def test_codex_loads_a_projects_hooks_once_it_trusts_the_project(codex):
    codex.install("project")
    trust_hooks(codex, PROJECT_HOOKS)
    trust_project(codex, "untrusted")
    codex.enter("sub")
    codex.assert_hooks_run(False)
    trust_project(codex)
    codex.assert_hooks_run(True)


def test_codex_takes_a_worktrees_hooks_from_the_main_checkout(codex):
    trust_project(codex)
    codex.enter_worktree()
    codex.install("project")
    trust_hooks(codex, "~/tree/.codex/hooks.json")
    codex.assert_hooks_run(False)
    codex.client.write(codex.path(PROJECT_HOOKS), codex.path("~/tree/.codex/hooks.json").read_text())
    trust_hooks(codex, PROJECT_HOOKS)
    codex.assert_hooks_run(True)


OWN, WORKSPACE, SYSTEM = "~/.gemini/settings.json", ".gemini/settings.json", "/etc/gemini-cli/settings.json"
DISABLED, ENABLED = {"hooksConfig": {"enabled": False}}, {"hooksConfig": {"enabled": True}}


@pytest.mark.parametrize(
    ("scope", "files", "runs"),
    [
        ("user", {WORKSPACE: DISABLED}, False),
        ("user", {OWN: DISABLED, WORKSPACE: ENABLED}, True),
        ("user", {OWN: ENABLED, SYSTEM: DISABLED}, False),
        (
            "project",
            {OWN: {"hooksConfig": {"disabled": ["loopwarden"]}}, WORKSPACE: {"hooksConfig": {"disabled": []}}},
            False,
        ),
    ],
)
def test_gemini_clis_settings(gemini, scope, files, runs):
    gemini.install(scope)
    for name, values in files.items():
        gemini.set(name, values)
    gemini.assert_hooks_run(runs)


@pytest.mark.parametrize(
    ("rules", "runs"),
    [({}, False), ({"~/": "TRUST_FOLDER", "": "DO_NOT_TRUST"}, False), ({"sub": "TRUST_PARENT"}, True)],
)
def test_gemini_clis_trust_in_the_folder(gemini, rules, runs):
    del gemini.client.env["GEMINI_CLI_TRUST_WORKSPACE"]
    gemini.install()
    gemini.set("~/.gemini/trustedFolders.json", {str(gemini.path(name)): level for name, level in rules.items()})
    gemini.assert_hooks_run(runs)


@pytest.mark.parametrize(("start", "runs"), [("\ufeff", False), ("// mine\n", True)])
def test_how_gemini_clis_file_is_saved(gemini, start, runs):
    gemini.install()
    gemini.prepend(OWN, start)
    gemini.assert_hooks_run(runs)


def test_gemini_cli_misses_a_projects_hooks_in_a_subfolder(gemini):
    gemini.install("project")
    gemini.enter("sub")
    gemini.assert_hooks_run(False)


@pytest.mark.parametrize(
    ("scope", "variables", "runs"),
    [
        ("user", {"OPENCODE_PURE": "yes"}, False),
        ("project", {"OPENCODE_DISABLE_PROJECT_CONFIG": "1"}, False),
        ("user", {"OPENCODE_DISABLE_PROJECT_CONFIG": "1", "OPENCODE_PURE": "no"}, True),
    ],
)
def test_opencodes_environment(opencode, scope, variables, runs):
    opencode.install(scope)
    opencode.client.env |= variables
    opencode.assert_hooks_run(runs)


@pytest.mark.parametrize(("variables", "runs"), [({}, True), ({"KILO_DISABLE_PROJECT_CONFIG": "1"}, False)])
def test_kilos_environment(kilo, variables, runs):
    kilo.install("project")
    kilo.client.env |= variables | {"OPENCODE_PURE": "1"}
    kilo.assert_hooks_run(runs)


COPILOT_USER, COPILOT_STATE = "~/.copilot/settings.json", "~/.copilot/config.json"
COPILOT_SHARED, COPILOT_LOCAL = ".github/copilot/settings.json", ".github/copilot/settings.local.json"


@pytest.mark.parametrize(
    ("scope", "trusted", "folder", "files", "runs"),
    [
        ("user", None, ".", {COPILOT_USER: OFF}, True),
        ("user", None, ".", {COPILOT_SHARED: OFF}, True),
        ("user", ".", ".", {COPILOT_SHARED: OFF}, False),
        ("user", ".", ".", {COPILOT_SHARED: OFF, COPILOT_LOCAL: ON}, True),
        ("user", ".", ".", {LOCAL: OFF}, False),
        ("project", None, ".", {}, False),
        ("project", "..", "sub", {}, True),
    ],
)
def test_copilot_clis_settings(copilot, scope, trusted, folder, files, runs):
    copilot.install(scope)
    if trusted:
        copilot.set(COPILOT_STATE, {"trustedFolders": [str((copilot.root / trusted).resolve())]})
    for name, values in files.items():
        copilot.set(name, values)
    copilot.enter(folder)
    copilot.assert_hooks_run(runs)


PI_USER = "~/.pi/agent/settings.json"
ALWAYS = {"defaultProjectTrust": "always"}


@pytest.mark.parametrize(
    ("scope", "settings", "decisions", "folder", "runs"),
    [
        ("user", {"extensions": ["-extensions/loopwarden.js"]}, {}, ".", False),
        ("user", {"extensions": ["!loop*"]}, {}, ".", False),
        ("user", {"extensions": ["!loop*", "+extensions/loopwarden.js"]}, {}, ".", True),
        ("project", {}, {}, ".", False),
        ("project", {}, {"..": True}, ".", True),
        ("project", ALWAYS, {"..": True, ".": False}, ".", False),
        ("project", ALWAYS, {}, ".", True),
        ("project", ALWAYS, {}, "sub", False),
    ],
)
def test_pis_settings(pi, scope, settings, decisions, folder, runs):
    pi.install(scope)
    pi.set(PI_USER, settings)
    pi.set("~/.pi/agent/trust.json", {str((pi.root / name).resolve()): yes for name, yes in decisions.items()})
    pi.enter(folder)
    pi.assert_hooks_run(runs)


QWEN_USER, QWEN_PROJECT = "~/.qwen/settings.json", ".qwen/settings.json"
ASKS_FOR_TRUST = {"security": {"folderTrust": {"enabled": True}}}


@pytest.mark.parametrize(
    ("scope", "files", "trust", "folder", "runs"),
    [
        ("user", {QWEN_PROJECT: OFF}, None, ".", False),
        ("project", {QWEN_USER: OFF, QWEN_PROJECT: ON}, None, ".", True),
        ("project", {}, None, "sub", False),
        ("project", {QWEN_USER: ASKS_FOR_TRUST}, None, ".", False),
        ("project", {QWEN_USER: ASKS_FOR_TRUST}, "TRUST_FOLDER", ".", True),
        ("user", {QWEN_USER: ASKS_FOR_TRUST}, "DO_NOT_TRUST", ".", True),
    ],
)
def test_qwen_codes_settings(qwen, scope, files, trust, folder, runs):
    qwen.install(scope)
    for name, values in files.items():
        qwen.set(name, values)
    if trust:
        qwen.set("~/.qwen/trustedFolders.json", {str(qwen.root): trust})
    qwen.enter(folder)
    qwen.assert_hooks_run(runs)


def test_qwen_codes_safe_mode(qwen):
    qwen.install()
    qwen.client.env["QWEN_CODE_SAFE_MODE"] = "1"
    qwen.assert_hooks_run(False)
