import json
import os
import shutil
import time
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from agent import Agent
from browser import chromium, dashboard
from clients import need
from playwright.sync_api import expect
from scanning import FAIL, counts, fork, scan, transcript
from scenario import DATA, write_lines
from written_runs import ran

from loopwarden.places import ASSETS
from loopwarden.units import DAY

MARKUP = "Error: </script><img src=x onerror=document.title=1><b>bold</b>"

expect.set_options(timeout=20_000)


@pytest.fixture
def page():
    need("chromium")
    with chromium() as browser:
        page = browser.new_page()
        errors, requests = [], []
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda message: "Security Policy" in message.text and errors.append(message.text))
        page.on("request", lambda request: requests.append(request.url))
        yield page
        assert errors == []
        assert [url for url in requests if not url.startswith(("http://127.0.0.1:", "file:", "data:"))] == []


def test_a_case_appears_without_a_reload_stays_text_and_is_dismissed(user, page):
    with dashboard(user.env) as url:
        page.goto(url)
        expect(page.get_by_text("No agent has run")).to_be_visible()
        calm, stuck = Agent(user, "calm"), Agent(user, "stuck")
        for _ in range(3):
            stuck.fail(error=f"Exit code 1\n{MARKUP}")
        calm.succeed()
        expect(page.locator(".card")).to_have_count(2)
        expect(page.locator(".card").first).to_contain_text(MARKUP)
        expect(page.locator(".finding")).to_contain_text("medium confidence")
        expect(page).to_have_title("(1) loopwarden")
        assert (page.locator("main img, main b").count(), "token" in page.url) == (0, False)
        page.keyboard.press("j")
        page.keyboard.press("Enter")
        page.get_by_text("Call 3: The agent was told").click()
        expect(page.locator("pre")).to_contain_text("You seem to be in a loop")
        expect(page.locator(".timeline .loop")).to_have_count(3)
        expect(page.locator("dl")).to_contain_text("medium confidence: same-failure")
        page.get_by_role("button", name="Dismiss").click()
        expect(page.get_by_text("It was dismissed.")).to_be_visible()
        assert stuck.cases == [("retry", 3, "dismissed")]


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


def test_spending_shows_against_the_budget_and_in_a_case(user, page):
    user.configure("[budget]\ndollars = 4")
    agent, transcript = Agent(user), user.home / "run-1.jsonl"

    def pay_a_dollar_and_fail(number):
        reply = {"id": f"m{number}", "model": "claude-opus-4-5", "usage": {"input_tokens": 200_000}, "content": []}
        with transcript.open("a") as file:
            file.write(json.dumps({"type": "assistant", "message": reply}) + "\n")
        agent.fail(transcript_path=str(transcript))

    with dashboard(user.env) as url:
        page.goto(url)
        for number in range(3):
            pay_a_dollar_and_fail(number)
        expect(page.locator(".pills")).to_contain_text("$3.00 of $4.00")
        expect(page.locator(".finding")).to_contain_text("600K tokens · $3.00")
        pay_a_dollar_and_fail(3)
        expect(page.locator(".pill.bad")).to_contain_text(["stopped at its budget", "$4.00 of $4.00"])


def test_history_joins_transcripts_and_journal_and_its_links_can_be_kept(user, page):
    projects = user.home / ".claude/projects/app"
    projects.mkdir(parents=True)
    shutil.copy(ASSETS / "demo.jsonl", projects)
    shutil.copy(DATA / "hosts/claude-code/stuck.jsonl.gz", projects)
    agent = Agent(user)
    for _ in range(3):
        agent.fail()
    agent.succeed()
    with dashboard(user.env) as url:
        page.goto(url)
        page.get_by_role("link", name="History").first.click()
        expect(page.locator("h1")).to_have_text("3 loops")
        expect(page.get_by_text("1 of 1 nudged case closed")).to_be_visible()
        expect(page.get_by_text("ended 1 turn")).to_be_visible()
        page.select_option("#filter-kind", "edit-retry")
        expect(page.locator("h1")).to_have_text("2 loops")
        page.get_by_label("Search").fill("VAT")
        expect(page.locator("h1")).to_have_text("1 loop")
        page.reload()
        expect(page.locator("h1")).to_have_text("1 loop")
        page.set_viewport_size({"width": 360, "height": 700})
        page.locator("a.item").first.click()
        expect(page.locator(".calls tr")).to_have_count(14)
        assert page.locator("html").evaluate("html => html.scrollWidth") == 360


def test_history_counts_once_dates_each_loop_and_tells_projects_apart(user, page):
    month_ago, steps = time.time() - 30 * DAY, ["Fix it.", *[FAIL] * 3, ("ls", None)]
    old = transcript("old", *steps, start=month_ago, cwd="/srv/clientA/api")
    runs = {
        "resumed": old + transcript("today", "Look.", ("pwd", None), start=time.time() - 60, cwd="/srv/clientA/api"),
        "fork": fork(old, "fork", "Go on.", FAIL, start=month_ago + 600),
        "other": transcript("other", *steps, start=time.time() - 600, cwd="/srv/clientB/api/.worktrees/1"),
        "undated": [ran("make", "cannot link", 2)] * 3,
    }
    for name, records in (runs | {"copy": runs["other"]}).items():
        write_lines(user.project / "runs" / name, records)
    os.utime(user.project / "runs/fork", (month_ago, month_ago + 700))
    user.run("scan", "runs", "--html", "report.html").check_returncode()
    page.goto((user.project / "report.html").as_uri() + "#/history?by=money")
    expect(page.locator("h1")).to_have_text("3 loops")
    expect(page.locator(".lead")).to_contain_text("in 3 of 4 runs · 13 calls · 1 undated run")
    expect(page.locator("#by-money")).to_contain_text("$3.5070% of allknown for 2 of 3")
    expect(page.locator("a.rank").nth(0)).to_have_text("clientA/api$2.00 · 67%")
    expect(page.locator("a.rank").nth(1)).to_have_text("clientB/api$1.50 · 75%")
    page.select_option("#filter-days", "7")
    expect(page.locator("h1")).to_have_text("2 loops")
    assert counts(scan(user.project / "runs", since=time.time() - 7 * DAY))[::2] == (3, 2)
    expect(page.locator(".lead")).to_contain_text("in 2 of 3 runs")


def test_the_report_is_one_file_and_shows_markup_as_text(user, page):
    call = {
        "type": "tool",
        "tool": "Bash",
        "command": "deploy --token=hunter2hunter2",
        "output": MARKUP,
        "exit_code": 1,
    }
    write_lines(user.project / "<i>run.jsonl", [call] * 3)
    user.run("scan", ".", "--html", "report.html").check_returncode()
    assert "hunter2" not in (user.project / "report.html").read_text()
    page.goto((user.project / "report.html").as_uri())
    page.get_by_text(MARKUP).click()
    expect(page.locator(".calls tr")).to_have_count(3)
    expect(page.locator("dl")).to_contain_text(MARKUP)
    assert (page.title(), page.locator("main img, main b, main button").count()) == ("loopwarden", 0)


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
        ]
        assert [response.status for response in allowed + refused] == [200] * 3 + [403] * 4
        assert send("/api/dismiss", "{", Cookie=cookie).status == 400
        second = user.run("dashboard", "--no-open", "--port", address.port)
        assert (second.returncode, f"port {address.port} is in use" in second.stderr) == (1, True)
