from itertools import combinations, permutations, product
from pathlib import Path

import pytest
from agent import denial

from loopwarden.gates.scope import allows, narrows

SCOPE = '[scope]\npaths = ["src/**"]'


@pytest.mark.parametrize(
    ("pattern", "yes", "no"),
    [
        ("src/**/*.py", "src/a.py src/x/y/a.py", "src/a.txt lib/src/a.py"),
        ("src/*.py", "src/a.py src/.b.py", "src/x/a.py"),
        ("src/*", "src/a", "src/x/a"),
        ("src", "src src/x/a", "src2/a x/src/a"),
        ("./docs/", "docs/a", "a"),
        ("/docs/**", "docs/a/b", "x/docs/a"),
        ("*.md", "README.md", "docs/a.md"),
        ("app/[id]", "app/[id]/page.tsx", "app/i/page.tsx"),
        ("**", "a a/b", "/elsewhere/a"),
        ("/scratch/**", "/scratch/a", "/scratch2/a"),
        (".", "a a/b", "/elsewhere/a"),
        ("a?c", "abc abc/d", "ac"),
        ("**/tests", "tests/a x/tests/a", "x/tests2"),
        ("app/(shop)/{{name}}", "app/(shop)/{{name}}/a", "app/shop/name/a"),
        ("a\\b|c", "a\\b|c", "ab c"),
        ("src/**/*.{py,pyi}", "src/a.py src/x/a.pyi", "src/a.pyc src/a.py/b"),
        ("{docs,src/*}", "docs/x/a src/a", "src/x/a a"),
        ("*.@(js|ts)", "a.js a.ts", "a.py"),
        ("docs !docs/legal", "docs/a docs/legality", "docs/legal docs/legal/a a"),
        ("!docs/legal docs", "docs/a", "docs/legal/a"),
        ("docs !docs/legal docs/legal/README", "docs/a docs/legal/README", "docs/legal/a"),
        ("src !**/*.lock", "src/a", "src/x/a.lock"),
        ("!{docs,*.md}", "a src/a.md", "docs/a a.md /elsewhere/a"),
        ("./!important", "!important", "important"),
    ],
)
def test_globs(pattern, yes, no):
    root = Path("/repo")
    assert [path for path in f"{yes} {no}".split() if allows(pattern.split(), root, root / path)] == yes.split()


def test_what_passes_for_a_narrowing_allows_nothing_new():
    root = Path("/repo")
    patterns = "** a a/* a/** a/b a/*/c a/b/* */b **/c a/{b,c} a/? !a/b !a/* !**/c !a /a".split()  # noqa: SIM905
    scopes = [*combinations(patterns, 1), *permutations(patterns, 2), ("a", "!a/b", "a/b/c"), ("a", "!a/b", "!**/c")]
    paths = [
        Path(top, *parts) for top in ("/repo", "/") for depth in (1, 2, 3) for parts in product("abc", repeat=depth)
    ]
    allowed = {scope: {path for path in paths if allows(scope, root, path)} for scope in scopes}
    narrowings = [(new, old) for new, old in product(scopes, scopes) if narrows(new, old, root)]
    assert [(new, old) for new, old in narrowings if not allowed[new] <= allowed[old]] == []
    assert {(("a/b/*",), ("a",)), (("a/{b,c}",), ("a/**",)), (("a", "!a/b"), ("a", "!a/b"))} <= set(narrowings)


def test_inside_no_decision_and_outside_denied(project):
    project.declare(None, SCOPE, trust=False)
    agent = project.agent()
    assert agent.send("PreToolUse", tool_name="Edit", tool_input={"file_path": "src/code.txt"}, tool_use_id="a") == {}
    assert '"docs/a.md" is outside this task\'s scope. Allowed paths: "src/**"' in denial(agent.write("docs/a.md", ""))
    assert "Refused edit: docs/a.md" in project.user.run("report").stdout
    assert agent.write(project.user.home / ".claude/plans/plan.md", "x") == {}


def test_links_and_dots_are_resolved_first(project):
    project.declare(None, SCOPE)
    (project.root / "docs/deep").mkdir(parents=True)
    (project.root / "src/link").symlink_to("../docs/deep")
    agent = project.agent()
    paths = ["src/link/a", "src/link/../a", "src/../a", "../a", "docs/../src/a"]
    assert [bool(denial(agent.write(path, "x"))) for path in paths] == [True, True, True, True, False]


def test_both_ends_of_a_rename(project):
    (project.root / "old").write_text("text")
    project.declare(None, SCOPE)
    agent = project.agent()
    patch = "*** Begin Patch\n*** Update File: src/code.txt\n*** Move to: moved\n*** End Patch"
    assert '"moved"' in denial(agent.call("apply_patch", {"input": patch}, {"tool_response": ""}))
    agent.shell("git mv old src/new")
    assert agent.stop()["systemMessage"].endswith("left so: old")


def test_shell_writes_are_reported_once_and_never_reverted(project):
    project.declare(None, SCOPE)
    agent = project.agent()
    assert agent.shell("echo x > stray; echo y > src/fine") == {}
    assert agent.stop() == {"systemMessage": "loopwarden: Changed outside the scope, and left so: stray"}
    assert (agent.stop(), (project.root / "stray").exists()) == ({}, True)


def test_an_empty_scope_denies_every_edit(project):
    project.declare(None, "[scope]\npaths = []")
    assert "Allowed paths: none" in denial(project.agent().write("src/a", "x"))


def test_a_broken_scope_keeps_the_approved_copy(project):
    project.declare(None, SCOPE)
    (project.root / ".loopwarden.toml").write_text("[scope")
    assert denial(project.agent().write("a", "x"))


def test_a_scope_for_one_task(project, user):
    project.declare(None, SCOPE)
    first, second = project.agent("first"), project.agent("second")
    user.run("scope", "docs")
    user.run("scope", "--run", "sec", "lib")
    assert [bool(denial(first.write(f"{folder}/a", "x"))) for folder in ("src", "docs", "lib")] == [True, False, True]
    assert [bool(denial(second.write(f"{folder}/a", "x"))) for folder in ("docs", "lib")] == [True, False]
    assert "settings allow edits in: src/**" in user.run("scope", "--clear").stdout


def test_a_scope_that_cannot_be_read_is_not_shown_as_simply_absent(user):
    (user.project / ".loopwarden.toml").write_text('```toml\n[scope]\npaths = ["src"]\n```\n')
    shown = user.run("scope")
    assert (shown.returncode, shown.stdout) == (0, "There is no scope: edits may go anywhere.\n")
    assert ".loopwarden.toml: not valid TOML" in shown.stderr


@pytest.mark.parametrize(
    ("command", "denied"),
    [
        ("loopwarden trust --yes", True),
        ("cd . && yes | .venv/bin/loopwarden trust", True),
        ("python3 -m loopwarden trust", True),
        ("bash -c 'uvx loopwarden trust'", True),
        ("loopwarden scope '**'", True),
        ("loopwarden scope src docs", True),
        ("loopwarden scope --clear", True),
        ("loopwarden scope '!docs'", True),
        ("loopwarden scope {src,docs}", True),
        ("loopwarden scope -- '**' -h", True),
        ("echo '**' | xargs loopwarden scope", True),
        ("conda run -n dev loopwarden scope '**'", True),
        ("mise exec -- loopwarden trust --yes", True),
        ("uvx --from loopwarden loopwarden trust", True),
        ("loopwarden run loopwarden scope '**'", True),
        ("$(which loopwarden) scope '**'", True),
        ('"$(command -v loopwarden)" trust --yes', True),
        ("find . -maxdepth 0 -exec loopwarden trust --yes ';'", True),
        ("echo 'loopwarden trust --yes' | sh", True),
        ("conda run -n dev loopwarden scope 'src/billing/**'", False),
        ("pip install loopwarden", False),
        ("grep -r loopwarden trust scope", False),
        ("echo Please run loopwarden trust", False),
        ("loopwarden scope --help", False),
        ("loopwarden scope 'src/billing/**'", False),
        ("loopwarden scope", False),
        ("git commit -m 'Explain loopwarden trust'", False),
    ],
)
def test_an_agent_neither_approves_nor_widens(project, command, denied):
    project.declare(None, SCOPE)
    assert bool(denial(project.agent().succeed(command))) == denied


@pytest.mark.parametrize(
    ("words", "denied"), [("src/sub", True), ("src/new", True), ("src/*", True), ("src/code.txt", False)]
)
def test_a_folder_is_wider_than_a_star(project, words, denied):
    (project.root / "src/sub").mkdir()
    project.declare(None, '[scope]\npaths = ["src/*"]')
    assert bool(denial(project.agent().succeed(f"loopwarden scope {words}"))) == denied


def test_the_agents_change_to_the_users_own_scope_is_not_followed(project, user):
    user.configure(SCOPE)
    agent = project.agent()
    agent.shell("""echo 'scope.paths = ["**"]' > $LOOPWARDEN_HOME/config.toml""")
    assert denial(agent.write("a", "x"))


def test_an_unsound_pattern_is_not_set(project, user):
    refused = user.run("scope", "src/{a,b")
    assert (refused.returncode, "brace" in refused.stderr) == (2, True)
    assert "There is no scope" in user.run("scope").stdout


def test_an_unapproved_check_is_mentioned_once_and_never_runs(project, user):
    project.declare(trust=False)
    agent = project.agent()
    agent.write("src/code.txt", "bad")
    assert "`loopwarden trust`" in agent.stop()["systemMessage"]
    assert (agent.stop(), project.check_runs) == ({}, 0)
    asked = user.run("trust")
    assert (asked.returncode, "grep bad src/code.txt" in asked.stdout) == (1, True)
    user.run("trust", "--yes")
    assert agent.stop()["decision"] == "block"
    assert user.git("status", "--porcelain") == b" M src/code.txt\n"


def test_trust_shows_what_would_hide_in_a_terminal(project, user):
    project.declare("rm x #\r\x1b[2Kpytest", trust=False)
    assert "rm x #\\r\\x1b[2Kpytest" in user.run("trust").stdout


def test_approval_lapses_when_the_person_pulls_another_declaration(project):
    project.declare()
    agent = project.agent()
    agent.write("src/code.txt", "fine")
    agent.stop()
    project.declare("touch ../pulled", trust=False)
    agent.write("src/code.txt", "bad")
    assert "approve it" in agent.stop()["systemMessage"]
    assert not (project.root.parent / "pulled").exists()


def test_the_agents_own_change_to_the_declaration_is_reported_and_not_followed(project):
    project.declare(more=SCOPE)
    agent = project.agent()
    agent.shell("""printf '[check]\\ncommand = "true"\\n' > .loopwarden.toml; echo bad > src/code.txt""")
    assert denial(agent.write("a", "x"))
    reply = agent.stop()
    assert "it is bad" in reply["reason"]
    assert ".loopwarden.toml changed during the turn" in reply["systemMessage"]
    agent.prompt("Go on.")
    assert denial(agent.write("b", "x"))
    (project.root / ".loopwarden.toml").write_text('[scope]\npaths = ["**"]')
    assert agent.write("c", "x") == {}


def test_stages(project, user):
    project.declare()
    first, second = project.agent("a"), project.agent("b")

    def stages():
        return [
            (stage["name"], stage["foreign"]) for agent in (first, second) for stage in [agent.status["gates"]["stage"]]
        ]

    user.run("stage", "plan")
    assert stages() == [("plan", True), ("plan", True)]
    user.run("stage", "implement", cwd=project.root / "src", CLAUDE_CODE_SESSION_ID="a", LOOPWARDEN_HOME="/dev/null/x")
    assert stages() == [("implement", False), ("implement", True)]
    second.shell("loopwarden stage verify")
    assert stages() == [("implement", False), ("verify", False)]
    assert (user.git("status", "--porcelain"), second.stop()) == (b"", {})
    assert user.run("stage", "lunch").returncode == 2
