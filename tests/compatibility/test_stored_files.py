"""What a release stored keeps its meaning. Facts are compared, and never wording."""

import gzip
import json
import sqlite3
import time
from contextlib import closing
from hashlib import blake2b

import pytest
from agent import Agent, context, denial
from compatibility.observed import HERE, SETTINGS_FILES, released_installation

from loopwarden.live.journal.database import FORMAT

WORDING = {"summary", "next_check", "message", "reason", "note"}


def facts(new, old):
    """`new` without wording, and without the keys that were added since `old`."""
    if isinstance(new, dict) and isinstance(old, dict):
        return {key: facts(new[key], old[key]) for key in old if key in new and key not in WORDING}
    if isinstance(new, list) and isinstance(old, list) and len(new) == len(old):
        return list(map(facts, new, old))
    return new


def query(user, sql, *values):
    with closing(sqlite3.connect(user.state / "journal.sqlite")) as database, database:
        return database.execute(sql, values).fetchall()


@pytest.fixture(params=range(1, FORMAT + 1))
def stored(request, user):
    """Puts the sample journal of one format in place, and gives what `status --json` said of its run then."""
    user.state.mkdir()
    (user.state / "journal.sqlite").write_bytes(gzip.decompress((HERE / f"journal-{request.param}.gz").read_bytes()))
    query(user, "UPDATE runs SET updated = ?", time.time())  # `status` shows the last day
    [run] = json.loads((HERE / f"journal-{request.param}.json").read_text())["runs"]
    return run


def test_a_released_journal_shows_the_same_facts(user, stored):
    assert facts(Agent(user).status, stored) == facts(stored, stored)


def test_its_entries_alone_give_the_same_facts_and_stay_as_they_are(user, stored):
    entries = query(user, "SELECT position, body FROM entries ORDER BY position")
    assert len({json.loads(body)["type"] for _, body in entries}) >= 22  # every kind that the first release had
    query(user, "UPDATE runs SET snapshot = NULL")
    agent = Agent(user, LOOPWARDEN_MODE=stored["mode"])
    agent.send("SessionEnd", cwd=stored["project"])
    lasting = {key: value for key, value in stored.items() if key not in ("updated", "ended")}
    assert facts(agent.status, lasting) == facts(lasting, lasting)
    assert query(user, "SELECT position, body FROM entries ORDER BY position")[: len(entries)] == entries


def test_its_run_goes_on_without_a_second_nudge(user, stored):
    agent = Agent(user)
    call = {"tool_name": "Bash", "tool_input": {"command": "make"}, "cwd": stored["project"]}
    reply = agent.send("PostToolUseFailure", tool_use_id="new", error="Exit code 2\nmake: *** No rule", **call)
    assert (context(reply), agent.status["cases"][-1]["evidence"]["rounds"]) == ("", 4)


def test_its_run_comes_under_a_budget_with_the_calls_that_it_had_made(user, stored):
    user.configure("[budget]\ncalls = 1")
    call = {"tool_name": "Bash", "tool_input": {"command": "ls"}, "cwd": stored["project"]}
    assert f"{stored['calls']} of 1 call" in denial(Agent(user).send("PreToolUse", tool_use_id="new", **call))
    assert user.run("status", "--check", "run-1").returncode == 3


def digest(*parts):
    """As the first release names its files. Written out here, so that a change to the product's shows."""
    return blake2b("\0".join(map(str, parts)).encode(), digest_size=8).hexdigest()


def store(user, folder, name, content):
    (user.state / folder).mkdir(parents=True, exist_ok=True)
    (user.state / folder / f"{name}.json").write_text(json.dumps(content))


def test_an_approved_check_still_runs(user):
    assert digest("/srv/shop/.git") == "58af24cc7e009693"
    assert digest(("pytest -q", 300, 3)) == "a31a11a7cf642bf9"
    (user.project / ".loopwarden.toml").write_text('[check]\ncommand = "test ! -e broken"\n')
    check = {"command": "test ! -e broken", "timeout": 300, "attempts": 3}
    approval = {"checks": {digest(tuple(check.values())): check}, "scope": None}
    store(user, "trust", digest(user.project / ".git"), approval)
    agent = Agent(user)
    agent.prompt()
    agent.write("broken", "x")
    assert agent.stop().get("decision") == "block"


@pytest.mark.parametrize(("owner", "binds_other_runs"), [("", True), ("run-1", False)])
def test_a_tasks_scope_still_holds(user, owner, binds_other_runs):
    store(user, "scopes", digest(user.project, owner), ["src/**", "app/[id]", "*.md"])
    agent = Agent(user)
    paths = ["src/a/b.py", "app/[id]/page.js", "README.md", "app/i/page.js", "docs/a.md"]
    assert [path for path in paths if denial(agent.write(path, "x"))] == ["app/i/page.js", "docs/a.md"]
    assert bool(denial(Agent(user, "run-2").write("docs/a.md", "x"))) == binds_other_runs


def test_a_silenced_failure_stays_silent(user):
    silence = {"id": "0af756", "project": str(user.project), "keys": ["f5b43e78b42d8082"]}
    store(user, ".", "silences", [silence | {"failure": "assert 3 == 5", "command": "pytest", "time": 1.7e9}])
    agent = Agent(user)
    assert [agent.fail() for _ in range(3)] == [{}] * 3


@pytest.mark.parametrize("host", SETTINGS_FILES)
def test_a_receipt_still_lets_uninstall_remove_what_install_created(user, host):
    released = released_installation(user, 1, host)
    settings = user.home / SETTINGS_FILES[host]
    settings.parent.mkdir()
    settings.write_text(json.dumps({"hooks": released["hooks"]}, indent=2) + "\n")
    store(user, "receipts", digest(settings), released["receipt"])
    user.run("uninstall", host).check_returncode()
    assert list(user.home.iterdir()) == []


def test_a_released_report_can_be_replaced(user):
    report = user.project / "report.html"
    report.write_text((HERE / "report-start-1.txt").read_text())
    user.run("scan", "--demo", "--html", report).check_returncode()
    assert report.read_text().endswith("</html>\n")
