import json
import shutil
import time

import pytest
from agent import FAILURE, RED
from browser import MARKUP, dashboard, report
from clients import Call, Codex, Edit, GeminiCli, Say, Subagent, need
from clients.record import BUG, FAILED_PATCH_AND_POLL, FILES, GUESSES, TEST
from playwright.sync_api import expect
from scanning import FAIL, transcript
from scenario import DATA, write_lines
from written_runs import edited, ran

from loopwarden.digests import digest

ROUNDS = [TEST, Edit("cart.py", BUG, GUESSES[0]), TEST, Edit("cart.py", GUESSES[0], GUESSES[1]), TEST]
UNHOOKED = {Codex: FAILED_PATCH_AND_POLL[1:3], GeminiCli: [Call("read_file", {"no_such_argument": 1})]}


def fact(card, label):
    return card.locator(f"dd[data-key='{label}']")


def status_of(client):
    [run] = json.loads(client.command("loopwarden", "status", "--json").stdout)["runs"]
    return run


@pytest.mark.parametrize("client_type", UNHOOKED, ids=lambda client: client.host)
def test_a_real_run_whose_transcript_has_more_calls_reads_as_status_has_it(client_type, page):
    need(client_type)
    with client_type(FILES) as client:
        client.command("loopwarden", "install", client.host).check_returncode()
        client.run([*UNHOOKED[client_type], *ROUNDS, Say("It still fails.")])
        run = status_of(client)
        [case] = run["cases"]
        with dashboard(client.env) as url:
            page.goto(f"{url}#/history")
            expect(page.locator("a.item.line")).to_contain_text(f"{run['calls']} calls, and 1 more in its transcript")
            expect(page.locator("h1")).to_have_text("1 loop")
            page.locator("a.item").first.click()
            card, calls = page.locator(".card"), [str(number) for number in case["calls"]]
            expect(fact(card, "Calls")).to_have_text(f"{', '.join(calls)} (noticed at {case['opened_at']})")
            expect(page.locator(".calls .figure:has(.loop)")).to_have_text(calls)
            expect(page.locator(".calls .figure", has_text="t")).to_have_count(1)
            expect(fact(card, "Told")).to_contain_text(f"Call {run['told'][0]['at']}: The agent was told")
            page.locator(f"#open-{run['calls'] - 1}").click()
            expect(page.locator(".opened .good")).to_have_text(f"+ {GUESSES[1]}")
            page.locator(f"#open-{run['calls']}").click()
            expect(page.locator(".opened").last).to_contain_text(f"The same output as call {calls[-2]}")
            expect(page.locator(".opened pre").last).to_contain_text("Traceback (most recent call last)")
            card.get_by_role("button", name="Dismiss").click()
            expect(card).to_contain_text("It was dismissed.")
            assert status_of(client)["cases"][0]["status"] == "dismissed"
            page.keyboard.press("h")
            expect(page.locator("a.item").first).to_contain_text("dismissed")


def test_the_loop_and_the_calls_of_a_codex_subagent_count_once(page):
    need(Codex)
    with Codex(FILES) as codex:
        codex.command("loopwarden", "install", "codex").check_returncode()
        codex.run([Subagent("Run the tests.", [*[TEST] * 3, Say("They fail.")]), Say("They fail.")])
        scanned = json.loads(codex.command("loopwarden", "scan", "--json").stdout)["runs"]
        calls = sum(run["calls"] for run in scanned)
        in_loop = sum(case["spent"]["dollars"] for run in scanned for case in run["cases"])
        share = in_loop / sum(run["spent"]["dollars"] for run in scanned)
        with dashboard(codex.env) as url:
            page.goto(f"{url}#/history")
            expect(page.locator(".lead")).to_have_text(f"in 1 of 2 runs · {calls} calls")
            expect(page.locator("h1")).to_have_text("1 loop")
            expect(page.locator("a.item.line", has_text="subagent")).to_contain_text("3 calls")
            expect(page.locator("#by-tokens strong")).not_to_have_text("unknown")
            expect(page.locator("#by-money .note").last).to_have_text(f"{share:.0%} of all")
            expect(page.get_by_text("0 of 1 nudged case closed")).to_be_visible()


def test_a_run_resumed_after_install_has_its_earlier_loop_and_follows_the_hooks(user, hooked, page):
    loop = ["Fix it.", *[FAIL] * 3]
    earlier = transcript("run-1", *loop, ("pytest -q", None), start=time.time() - 9000)
    later = [record | {"sessionId": "run-1"} for record in transcript("later", *loop, start=time.time() - 60)]
    file = write_lines(user.home / ".claude/projects/app/run-1.jsonl", earlier + later)
    agent = hooked()
    for _ in range(3):
        agent.fail(transcript_path=str(file))
    assert "#5 pytest -q" in user.run("show", "run-1").stdout
    with dashboard(user.env) as url:
        page.goto(f"{url}#/run/{digest('run-1')}")
        expect(page.locator(".card")).to_have_count(2)
        before, now = page.locator("#loop-t1"), page.locator("#loop-1")
        expect(page.locator(".lead")).to_contain_text("3 calls, and 4 more in its transcript · 2 loops")
        expect(page.locator(".calls .figure")).to_have_text(["t1", "t2", "t3", "t4", "1", "2", "3"])
        expect(fact(before, "Calls")).to_have_text("t1, t2, t3 (noticed at t3)")
        expect(before.locator(".heading")).to_contain_text("recoveredonly in the transcript")
        expect(fact(now, "Told")).to_have_text("Call 3: The agent was told")
        expect(fact(now, "Spent")).to_contain_text("$1.50")
        page.locator("#open-2").click()
        expect(page.locator(".opened")).to_contain_text("The same output as call 1.")
        page.locator(".opened pre").select_text()
        agent.succeed()
        expect(now).to_contain_text("The agent got out of it.")
        expect(page.locator("#open-2")).to_be_focused()
        assert FAILURE in page.evaluate("getSelection().toString()")
        page.locator("#open-4").click()
        expect(page.locator("#call-4")).to_contain_text("The transcript does not hold this call, or not yet.")


def test_a_long_run_opens_at_its_loop_and_the_keyboard_reaches_every_call(user, page):
    def reads(first, last):
        return [(f"cat part{number}", None) for number in range(first, last + 1)]

    early, late = [("make", "cannot link")] * 3, [("./deploy", "Error: no such host")] * 3
    steps = [*early, ("make", None), *reads(5, 419), *late, ("./deploy", None), *reads(424, 455), *[FAIL] * 3]
    file = write_lines(user.project / "run.jsonl", transcript("long", "Fix it.", *steps))
    with dashboard(user.env, file) as url:
        page.goto(f"{url}#/run/{digest('long')}")
        expect(page.locator("#call-456")).to_be_in_viewport()
        expect(page.locator("#loop-3")).to_be_in_viewport()
        page.keyboard.press("j")
        page.keyboard.press("Enter")
        expect(page.locator("#open-452")).to_be_focused()
        page.keyboard.press("j")
        expect(page.locator("#open-453")).to_be_focused()
        page.keyboard.press("h")
        page.locator("a.item", has_text="no such host").click()
        expect(page.locator("#call-420")).to_be_in_viewport()
        page.keyboard.press("h")
        page.locator("a.item", has_text="cannot link").click()
        expect(page.locator("#call-1")).to_be_in_viewport()
        page.locator("#open-400").focus()
        page.keyboard.press("j")
        page.keyboard.press("Enter")
        expect(page.locator("#open-401")).to_be_focused()
        page.keyboard.press("Enter")
        expect(page.locator(".opened")).to_contain_text("Done with cat part401")
        page.locator("#loop-3").get_by_role("link", name="457").click()
        expect(page.locator("#open-457")).to_be_focused()
        expect(page.locator("#call-457")).to_be_in_viewport()
        page.get_by_label("Search").fill("no such host")
        expect(page.locator(".calls .figure")).to_have_text(["420", "421", "422"])
        expect(page.locator(".card")).to_have_count(1)


def test_an_output_is_masked_text_and_only_the_dashboard_has_it(user, page):
    output = f"a private first line\nDB_PASSWORD=hunter2hunter2\n{MARKUP}\n{RED}"
    events = [each for n in range(3) for each in (edited(f"private {n}", f"private {n + 1}"), ran("pytest", output, 1))]
    file = write_lines(user.project / "run.jsonl", events)
    page.goto(report(user, file))
    assert "private" not in page.content()
    with dashboard(user.env, file) as url:
        page.goto(f"{url}#/run/{digest(str(file))}")
        page.locator("#open-2").click()
        page.locator("#open-3").click()
        expect(page.locator("#call-2 pre")).to_contain_text(f"a private first line\nDB_PASSWORD=[masked]\n{MARKUP}")
        expect(page.locator("#call-3 pre").first).to_have_text("- private 1\n+ private 2")
        assert page.locator("main img, main b").count() == 0
        page.locator("#why-1").click()
        expect(fact(page, "Why")).to_contain_text("same-failure: A call failed as an earlier one did.")


def test_a_report_does_not_know_of_nudges_and_has_the_dashboards_subagents(user, page):
    runs = user.project / "runs"
    shutil.copytree(DATA / "hosts/claude-code/subagent", runs / "subagent")
    shutil.copy(DATA / "hosts/claude-code/subagent.jsonl.gz", runs)
    helper = [ran(f"cat part{n}", f"text {n}") for n in range(9)] + [ran("make", "cannot link", 2)] * 3
    events = [event | {"agent": "helper"} for event in helper]
    write_lines(runs / "looping.jsonl", [ran("ls", "a"), *events[:2], ran("pwd", "/srv"), *events[2:]])
    ranges = {"calls 2 to 14 (12 of them)1 loop": 14, "calls 2 to 40 loops": 5}
    with dashboard(user.env, runs) as url:
        for address in (url, report(user, runs)):
            for subagent, calls in ranges.items():
                page.goto(f"{address}#/history")
                expect(page.locator(".panel", has_text="After a nudge")).to_contain_text("Not known.")
                page.locator("a.item.line", has_text=f"· {calls} calls").click()
                expect(page.locator(".panel", has_text="Subagents")).to_contain_text(subagent)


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
