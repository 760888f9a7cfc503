"""The plugin, and what the person sees of it."""

import shutil
from pathlib import Path

import pytest
from clients import ClaudeCode, Edit, Parallel, Read, Say, Shell, Subagent, complaints, need
from clients.record import BUG, FILES, GUESSES, STUCK, TEST
from verbs import live_runs

from loopwarden.places import ASSETS

PLUGIN = str(ASSETS / "claude-code")
REPOSITORY = Path(__file__).parents[2]
NUDGE = "You seem to be in a loop"


@pytest.fixture
def claude():
    need(ClaudeCode, "tmux")
    with ClaudeCode(FILES) as claude:
        yield claude


def runs(claude):
    return live_runs(claude)


@pytest.mark.parametrize("folder", [PLUGIN, str(REPOSITORY)], ids=["plugin", "marketplace"])
def test_validate(claude, folder):
    assert claude.command("claude", "plugin", "validate", folder).returncode == 0


def test_the_mod_type_checks_against_the_clients_own_declarations(claude):
    plugin = shutil.copytree(PLUGIN, claude.home / "plugin")
    with claude.interactive([], "--plugin-dir", str(plugin)) as terminal:
        terminal.wait_until((plugin / "tsconfig.json").exists, "the declarations")
    checked = claude.command("tsc", "--project", str(plugin))
    assert (checked.returncode, checked.stdout) == (0, "")


@pytest.mark.parametrize("also_installed", [False, True])
def test_plugin_dir(claude, also_installed):
    if also_installed:
        claude.command("loopwarden", "install", "claude-code")
    run = claude.run(STUCK, "--plugin-dir", str(shutil.copytree(PLUGIN, claude.home / "plugin")))
    assert (run.requests[-1].text.count(NUDGE), runs(claude)[0]["calls"]) == (1, 8)


def test_the_marketplace_plugin_with_its_settings(claude):
    market = claude.home / "market"
    shutil.copytree(PLUGIN, market / Path(PLUGIN).relative_to(REPOSITORY))
    shutil.copytree(REPOSITORY / ".claude-plugin", market / ".claude-plugin")
    claude.command("claude", "plugin", "marketplace", "add", str(market)).check_returncode()
    options = ["--config", "mode=watch", "--config", "threshold=4"]
    claude.command("claude", "plugin", "install", "loopwarden@loopwarden", *options).check_returncode()
    run = claude.run(STUCK)
    assert NUDGE not in run.requests[-1].text
    assert [case["opened_at"] for case in runs(claude)[0]["cases"]] == [8]


def test_failed_edits_parallel_calls_and_subagents(claude):
    claude.command("loopwarden", "install", "claude-code")
    together = Parallel(*(Shell(f"python3 -c 'import gone' {n}") for n in range(3)))
    misses = [Edit("cart.py", f"{'  ' * n}return total_of(prices)", "x") for n in range(3)]
    run = claude.run(
        [together, Read("cart.py"), *misses, Subagent("Test it.", [TEST] * 3 + [Say("Red.")]), Say("Done.")]
    )
    assert [(case["kind"], case["agent"] == "main") for case in runs(claude)[0]["cases"]] == [
        ("failed-edit", True),
        ("retry", False),
    ]
    assert run.requests[-1].text.count(NUDGE) == 1
    assert [request for request in run.requests if request.subagent][-1].text.count(NUDGE) == 1


def test_the_person_sees_the_case_of_their_complaints_and_not_the_hint(claude):
    claude.command("loopwarden", "install", "claude-code")
    claude.write("menu.css", complaints.FILES["menu.css"])
    screens = []
    with claude.interactive([step for _, steps in complaints.TURNS for step in steps]) as terminal:
        for (prompt, _), claim in zip(complaints.TURNS, complaints.CLAIMS, strict=True):
            terminal.submit(prompt)
            screens.append(terminal.wait_for(claim))
        terminal.wait_for("loop: 1 active")
    heard = claude.model.requests[-1].text
    assert (heard.count(complaints.HINT), heard.count(NUDGE)) == (1, 1)
    assert not any("already tried" in screen or "loop: 1" in screen for screen in screens[:-1])


def test_every_surface(claude):
    claude.command("loopwarden", "install", "claude-code")
    fix = [Edit("cart.py", GUESSES[-1], f"{BUG} - discount"), TEST, Say("Green now.")]
    stuck_again = [*[Shell("python3 -c 'import gone'")] * 3, Say("Stuck again.")]
    with claude.interactive([*STUCK, *fix, *stuck_again, *stuck_again]) as terminal:

        def gone(text):
            terminal.wait_until(lambda: text not in terminal.screen(), f"{text!r} to go")

        terminal.submit("Fix it")
        # A toast slides in, and is cut off at the right until it has arrived. So wait for its longer line.
        assert "│ The same error 3 times" in terminal.wait_for("│  AssertionError: 100 != 90")
        terminal.wait_for("loop: 1 active · max 4 failures")
        band = "4 times, despite 3 fixes: AssertionError: 100 != 90 ← python3 -m unittest [ Dismiss ]"
        assert "says:" not in terminal.wait_for(band)
        terminal.wait_for("The test still fails.")
        gone("esc to interrupt")  # in mid-turn, Claude Code hands a command's answer to the model
        terminal.submit("/spiral")
        assert "4 times: AssertionError: 100 != 90" in terminal.wait_for("The band is up.")
        terminal.submit("Try subtracting")
        terminal.wait_for("Green now.")
        gone("Dismiss")
        gone("loop: 1 active")
        terminal.submit("/loop-report --history")
        terminal.wait_for("(edit-retry, recovered)")

        terminal.submit("Next task")
        terminal.wait_for("Stuck again.")
        terminal.click("Dismiss")
        gone("loop: 1 active")
        assert runs(claude)[0]["cases"][-1]["status"] == "dismissed"
        terminal.submit("/loop-reset")
        terminal.wait_for("Cleared all cases")
        assert runs(claude)[0]["cases"] == []

        terminal.submit("Another task")
        terminal.wait_for("loop: 1 active · max 3 failures")
        terminal.submit("/loop-pane")
        terminal.wait_for("Signal: Bash failed 3 times")
        terminal.submit("/clear")
        gone("loop: 1 active")
        terminal.wait_for("No open loops.")
    assert "The band is up" not in claude.model.requests[-1].text
