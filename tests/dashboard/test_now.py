import json
from contextlib import contextmanager
from threading import Event, Thread

from agent import FAILURE, Agent
from browser import MARKUP, PHONE, dashboard, fits
from playwright.sync_api import expect
from waiting import eventually

TWO_FAILURES = ["FAILED test_a.py::test_total - assert 3 == 5", "FAILED test_b.py::test_vat - KeyError: 'rate'"]


def stuck(agent, times=3, **failure):
    for _ in range(times):
        agent.fail(**failure)
    return agent


@contextmanager
def at_work(*agents):
    """They take turns to fail until the block is over."""
    over = Event()

    def work():
        while not over.wait(0.05):
            for agent in agents:
                agent.fail()

    worker = Thread(target=work)
    worker.start()
    try:
        yield
    finally:
        over.set()
        worker.join()


def centre_of(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def declare_gates(user, project=None):
    project = project or user.project
    (project / "out").write_text("\n".join([*TWO_FAILURES, "2 failed in 0.1s"]))
    (project / ".loopwarden.toml").write_text('[check]\ncommand = "cat out; false"\n[scope]\npaths = ["src"]')
    user.run("trust", "--yes", cwd=project).check_returncode()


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


def test_each_click_hits_its_own_case_while_two_agents_work(user, hooked, page):
    agents = {name: stuck(hooked(name), times=5) for name in ("first", "second")}
    with dashboard(user.env) as url, at_work(*agents.values()):
        page.goto(url)
        cards = {name: page.locator(".card", has_text=f"· {name} ·") for name in agents}
        places = {name: centre_of(card.get_by_role("button", name="Dismiss")) for name, card in cards.items()}
        for name, other in [("first", "second"), ("second", "first")] * 3:
            page.mouse.click(*places[name])
            expect(cards[name].locator(".actions")).to_have_text("Undodismissed")
            expect(cards[other].locator(".actions")).to_have_text("Dismiss")
            expect(page.locator("h1")).to_have_text("1 agent needs you")
            cards[name].get_by_role("button", name="Undo").click()
            expect(page.locator("h1")).to_have_text("2 agents need you")
    assert [agent.cases for agent in agents.values()] == [[("retry", 3, "open")]] * 2
    assert all(agent.status["calls"] > 10 for agent in agents.values())


def test_a_double_click_dismisses_one_case_however_slow_it_is(user, hooked, page):
    agents = [stuck(hooked(name)) for name in ("first", "second")]
    with dashboard(user.env) as url:
        page.goto(url)
        place = centre_of(page.get_by_role("button", name="Dismiss").first)
        page.mouse.dblclick(*place)
        expect(page.get_by_role("button", name="Undo")).to_be_visible()
        page.mouse.click(*place)
        stuck(hooked("third"))
        expect(page.locator(".actions")).to_have_text(["Undodismissed", "Dismiss", "Dismiss"])
        expect(page.locator(".card").last).to_contain_text("third")
    assert [agent.cases[0][2] for agent in agents] == ["open", "dismissed"]


def test_focus_and_selection_outlast_calls_and_a_card_that_moves_up(user, hooked, page):
    def timed(seconds):
        return f"Exit code 1\nError: gave up on the lock at 12:00:0{seconds}"

    first, late, _ = hooked("first"), hooked("late"), hooked("calm").succeed()
    for seconds in range(3):
        first.fail(error=timed(seconds))
    late.succeed()
    hooked("newest").succeed()
    with dashboard(user.env) as url:
        page.goto(url)
        error, link = (
            page.locator(".finding code.bad").first,
            page.locator(".card", has_text="· late ·").locator(".title"),
        )
        link.focus()
        error.select_text()
        first.fail(error=timed(3))
        expect(page.locator(".subject")).to_contain_text("4 times")
        stuck(late)
        expect(page.locator(".card").nth(1)).to_contain_text(FAILURE)
        expect(link).to_be_focused()
        assert page.evaluate("getSelection().toString()").strip() == "Error: gave up on the lock at 12:00:02"
        page.locator("h1").click()
        expect(error).to_contain_text("12:00:03")


def test_a_selection_moves_up_with_its_card(user, hooked, page):
    late = stuck(hooked("late"), times=2)
    hooked("newer").succeed()
    with dashboard(user.env) as url:
        page.goto(url)
        page.locator(".card .note").last.select_text()
        late.fail()
        expect(page.locator(".card").first).to_contain_text(FAILURE)
        assert "· late · 2 calls" in page.evaluate("getSelection().toString()")


def test_a_run_that_was_stopped_and_has_ended_needs_the_person(user, hooked, page):
    agent = stuck(hooked(LOOPWARDEN_MODE="stop"), times=8)
    agent.send("SessionEnd")
    hooked("calm").succeed()
    with dashboard(user.env) as url:
        page.goto(url)
        expect(page.locator("h1")).to_have_text("1 agent needs you")
        expect(page).to_have_title("(1) loopwarden")
        expect(page.locator(".card").first).to_contain_text("Stopped by loopwarden")
        page.get_by_role("button", name="Dismiss").click()
        expect(page.locator("h1")).to_have_text("No agent needs you")
        page.get_by_role("button", name="Undo").click()
        expect(page.locator(".card").first).to_contain_text("Stopped by loopwarden")


def test_a_red_check_shows_each_failure_and_no_green_border(user, page):
    project = user.home / ("a_name_that_goes_on" * 6)
    user.git("init", "-q", project)
    declare_gates(user, project)
    agent = Agent(user)
    agent.cwd = project
    agent.write("src/a", "x")
    agent.write("a_file_whose_name_goes_on" * 4, "x")
    agent.stop()
    Agent(user, "calm").succeed()
    page.set_viewport_size(PHONE)
    with dashboard(user.env) as url:
        page.goto(url)
        held, calm = page.locator(".card", has_text="check red · 1 of 3"), page.locator(".card", has_text="calm")
        expect(held.locator(".finding code.bad")).to_have_text(TWO_FAILURES)
        green = calm.evaluate("card => getComputedStyle(card).borderLeftColor")
        expect(held).not_to_have_css("border-left-color", green)
        assert fits(page)
        assert "\x1b[33m● " in user.run("status", FORCE_COLOR="1", TERM="xterm").stdout
        held.locator(".title").click()
        expect(page.locator(".panel", has_text="Gates").locator("code.bad")).to_have_text(TWO_FAILURES)
        assert fits(page)
        page.keyboard.press("h")
        expect(page.locator("a.item")).to_have_count(2)
        assert fits(page)


def test_codex_runs_of_one_minute_are_told_apart_as_in_status(user, hooked, page):
    ids = {
        "01a2ab72-44a1-7": "7d3-a725-e547abd7d8e1",
        "01a2ab72-44a1-8": "000-9a39-359c2eed8a93",
        "01a2ab72-7561": "-7450",
    }
    for start, rest in ids.items():
        hooked(start + rest, "codex").succeed()
    status = user.run("status").stdout
    with dashboard(user.env) as url:
        for view, rows in (("now", ".card"), ("history", "a.item")):
            page.goto(f"{url}#/{view}")
            for start in ids:
                expect(page.locator(rows, has_text=f"codex · {start} ·")).to_have_count(1)
                assert f"codex · {start} ·" in status


def test_a_search_finds_a_pasted_error_a_title_a_refused_file_and_a_stage(user, hooked, page):
    declare_gates(user)
    refused = "Error: connect ECONNREFUSED 127.0.0.1:5432 at 2026-03-01T10:00:0"
    looping, gated = hooked("looping"), Agent(user, "gated")
    looping.cwd = user.home
    for seconds in range(3):
        looping.fail("npm run migrate", f"Exit code 1\n{refused}{seconds}Z")
    gated.write("deploy/key.yml", "x")
    user.run("stage", "verify")
    pasted = f"> shop@1.0.0 start\n{refused}0Z\n    at TCPConnectWrap.afterConnect (node:net:1595:16)"
    searches = {pasted: "looping", "key.yml": "gated", "failed the same way 3 times": "looping", "verify": "gated"}
    with dashboard(user.env) as url:
        for view, rows in (("now", ".card"), ("history", "a.item.line")):
            page.goto(f"{url}#/{view}")
            for text, run in searches.items():
                page.get_by_label("Search").fill(text)
                expect(page.locator(rows, has_text=f"· {run} ·")).to_be_visible()
                expect(page.locator(rows)).to_have_count(1)
            page.get_by_label("Search").fill("Error: the disk is full of words")
            expect(page.get_by_text("Nothing matches")).to_be_visible()


def test_a_case_that_recovers_leaves_only_once_the_pointer_has(user, hooked, page):
    agent = stuck(hooked())
    page.clock.install()
    with dashboard(user.env) as url:
        page.goto(url)
        expect(page.locator(".finding")).to_contain_text("No edit and no other command came between")
        page.locator(".finding").hover()
        agent.succeed()
        expect(page.locator(".actions")).to_have_text("recovered")
        page.clock.fast_forward("01:00")
        expect(page.locator(".card")).to_contain_text("active 1 min ago")
        expect(page.locator(".finding")).to_have_count(1)
        page.mouse.move(0, 0)
        eventually(lambda: page.clock.fast_forward("01:00") or not page.locator(".finding").count())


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
        expect(page.locator(".finding")).to_contain_text("600k tokens · $3.00")
        pay_a_dollar_and_fail(3)
        expect(page.locator(".pill.bad")).to_contain_text(["stopped at its budget", "$4.00 of $4.00"])
