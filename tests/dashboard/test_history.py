import os
import shutil
import time

from agent import Agent
from browser import dashboard, report
from playwright.sync_api import expect
from scanning import FAIL, START, counts, fork, scan, transcript
from scenario import DATA, write_lines
from written_runs import ran

from loopwarden.places import ASSETS
from loopwarden.units import DAY
from loopwarden.views import quantities


def write_runs(user, **runs):
    for name, records in runs.items():
        write_lines(user.project / "runs" / name, records)
    return user.project / "runs"


def panel(page, title):
    return page.locator(".panel").filter(has=page.get_by_role("heading", name=title))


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


def test_every_list_and_total_follows_the_kind(user, page):
    looks = [("git status", None)] * 6
    runs = write_runs(
        user,
        both=transcript("both", "Fix it.", *[FAIL] * 3, ("pytest -q", None), "Now commit it.", *looks),
        repeats=transcript("repeats", "Commit it.", *looks),
        retries=transcript("retries", "Fix it.", *[FAIL] * 3),
        calm=transcript("calm", "Look.", ("ls", None)),
    )
    page.goto(report(user, runs))
    expect(page.locator("h1")).to_have_text("4 loops")
    expect(panel(page, "Failures that recur")).to_contain_text("6 times in 2 runs")
    page.select_option("#filter-kind", "repeat")
    expect(page.locator("h1")).to_have_text("2 loops")
    expect(page.locator(".lead")).to_have_text("in 2 of 2 runs · 16 calls")
    expect(panel(page, "Latest runs").locator(".item .pill")).to_have_text(["1 loop"] * 2)
    expect(panel(page, "Latest runs").locator(".item")).to_contain_text(["· both ·", "· repeats ·"])
    expect(panel(page, "Worst loops").locator(".item")).to_contain_text(["git status"] * 2)
    expect(panel(page, "By host")).to_contain_text("claude-code2")
    expect(panel(page, "Failures that recur")).to_have_count(0)


def test_figures_read_as_in_the_terminal_add_up_and_an_empty_week_has_none(user, page):
    looping = {
        f"run-{n}": transcript(
            f"run-{n}", "Fix it.", *[FAIL] * (3 + n), cwd=f"/srv/shop{n}", start=START + 20 * n * DAY
        )
        for n in range(9)
    }
    runs = write_runs(user, **looping)
    spent = scan(runs).totals.spent
    page.goto(report(user, runs) + "#/history?by=time")
    expect(page.locator("#by-time strong")).to_have_text(quantities.duration(spent.seconds))
    expect(page.locator("#by-tokens strong")).to_have_text(quantities.tokens(spent.tokens).split()[0])
    expect(page.locator("#by-money strong")).to_have_text(quantities.money(spent.dollars))
    for measure in ("time", "money"):
        page.locator(f"#by-{measure}").click()
        expect(page.locator(f"#by-{measure}")).to_have_attribute("aria-current", "true")
        empty_weeks = page.locator(".column:empty").evaluate_all("columns => columns.map((column) => column.title)")
        assert {title.partition(": ")[2] for title in empty_weeks} == {"no loops"}
    projects = panel(page, "By project")
    amounts = [float(text.split()[0].lstrip("$")) for text in projects.locator(".figure").all_text_contents()]
    assert (len(amounts), sum(amounts)) == (7, spent.dollars)
    projects.get_by_role("button", name="3 others").click()
    expect(projects.locator("a.rank")).to_have_count(9)


def test_a_failure_that_recurs_without_a_loop_is_shown_with_its_remedy_and_leads_to_its_runs(user, page):
    steps = ["Test it.", ("python -m pytest", "bash: python: command not found"), ("python3 -m pytest", None)]
    runs = write_runs(
        user, calm=transcript("calm", "Look.", ("ls", None)), **{id: transcript(id, *steps) for id in "abc"}
    )
    [recurring] = scan(runs).recurring
    page.goto(report(user, runs))
    row = panel(page, "Failures that recur").locator(".item")
    expect(row).to_contain_text(["3 times in 3 runs"])
    expect(row).to_contain_text(f"{quantities.money(recurring.spent.dollars)}")
    expect(row).to_contain_text(f"A line for AGENTS.md: {recurring.agents_md}")
    row.click()
    expect(panel(page, "Latest runs").locator(".item")).to_have_count(3)


def test_back_returns_to_the_same_place_and_text(user, page):
    runs = write_runs(user, **{f"run-{n}": transcript(f"run-{n}", "Fix it.", *[FAIL] * 3) for n in range(20)})
    search, loops = page.get_by_label("Search"), panel(page, "Worst loops").locator(".item")

    def open_a_loop_and_go_back():
        loops.nth(15).scroll_into_view_if_needed()
        place = loops.nth(15).bounding_box()
        assert page.evaluate("scrollY") > 0
        loops.nth(15).click()
        expect(page.locator(".timeline")).to_be_visible()
        page.go_back()
        expect(loops.nth(15)).to_be_focused()
        assert loops.nth(15).bounding_box() == place

    with dashboard(user.env, runs) as url:
        page.goto(url)
        page.keyboard.press("h")
        page.locator("#more-loops").click()
        open_a_loop_and_go_back()
        scrolled = page.evaluate("scrollY")
        page.keyboard.press("/")
        page.keyboard.type("test_total")
        page.locator("#more-loops").click()
        open_a_loop_and_go_back()
        expect(search).to_have_value("test_total")
        search.focus()
        page.go_back()
        expect(search).to_have_value("")
        expect(loops).to_have_count(20)
        assert (page.url.endswith("#/history"), page.evaluate("scrollY")) == (True, scrolled)
        page.go_back()
        expect(page.get_by_text("No agent has run")).to_be_visible()


def test_rows_and_focus_hold_still_while_agents_work(user, hooked, page):
    agents = [hooked("first"), hooked("second")]
    for agent in agents * 3:
        agent.fail()
    with dashboard(user.env) as url:
        page.goto(f"{url}#/history")
        expect(page.locator(".lead")).to_have_text("in 2 of 2 runs · 6 calls")
        rows = page.locator("a.item")
        order = rows.evaluate_all("rows => rows.map((row) => row.id)")
        rows.last.focus()
        for calls, agent in enumerate([agents[0], agents[1], agents[1]], 7):
            agent.fail()
            expect(page.locator(".lead")).to_contain_text(f"{calls} calls")
            assert rows.evaluate_all("rows => rows.map((row) => row.id)") == order
        expect(rows.last).to_be_focused()
