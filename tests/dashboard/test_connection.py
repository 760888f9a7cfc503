import json
import shutil
import signal
import sqlite3
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

from agent import Agent
from browser import PHONE, dashboard, dashboard_process
from playwright.sync_api import expect


def test_gates_show_and_the_page_outlives_a_restart(user, page):
    (user.project / ".loopwarden.toml").write_text('[check]\ncommand = "false"\n[scope]\npaths = ["src"]')
    user.run("trust", "--yes")
    agent = Agent(user)
    with dashboard(user.env) as url:
        page.goto(url)
        agent.write("src/a", "x")
        user.run("stage", "verify")
        expect(page.get_by_text("verify (foreign)")).to_be_visible()
    expect(page.get_by_text("Reconnecting")).to_be_visible()
    agent.write("README.md", "x")
    agent.stop()
    with dashboard(user.env, port=urlsplit(url).port):
        expect(page.locator(".pills")).to_contain_text("check red · 1 of 3")
        expect(page.get_by_text("Refused: README.md")).to_be_visible()


def test_a_suspended_or_lost_server_is_in_sight_on_a_scrolled_phone(user, hooked, page):
    for number in range(12):
        hooked(f"run-{number}").succeed()
    page.set_viewport_size(PHONE)
    notice = page.get_by_role("status")
    with dashboard_process(user.env) as (server, url):
        page.goto(url)
        page.locator(".card").last.scroll_into_view_if_needed()
        expect(page.locator("header")).not_to_be_in_viewport()
        server.send_signal(signal.SIGSTOP)
        try:
            expect(notice).to_contain_text("The dashboard does not answer. What you see is from")
            expect(notice).to_be_in_viewport(ratio=1)
        finally:
            server.send_signal(signal.SIGCONT)
        expect(notice).to_be_empty()
    expect(notice).to_contain_text("does not answer")
    expect(notice).to_be_in_viewport(ratio=1)


def test_runs_go_with_the_state_folder_and_an_unreadable_file_is_named(user, page):
    Agent(user, "old").succeed()
    with dashboard(user.env, user.project) as url:
        page.goto(url)
        expect(page.locator(".card")).to_have_count(1)
        resident = user.state.rename(user.home / "deleted")
        expect(page.get_by_text("No agent has run")).to_be_visible()
        user.run("shutdown", LOOPWARDEN_HOME=str(resident))
        shutil.rmtree(resident)
        page.keyboard.press("h")
        expect(page.get_by_text("No runs found")).to_be_visible()
        broken = user.project / "<b>run.jsonl"
        broken.write_bytes(b"\x1f\x8b\x08 cut off")
        expect(page.locator("#unread")).to_contain_text(f"1 file could not be read{broken}: the gzip data is damaged")
        broken.unlink()
        Agent(user, "new").succeed()
        expect(page.locator("a.item")).to_contain_text(["· new ·"])
        expect(page.locator("#unread")).to_have_count(0)


def test_a_journal_that_cannot_be_read_is_noticed_in_any_view(user, hooked, page):
    hooked().succeed()
    with dashboard(user.env) as url:
        page.goto(f"{url}#/history")
        expect(page.locator("a.item")).to_have_count(1)
        with closing(sqlite3.connect(user.state / "journal.sqlite")) as journal:
            journal.execute("PRAGMA user_version = 99")
        expect(page.get_by_role("status")).to_contain_text("has format 99, from a newer loopwarden")


def test_a_scan_that_fails_says_why(user, page):
    with dashboard(user.env) as url:
        page.goto(f"{url}#/history")
        expect(page.get_by_text("No runs found")).to_be_visible()
        user.configure("threshold = 'many'")
        (user.home / ".claude/projects/app").mkdir(parents=True)
        (user.home / ".claude/projects/app/run.jsonl").touch()
        expect(page.locator("#unread")).to_contain_text("The transcripts could not be scanned.")
        expect(page.locator("#unread")).to_contain_text("threshold")


def test_who_is_let_in(user):
    with dashboard(user.env) as url:
        address = urlsplit(url)

        def send(path, body=None, **headers):
            connection = HTTPConnection(address.netloc)
            connection.request("POST" if body else "GET", path, body, headers)
            return connection.getresponse()

        welcome = send(f"/?{address.query}")
        cookie = welcome.headers["Set-Cookie"].partition(";")[0]
        assert "default-src 'none'" in welcome.headers["Content-Security-Policy"]
        dismissal = json.dumps({"run": "none", "case": 1})
        allowed = [welcome, send("/api/now", Cookie=cookie), send("/api/dismiss", dismissal, Cookie=cookie)]
        refused = [
            send("/"),
            send("/api/history?token=%C3%A9"),
            send("/", Cookie=cookie, Host=f"example.com:{address.port}"),
            send("/api/dismiss", dismissal, Cookie=cookie, Origin="http://127.0.0.1:1"),
            send("/api/undismiss", dismissal),
            send("/api/runs/any/calls/1"),
        ]
        assert [response.status for response in allowed + refused] == [200] * 3 + [403] * 6
        assert send("/api/dismiss", "{", Cookie=cookie).status == 400
        second = user.run("dashboard", "--no-open", "--port", address.port)
        assert (second.returncode, f"port {address.port} is in use" in second.stderr) == (1, True)
