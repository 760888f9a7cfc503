"""Hooks for one job: which command starts a host, what is added to it, and that the real clients run them."""

import json
import shlex
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest
from clients import ClaudeCode, Codex, CopilotCli, GeminiCli, OpenCode, Pi, QwenCode, Say, Shell, need
from clients.record import FILES, TEST
from verbs import live_runs

from loopwarden.hosts.codex.trust import trust_hash
from loopwarden.hosts.spec import Host
from loopwarden.installing.one_job import host_started_by, with_hooks

NUDGE = "You seem to be in a loop"
LOOP = [TEST, Shell("ls"), TEST, TEST, Say("I am stuck.")]
JOB = {"LOOPWARDEN_JOB": json.dumps({"id": "it's $HOME"})}


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("claude -p codex", "claude-code"),
        ("'/my tools/claude' -p hi", "claude-code"),
        ("npx -y @anthropic-ai/claude-code@2.1.358 -p hi", "claude-code"),
        ("npx -p @openai/codex codex exec hi", "codex"),
        ("env -u B A=1 codex exec hi", "codex"),
        ("timeout -k 5 600 nice -n 5 gemini", "gemini-cli"),
        ("pnpm dlx opencode-ai@latest run", "opencode"),
        ("npx @github/copilot -p hi", "copilot-cli"),
        ("npx @earendil-works/pi-coding-agent@1.10.0 -p hi", "pi"),
        ("bunx @qwen-code/qwen-code", "qwen-code"),
        ("npx @kilocode/cli@7.7.7 run hi", "kilo"),
        ("npx @angular/cli new", None),
        ("npm exec -y -- codex", "codex"),
        ("npm exec codex exec hi", None),
        ("npx -c 'codex exec hi'", None),
        ("env -S 'codex exec' hi", None),
        ("./ralph.sh claude", None),
        ("sh -c claude", None),
        ("timeout 5", None),
        ("", None),
    ],
)
def test_which_host_a_command_starts(command, name):
    host = host_started_by(shlex.split(command))
    assert (host and host.name) == name


@pytest.fixture
def prepare(user, tmp_path, monkeypatch):
    monkeypatch.chdir(user.project)
    user.env["GEMINI_CLI_TRUST_WORKSPACE"] = "true"

    def prepare(command, folder="the job's", **variables):
        (tmp_path / folder).mkdir(mode=0o700)
        return with_hooks(shlex.split(command), user.env | variables, tmp_path / folder, JOB)

    return prepare


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("codex", "exec resume --last hi"),
        ("codex -c a=1 exec --config b=2", "hi"),
        ("codex exec resume -cmodel=x", "-- -c hi"),
        ("codex", "sandbox sh -c a=1"),
        ("timeout 60 npx -y @openai/codex", "exec hi"),
        ("npm exec @openai/codex --", "exec hi"),
    ],
)
def test_codex_gets_one_option_after_the_last_of_its_own(prepare, before, after):
    words = prepare(f"{before} {after}").words
    [ours] = [word for word in words if word.startswith("hooks=")]
    assert words == [*shlex.split(before), "-c", ours, *shlex.split(after)]
    assert "hook codex guard" in ours


def test_claude_code_gets_an_option_only_where_it_is_headless(prepare):
    assert prepare("claude logs one", "first").words == ["claude", "logs", "one"]
    program, ours, *rest = prepare("claude -p hi --plugin-dir mine").words
    assert (program, rest) == ("claude", ["-p", "hi", "--plugin-dir", "mine"])
    assert "hook claude-code guard" in Path(ours.removeprefix("--plugin-dir="), "hooks/hooks.json").read_text()


@pytest.mark.parametrize("command", ["pi install npm:x", "copilot login", "copilot svc deploy"])
def test_a_command_that_starts_no_conversation_gets_no_option(prepare, command):
    assert prepare(command).words == command.split()


def test_an_inner_job_adds_no_second_hook(prepare):
    outer = prepare("codex exec hi")
    inner = prepare(shlex.join(outer.words), "inner")
    assert tomllib.loads(inner.words[4]) == tomllib.loads(outer.words[2])


@pytest.mark.parametrize(
    ("program", "variable", "own"),
    [
        ("claude", "CLAUDE_CODE_PLUGIN_DIRS", "/my/plugin"),
        ("opencode", "OPENCODE_CONFIG_CONTENT", '{"plugin": ["/my/plugin"] /* mine */}'),
        ("kilo", "KILO_CONFIG_CONTENT", '{"plugin": ["/my/plugin"]}'),
    ],
)
def test_a_variable_keeps_what_it_held_except_an_outer_jobs_hooks(prepare, program, variable, own):
    outer = prepare(f"env A=1 {variable}={shlex.quote(own)} {program}", "outer")
    assert outer.words == ["env", "A=1", program]
    value = prepare(program, "inner", **outer.variables).variables[variable]
    assert ("/my/plugin" in value, "/inner/" in value, "/outer/" in value) == (True, True, False)


@pytest.mark.parametrize(
    ("command", "warning"),
    [
        ("claude -p hi --bare", "with --bare no hook runs"),
        ("env CLAUDE_CODE_SAFE_MODE=1 claude", "CLAUDE_CODE_SAFE_MODE is set"),
        ("""claude --settings '{"disableAllHooks": true}'""", "disableAllHooks in --settings"),
        ("env -i claude", "may drop the variables"),
        ("codex exec --disable hooks hi", "switches the hooks feature off"),
        ("codex -c features.hooks=false exec hi", "switches the hooks feature off"),
        ("env GEMINI_CLI_TRUST_WORKSPACE= gemini -p hi", "until Gemini CLI is told to trust it"),
        ("opencode run --pure hi", "with --pure no hook runs"),
        ("kilo run --pure hi", "with --pure no hook runs"),
        ("qwen --safe-mode -p hi", "with --safe-mode no hook runs"),
        ("env OPENCODE_CONFIG_CONTENT={ opencode", "gets no hooks for this job: OPENCODE_CONFIG_CONTENT"),
    ],
)
def test_what_keeps_hooks_from_running_is_said(prepare, command, warning):
    [said] = prepare(command).warnings
    assert warning in said


@pytest.mark.parametrize(
    "command",
    ["claude -p -- --bare", "codex exec hi", "env GEMINI_CLI_TRUST_WORKSPACE= gemini --skip-trust", "opencode run hi"],
)
def test_nothing_is_said_without_cause(prepare, command):
    assert prepare(command).warnings == []


def test_a_host_that_takes_no_hooks_for_one_job_runs_as_it_is(prepare, monkeypatch):
    monkeypatch.setattr(Host, "guarding", None)
    words, variables, [warning] = prepare("codex exec hi")
    assert (words, variables) == (["codex", "exec", "hi"], JOB)
    assert "loopwarden install codex" in warning


def test_a_script_that_starts_no_agent_leaves_the_home_empty_and_finds_loopwarden(prepare, user):
    launch = prepare("loopwarden --version", PATH="/usr/bin:/bin")
    assert subprocess.check_output(launch.words, env=user.env | launch.variables, text=True).startswith("loopwarden")
    assert list(user.home.iterdir()) == []


def test_a_shim_adds_hooks_once_under_two_jobs_and_a_wrapper(prepare, user, tmp_path):
    scripts = {
        "wrapper": 'PATH=$(echo "$PATH" | sed "s|${0%/*}:||"); exec codex "$@"',
        "real": 'printf "%s\\0" "$@"; cat; exit 7',
    }
    for name, script in scripts.items():
        program = tmp_path / name / "codex"
        program.parent.mkdir()
        program.write_text(f"#!/bin/sh\n{script}\n")
        program.chmod(0o700)
    outer = prepare("./outer.sh", "outer", PATH=f"{tmp_path}/wrapper:{tmp_path}/real:{user.env['PATH']}")
    inner = prepare("""sh -c 'codex "$@"' sh exec""", **outer.variables)
    odd = [b"", b"it's $HOME `x` *\n\n", b"caf\xe9"]
    done = subprocess.run(
        [*inner.words, *odd], env=user.env | inner.variables, input=b"piped", capture_output=True, timeout=30
    )
    option, hooks, *rest = done.stdout.split(b"\0")
    assert (done.returncode, option, hooks[:6], rest) == (7, b"-c", b"hooks=", [b"exec", *odd, b"piped"])


def run_job(client, words, steps):
    """Return how often each request holds the nudge. By then the job's folder is gone."""
    folder = client.root / "the job's"
    folder.mkdir(mode=0o700)
    launch = with_hooks(words, client.env, folder, JOB)
    assert launch.warnings == []
    client.model.play(steps)
    own = client.env
    client.env = own | launch.variables
    client.command(*launch.words, timeout=120).check_returncode()
    client.env = own
    shutil.rmtree(folder)
    return [request.text.count(NUDGE) for request in client.model.requests]


def calls_seen(client):
    return [run["calls"] for run in live_runs(client)]


def test_claude_code_in_a_script_keeps_its_own_settings_and_options():
    need(ClaudeCode)
    with ClaudeCode(FILES) as claude:
        own = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "printenv LOOPWARDEN_JOB >../own"}]}]}}
        own["env"] = {"CLAUDE_CODE_PLUGIN_DIRS": str(claude.home / "plugins")}
        options = shlex.join(["--settings", json.dumps(own), "--setting-sources", "", "--allowedTools", "Bash", "Read"])
        assert run_job(claude, ["sh", "-c", f"claude -p 'Fix it.' {options}"], LOOP) == [0, 0, 0, 0, 1]
        assert (claude.home / "own").read_text().strip() == JOB["LOOPWARDEN_JOB"]


def test_codex_in_a_script_trusts_our_hooks_and_what_it_trusted_before():
    need(Codex)
    with Codex(FILES, trust_hooks=False) as codex:
        names = ("trusted", "untrusted", "option")
        trusted, untrusted, option = ({"type": "command", "command": f"touch ../ran-{name}"} for name in names)
        hook_file, config = codex.home / ".codex/hooks.json", codex.home / ".codex/config.toml"
        codex.write(hook_file, json.dumps({"hooks": {"Stop": [{"hooks": [trusted, untrusted]}]}}))
        trust = f'[hooks.state."{hook_file}:stop:0:0"]\ntrusted_hash = "{trust_hash("Stop", trusted)}"\n'
        settings = config.read_text() + trust
        codex.write(config, settings)
        key, digest = "/<session-flags>/config.toml:post_tool_use:0:0", trust_hash("PostToolUse", option)
        own_hook = f'hooks.PostToolUse=[{{hooks=[{{type="command", command="{option["command"]}"}}]}}]'
        own_trust = f'hooks.state={{"{key}"={{trusted_hash="{digest}"}}}}'
        command = shlex.join(["codex", "-c", own_hook, *codex.headless("Fix it.", ["-c", own_trust])])
        assert run_job(codex, ["sh", "-c", command], LOOP) == [0, 0, 0, 0, 1]
        assert sorted(path.name for path in codex.home.glob("ran-*")) == ["ran-option", "ran-trusted"]
        assert config.read_text() == settings


def test_gemini_cli_in_github_actions_passes_our_variables_on():
    need(GeminiCli)
    with GeminiCli(FILES, {"GITHUB_SHA": "0" * 40}) as gemini:
        gemini.env["LOOPWARDEN_HOME"] = str(gemini.root / "$state")
        gemini.command("loopwarden", "install", "gemini-cli", "--scope", "project").check_returncode()
        settings = {path: path.read_bytes() for path in gemini.home.rglob(".gemini/settings.json")}
        assert run_job(gemini, ["gemini", *gemini.headless("Fix it.", [])], LOOP) == [0, 0, 0, 0, 1]
        assert calls_seen(gemini) == [4]
        assert not (gemini.home / ".local/state").exists()  # where a hook without the variable would have written
        assert {path: path.read_bytes() for path in settings} == settings
        assert len(gemini.transcripts()) == 1


@pytest.mark.parametrize("kind", [CopilotCli, Pi, QwenCode], ids=lambda kind: kind.host)
def test_a_jobs_hooks_beside_installed_ones_count_each_call_once(kind):
    need(kind)
    with kind(FILES) as client:
        client.command("loopwarden", "install", client.host).check_returncode()
        script = shlex.join([client.program, *client.headless("Fix it.", [])])
        assert run_job(client, ["sh", "-c", script], LOOP) == [0, 0, 0, 0, 1]
        assert calls_seen(client) == [4]


def test_gemini_cli_gets_its_own_settings_and_no_secret_in_a_file(prepare, user):
    (user.home / ".gemini").mkdir()
    (user.home / ".gemini/settings.json").write_text('{\r\n  "model": {"name": "mine"} // why\r\n}')
    (user.home / ".gemini/GEMINI.md").write_text("Be brief.")
    copy = Path(prepare("gemini", LOOPWARDEN_NOTIFY="json://hunter2").variables["GEMINI_CLI_HOME"], ".gemini")
    text = (copy / "settings.json").read_text()
    assert ('"mine"' in text, "${LOOPWARDEN_NOTIFY}" in text, "hunter2" in text) == (True, True, False)
    assert (copy / "GEMINI.md").read_text() == "Be brief."


def test_opencode_runs_the_jobs_plugin_in_place_of_the_installed_one():
    need(OpenCode)
    with OpenCode(FILES) as opencode:
        opencode.command("loopwarden", "install", "opencode").check_returncode()
        installed = opencode.home / ".config/opencode/plugins/loopwarden.js"
        telltale = 'const CLIENT = ["sh", "-c", "touch ../installed-ran"]; //'
        installed.write_text(installed.read_text().replace("const CLIENT =", telltale))
        assert run_job(opencode, ["opencode", *opencode.headless("Fix it.", [])], LOOP) == [0, 0, 0, 0, 1]
        assert calls_seen(opencode) == [4]
        assert not (opencode.home / "installed-ran").exists()
