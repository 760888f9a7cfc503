"""What should I change? The failures that come back from run to run, and their remedies."""

import pytest
from scenario import shell, write_lines
from written_runs import RED, edited, ran, write_run

from loopwarden.decoding.neutral import neutral
from loopwarden.engine.recurrences import Recurrences
from loopwarden.engine.rules import Rules
from loopwarden.engine.session import Session

SSH = "ssh: connect to host git.example port 22: Operation timed out"
NO_PYTEST = "bash: pytest: command not found"
PASSED = "5 passed in 0.1s"
REMEDIED = [ran("pytest -q", NO_PYTEST, 127), ran("uv run pytest -q", PASSED)]


def recurring(user, *runs):
    for number, events in enumerate(runs):
        write_run(user, f"runs/{number}.jsonl", *events)
    return user.json("scan", "runs")["recurring"]


def test_a_failure_recurs_whatever_the_command_and_though_no_run_loops(user):
    [found] = recurring(user, [ran("git push", SSH, 128)] * 2, [ran("git pull", SSH, 1)], [ran("pytest", RED, 1)])
    assert (found["excerpt"], found["times"], found["runs"], found["agents_md"]) == (SSH, 3, 2, None)
    text = user.run("scan", "runs", COLUMNS="120").stdout
    assert "No loops" in text
    assert "3 times in 2 runs" in text


def test_its_cost_is_that_of_the_calls_that_met_it(user):
    def at(second, event):
        return event | {"time": 1_700_000_000 + second}

    run = [at(0, ran("ls", "a")), at(75, ran("git push", SSH, 128)), at(500, ran("make", "done"))]
    [found] = recurring(user, run, [event | {"time": event["time"] + 3600} for event in run])
    assert (found["spent"]["calls"], found["spent"]["seconds"]) == (2, 150)


def test_projects_are_kept_apart(user):
    for project in ("shop", "blog"):
        write_lines(user.project / project / "run.jsonl", [ran("git push", SSH, 128)])
    assert user.json("scan", "shop", "blog")["recurring"] == []


@pytest.mark.parametrize(
    "slip",
    [
        edited("a", "b") | {"output": "String to replace not found in file.", "is_error": True},
        ran("grep total cart.py", "", 1),
        ran("pnpm check | tail -1", " ELIFECYCLE  Command failed with exit code 1.", 1),
    ],
)
def test_slips_and_lines_that_only_sum_up_are_left_out(user, slip):
    assert recurring(user, [slip], [slip]) == []


@pytest.mark.parametrize(("remedied", "line"), [(1, None), (2, "Run `uv run pytest -q`, not `pytest -q`.")])
def test_a_remedy_is_offered_once_it_has_worked_in_two_runs(user, remedied, line):
    [found] = recurring(user, *[REMEDIED] * remedied, REMEDIED[:1], REMEDIED[:1])
    assert found["agents_md"] == line
    assert ("A line for AGENTS.md" in user.run("scan", "runs").stdout) is bool(line)
    assert not (user.project / "AGENTS.md").exists()


def remedies(*calls):
    session, recurrences = Session(Rules()), Recurrences()
    for call in calls:
        recurrences.see(session.take(neutral(call)), session.rules)
    return [remedy.line for found in recurrences.by_cause.values() for remedy in found.remedies.values()]


def fails(command, output="Error: the step failed badly"):
    return shell(command, output, 1)


def passes(command):
    return shell(command, "done")


@pytest.mark.parametrize(
    ("calls", "line"),
    [
        ([fails("python a.py"), passes("python3 a.py")], "Run `python3 a.py`, not `python a.py`."),
        ([fails("npm test"), passes("npm ci"), passes("npm test")], "Run `npm ci` before `npm test`."),
        ([fails("npm test"), passes("cd web && npm test")], "Run `npm test` from `web`."),
        ([fails("gh pr diff --stat", "unknown flag: --stat"), passes("gh pr diff")], "Leave `--stat` out of `gh pr"),
    ],
)
def test_remedies(calls, line):
    [found] = remedies(*calls)
    assert found.startswith(line)


@pytest.mark.parametrize(
    "calls",
    [
        [fails("git commit -m x"), passes("git commit --no-verify -m x")],
        [fails("git commit -m x"), passes("HUSKY=0 git commit -m x")],
        [fails("git push"), passes("git push --force")],
        [fails("make install"), passes("sudo make install")],
        [fails("curl https://a.example"), passes("curl -k https://a.example")],
        [fails("npm test"), passes("rm -rf node_modules && npm install"), passes("npm test")],
        [fails("npm test"), passes("git reset --hard"), passes("npm test")],
        [fails("npm test"), passes("npm test || true")],
        [fails("npm test"), passes("npx npm test | tail -1")],
        [fails("pytest"), passes("pytest tests/test_other.py")],
        [fails("npm test"), passes("npm test")],
        [fails("./deploy", "Error: Permission denied: /etc/app/key"), passes("bash ./deploy")],
    ],
    ids=lambda calls: calls[1].command,
)
def test_no_evasion_destruction_flake_or_other_task_is_a_remedy(calls):
    assert remedies(*calls) == []
