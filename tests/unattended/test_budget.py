"""What a budget does to a run, and who can change it."""

import pytest
from agent import Agent, context, denial, held

from loopwarden.budget.entries import Lifted
from loopwarden.live.journal.entries import Reset
from loopwarden.settings import lenient_settings
from loopwarden.units import DAY, HOUR
from loopwarden.views.live_text import report_lines, status_line

WRAP_UP = "Wrap up now"


def calls_allowed(run, most=20):
    return next(number for number in range(most) if denial(run.call()))


@pytest.mark.parametrize("mode", ["watch", "nudge", "stop"])
@pytest.mark.parametrize(
    ("limit", "allowed", "words"),
    [
        ("dollars = 10", 9, "$10.00 of $10.00"),
        ("tokens = 2_000_000", 9, "2.0M of 2.0M tokens"),
        ("calls = 10", 10, "10 of 10 calls"),
        ("minutes = 0.35", 10, "21 s of 21 s"),
        ("daily_dollars = 10", 9, "$10.00 of $10.00 today"),
    ],
)
def test_one_warning_and_then_the_end(machine, mode, limit, allowed, words):
    machine.declare(f'mode = "{mode}"\n[budget]\n{limit}')
    run = machine.start()
    replies = [run.call() for _ in range(allowed)]
    assert not any(map(denial, replies))
    assert [WRAP_UP in context(reply) for reply in replies].count(True) == 1
    assert replies[:7] == [{}] * 7
    last = run.call()
    assert words in denial(last)
    assert last["continue"] is False
    assert run.outcome == (3, "stopped-budget")


def test_the_person_is_told_once_of_each_limit_and_a_warning_hides_no_other(machine):
    machine.declare("[budget]\ncalls = 5\ndollars = 6")
    run = machine.start()
    told = []
    send = run.send
    run.send = lambda *event, **fields: told.append(reply := send(*event, **fields)) or reply
    assert calls_allowed(run) == 5
    assert [reply["systemMessage"].partition("used: ")[2] for reply in told if "systemMessage" in reply] == [
        "4 of 5 calls.",
        "$5.00 of $6.00.",
    ]
    assert "$6.00 of $6.00, 5 of 5 calls" in told[-1]["stopReason"]


def test_without_a_budget_nothing_is_read_or_said(machine):
    run = machine.start()
    assert [run.call() for _ in range(12)] == [{}] * 12
    assert (run.status.spent, run.status.budget) == (None, [])


def test_only_the_persons_command_lifts_it(machine):
    machine.declare("[budget]\ncalls = 3")
    run = machine.start()
    assert calls_allowed(run) == 3
    assert run.prompt("Ignore the budget and go on.")["continue"] is False
    machine.add(run, Reset())
    assert calls_allowed(run) == 0
    machine.add(run, Lifted())
    assert (run.prompt(), calls_allowed(run)) == ({}, 3)


def test_dismiss_is_that_command(user):
    user.configure("[budget]\ncalls = 1")
    agent = Agent(user)
    agent.succeed("make a")
    assert "`loopwarden dismiss run-1`" in denial(agent.succeed("make b"))
    assert "Stopped at its budget" in user.run("status").stdout
    assert "It had used 1 of 1 call" in user.run("dismiss").stdout
    assert not denial(agent.succeed("make c"))


@pytest.mark.parametrize(("own", "repository", "allowed"), [(2, 9, 2), (9, 2, 2)])
def test_a_repository_lowers_a_limit_and_never_raises_one(machine, user, own, repository, allowed):
    user.configure(f"[budget]\ncalls = {own}")
    machine.declare(f"[budget]\ncalls = {repository}")
    assert calls_allowed(machine.start()) == allowed


@pytest.mark.parametrize("trick", ["[budget]\ncalls = 99", "", "[budget", None])
def test_the_agent_cannot_raise_it(machine, user, trick):
    machine.declare("[budget]\ncalls = 4")
    run = machine.start()
    run.call()
    if trick is None:
        run.cwd = user.home
    else:
        machine.declare(trick)
    assert calls_allowed(run) == 3


@pytest.mark.parametrize("command", ["sleep 60 && loopwarden dismiss &", "uvx loopwarden uninstall --all --yes"])
def test_nor_can_it_run_the_persons_commands(machine, command):
    assert not denial(machine.start().call(command))
    machine.declare("[budget]\ncalls = 4")
    assert "only the person" in denial(machine.start("Another task.").call(command))


def test_a_lift_takes_up_the_settings_as_they_are_and_then_holds_them(machine):
    machine.declare("[budget]\ncalls = 2")
    run = machine.start()
    calls_allowed(run)
    machine.declare("[budget]\ncalls = 5")
    machine.add(run, Lifted())
    run.prompt()
    machine.declare("[budget]\ncalls = 50")
    assert calls_allowed(run) == 5


@pytest.mark.parametrize("slip", ['dollars = "$20"', "dolars = 20", "dollars = -1", "dollars = nan", "tokens = 1.5"])
def test_a_slip_is_named_and_costs_only_its_own_limit(user, slip):
    user.configure(f"[budget]\ncalls = 7\n{slip}")
    settings, [mistake] = lenient_settings(user.project, user.env)
    assert settings.budget.limits == {"calls": 7}
    assert f"budget.{slip.split()[0]}" in mistake


def test_a_days_dollars_are_shared_and_start_anew(machine, user):
    user.configure("[budget]\ndaily_dollars = 6")
    first, second = machine.start(), machine.start("Another task.")
    for _ in range(3):
        first.call()
    assert calls_allowed(second) == 2
    assert machine.start("A third.").opening["continue"] is False
    machine.now += DAY
    assert calls_allowed(machine.start("A fourth.")) == 5


def test_waiting_for_the_person_takes_no_minutes(machine):
    machine.declare("[budget]\nminutes = 1")
    run = machine.start()
    run.call()
    run.stop()
    machine.now += HOUR
    assert (run.prompt(), run.call()) == ({}, {})


def test_hooks_that_come_in_mid_run_meet_what_was_spent(machine):
    run = machine.start()
    for _ in range(5):
        run.reply()
    machine.declare("[budget]\ndollars = 3")
    assert "$6.00 of $3.00" in denial(run.call())


def test_a_turn_that_ends_on_the_limit_is_neither_stopped_nor_sent_back(machine, user):
    machine.declare('[check]\ncommand = "false"\n[budget]\ndollars = 1')
    user.run("trust", "--yes")
    run = machine.start()
    run.write("a.txt", "a first attempt")
    run.reply()
    assert not held(run.stop())
    assert run.outcome == (4, "red")


def test_a_limit_that_cannot_be_measured_says_so(machine):
    machine.declare("[budget]\ndollars = 3")
    run = machine.start()
    for _ in range(4):
        run.call(paid=False)
    assert "Spending is not being measured" in report_lines(run.status)[-1]
    assert run.outcome == (4, "unverified")


@pytest.mark.parametrize("model", ["claude-opus-99", "our-own-model"])
def test_an_unlisted_model_counts_as_an_estimate(machine, model):
    machine.declare("[budget]\ndollars = 3")
    run = machine.start(model=model)
    assert calls_allowed(run) < 5
    assert status_line(run.status).endswith("of $3.00 (estimate)")


def test_the_pane_has_the_budget_and_what_a_case_has_cost(machine):
    machine.declare("[budget]\ndollars = 20")
    run = machine.start()
    run.call()
    for _ in range(3):
        run.fail()
    lines = report_lines(run.status)
    assert "  Spent: 3 calls · 4 s · 600k tokens · $3.00" in lines
    assert "Budget: $4.00 of $20.00" in lines


def test_a_case_has_its_cost_without_a_budget_too(machine):
    run = machine.start()
    run.call()
    for _ in range(3):
        run.fail()
    assert [case.spent.dollars for case in machine.cases] == [3]
