"""Each fault for real. The agent goes on, no event is lost or doubled, and no nudge comes twice."""

import os
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import pytest
from agent import Agent, context
from waiting import eventually

from loopwarden.places import PACKAGE


def resident(user):
    found = re.search(r"running as (\d+)", user.run("doctor").stdout)
    return found and int(found[1])


def journal(user):
    return closing(sqlite3.connect(user.state / "journal.sqlite", isolation_level=None))


def nudges(replies):
    return sum(bool(context(reply)) for reply in replies)


@contextmanager
def mounted(folder, size):
    folder.mkdir(exist_ok=True)
    if subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={size}", "tmpfs", folder], capture_output=True).returncode:
        pytest.skip("a small disk of our own needs the right to mount")
    try:
        yield lambda option: subprocess.run(["mount", "-o", f"remount,{option}", folder], check=True)
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def test_the_resident_process_is_killed_in_mid_write(user):
    agent = Agent(user)
    agent.prompt()
    replies = []
    for _ in range(5):
        victim = resident(user)
        with ThreadPoolExecutor() as pool, journal(user) as database:
            database.execute("PRAGMA busy_timeout = 0")
            calls = pool.submit(lambda: [agent.fail() for _ in range(8)])
            while not calls.done():
                try:
                    database.executescript("BEGIN IMMEDIATE; ROLLBACK")
                except sqlite3.OperationalError:  # it holds the lock, so it is writing
                    break
                time.sleep(0.001)
            os.kill(victim, signal.SIGKILL)
        replies += [*calls.result(), agent.fail()]
    assert (agent.status["calls"], agent.status["cases"][0]["evidence"]["rounds"]) == (45, 45)
    assert nudges(replies) <= 2
    assert [told["action"] for told in agent.status["told"]] == ["nudge", "nudge"]  # the first, and the firmer one


def test_the_resident_process_hangs(user):
    agent = Agent(user)
    agent.fail()
    hung = resident(user)
    os.utime(user.state / "warden.sock", (0, 0))  # it is not merely slow to start
    os.kill(hung, signal.SIGSTOP)
    try:
        replies = [agent.fail(), agent.fail()]
    finally:
        os.kill(hung, signal.SIGCONT)
    replies.append(agent.fail())
    assert ([bool(context(reply)) for reply in replies], agent.status["calls"]) == ([False, True, False], 4)
    assert resident(user) != hung
    assert "did not answer" in user.run("doctor").stdout


@pytest.mark.parametrize("left", ["socket", "file"])
def test_a_stale_socket(user, left):
    agent = Agent(user)
    agent.fail()
    os.kill(resident(user), signal.SIGKILL)
    if left == "file":
        (user.state / "warden.sock").unlink()
        (user.state / "warden.sock").touch()
    assert (nudges([agent.fail(), agent.fail()]), bool(resident(user))) == (1, True)


def test_twenty_runs_at_once_from_a_cold_start(user):
    def work(number):
        agent = Agent(user, f"run-{number}")
        return nudges([agent.fail() for _ in range(4)])

    with ThreadPoolExecutor(20) as pool:
        assert list(pool.map(work, range(20))) == [1] * 20
    assert [(run["calls"], run["cases"][0]["calls"]) for run in user.json("status")["runs"]] == [(4, [1, 2, 3, 4])] * 20


def test_a_locked_journal(user):
    agent = Agent(user)
    agent.fail()
    with journal(user) as database:
        database.execute("BEGIN EXCLUSIVE")
        assert [agent.fail(), agent.fail()] == [{}, {}]
        assert "locked" in user.run("doctor").stdout
    assert (nudges([agent.fail(), agent.fail()]), agent.status["cases"][0]["calls"]) == (1, [1, 2, 3, 4, 5])


def test_a_full_disk(user):
    with mounted(user.state, "1m"):
        agent = Agent(user)
        agent.fail()
        subprocess.run(f"cat /dev/zero > {user.state}/filler", shell=True, capture_output=True)
        assert [agent.fail(), agent.fail()] == [{}, {}]
        assert "No space left" in user.run("doctor").stdout
        (user.state / "filler").unlink()
        assert (nudges([agent.fail(), agent.fail()]), agent.status["calls"]) == (1, 5)
        user.run("shutdown")


def test_a_read_only_home(user):
    with mounted(user.state, "1m") as remount:
        remount("ro")
        assert [Agent(user).fail() for _ in range(3)] == [{}] * 3
        doctor = user.run("doctor")
        assert (doctor.returncode, "Read-only file system" in doctor.stdout) == (1, True)
        assert user.run("scan", PACKAGE / "assets/demo.jsonl").returncode == 0


@pytest.mark.parametrize("start", [0, 4096])
def test_a_damaged_journal_is_set_aside(user, start):
    agent = Agent(user)
    agent.fail()
    user.run("shutdown")
    eventually(lambda: not (user.state / "journal.sqlite-wal").exists())
    damaged = (user.state / "journal.sqlite").read_bytes()[:start] + b"\xff" * 40_000
    (user.state / "journal.sqlite").write_bytes(damaged)
    assert (nudges([agent.fail() for _ in range(3)]), agent.status["calls"]) == (1, 3)
    assert [path.read_bytes() == damaged for path in user.state.glob("journal.sqlite.damaged-*[0-9]")] == [True]
    assert "was damaged" in user.run("doctor").stdout


def test_a_newer_journal_is_left_untouched(user):
    user.state.mkdir()
    with journal(user) as database:
        database.executescript("CREATE TABLE later (a); PRAGMA user_version = 99")
    before = (user.state / "journal.sqlite").read_bytes()
    assert [Agent(user).fail() for _ in range(3)] == [{}] * 3
    assert "from a newer loopwarden" in user.run("status").stderr
    assert (user.run("doctor").returncode, (user.state / "journal.sqlite").read_bytes()) == (1, before)


def test_upgraded_and_then_removed_under_a_running_agent(user):
    installed = shutil.copytree(PACKAGE, user.home / "it's a site/loopwarden")
    printed = subprocess.check_output(
        [sys.executable, "-m", "loopwarden", "hook", "claude-code", "--print-command"], cwd=installed.parent, text=True
    )
    agent = Agent(user)
    agent.command = printed
    agent.fail()
    agent.fail()
    messages = installed / "engine/messages.py"
    messages.write_text(messages.read_text().replace("You seem", "Upgraded: you seem"))
    eventually(lambda: not (user.state / "warden.sock").exists())
    assert "Upgraded: you seem" in context(agent.fail())
    shutil.rmtree(installed)
    assert agent.fail() == {}
    eventually(lambda: not (user.state / "warden.sock").exists())
    assert agent.status["calls"] == 3


def test_a_host_that_never_closes_the_input(user):
    with subprocess.Popen(Agent(user).command, shell=True, stdin=subprocess.PIPE, env=user.env) as hook:
        assert hook.wait(30) == 0
    assert "ran out of time" in user.run("doctor").stdout


def test_install_is_killed_as_it_replaces_the_settings(user):
    settings = user.home / ".gemini/settings.json"
    settings.parent.mkdir()
    settings.write_text('{"theme": "dark"}')
    dying = (
        "import os, sys; from loopwarden.commands import main;"
        "sys.addaudithook(lambda name, args: name == 'os.rename' and 'settings' in str(args[1])[-14:] and os._exit(9));"
        "main()"
    )
    assert subprocess.run([sys.executable, "-c", dying, "install", "gemini-cli"], env=user.env).returncode == 9
    assert settings.read_text() == '{"theme": "dark"}'
    user.run("install", "gemini-cli")
    user.run("uninstall", "gemini-cli")
    assert {path.name: path.read_text() for path in settings.parent.iterdir()} == {settings.name: '{"theme": "dark"}'}
