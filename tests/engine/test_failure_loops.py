"""`retry`, `edit-retry`, `same-error` and `failed-edit`."""

import pytest
from scenario import cases, edit, green, person, read, red, shell, tool, track

REFUSED = "ssh: connect to host build port 22: Connection refused"


def test_retry_opens_at_the_threshold():
    assert cases(red(), red()) == []
    assert cases(red(), red(), red()) == [("retry", 3, "open")]
    assert cases(*[red()] * 6, threshold=5) == [("retry", 5, "open")]


def test_the_count_goes_on_through_reads_and_prompts():
    assert cases(red(), read(), person("Look at the docs."), red(), read(), red()) == [("retry", 5, "open")]


def test_edit_retry_has_its_evidence():
    [case] = track(red(), edit("a.py"), red(), shell("sed -i s/x/y/ b.py"), red()).cases
    assert (case.kind, case.calls, case.summary) == ("edit-retry", (1, 3, 5), "The same error 3 times, despite 2 fixes")
    assert (case.evidence.command, case.evidence.folder) == ("pytest -q", "/app")
    assert case.evidence.excerpt == "FAILED test_cart.py::test_0 - assert 3 == 5"
    assert case.evidence.edited == ("a.py", "b.py")


def test_an_edit_that_failed_is_no_fix():
    assert cases(red(), edit(), red(), edit("b.py", error="Not found."), red()) == [("retry", 5, "open")]


@pytest.mark.parametrize(
    ("last", "status"),
    [
        (green(), "recovered"),
        (red(4), "changed"),
        (shell("pytest -q", exit_code=None, ending="cancelled"), "unknown"),
        (shell("pytest -q", exit_code=None, ending="running"), "unknown"),
        (shell("pytest -q", "Denied by a rule.", None, ending="refused"), "unknown"),
        (green("ruff check"), "open"),
    ],
)
def test_closing(last, status):
    assert cases(red(), red(), red(), last) == [("retry", 3, status)]


def test_a_case_expires_after_200_calls():
    loop = [red(), red(), red()]
    assert cases(*loop, *(read() for _ in range(199))) == [("retry", 3, "open")]
    assert cases(*loop, *(read() for _ in range(200))) == [("retry", 3, "expired")]


def test_a_failure_that_comes_back_takes_up_its_case():
    assert cases(red(), red(), red(), red(4), red()) == [("retry", 3, "open")]


def test_a_new_streak_is_a_new_case():
    assert cases(*[red()] * 3, green(), *[red()] * 3) == [("retry", 3, "recovered"), ("retry", 7, "open")]
    assert cases(*[red()] * 3, *[red(4)] * 3) == [("retry", 3, "changed"), ("retry", 6, "open")]


@pytest.mark.parametrize(
    "events",
    [
        pytest.param([step for n in (6, 5, 4, 3, 2, 1) for step in (red(failing=n), edit())], id="falling counts"),
        pytest.param([step for _ in range(4) for step in (red(), edit(), green())], id="red and green"),
        pytest.param([red(agent="a"), red(agent="b"), red()], id="different agents"),
        pytest.param([red(cwd="/a"), red(cwd="/b"), red(cwd="/c")], id="different folders"),
        pytest.param([shell("pytest", f"1 failed, {n} passed in 1s", 1) for n in range(3, 9)], id="more tests pass"),
        pytest.param([shell("./load", f"a.csv:{n}: error: bad date", 1) for n in range(5)], id="the next bad record"),
        pytest.param([red(batch="1")] * 4, id="parallel calls"),
        pytest.param([red(), person("Run it again."), red(), person("once more"), red()], id="asked for"),
        pytest.param([red(), shell("git bisect bad")] * 4, id="bisecting"),
        pytest.param([shell("sleep 9; ssh build", REFUSED, 255)] * 6, id="waiting for a server"),
        pytest.param([red(command=f"pytest -q | tail -{n}") for n in (5, 30, 30)], id="a second look at the output"),
        pytest.param([step for _ in range(3) for step in (red(), *(read() for _ in range(45)))], id="far apart"),
    ],
)
def test_healthy_look_alikes(events):
    assert cases(*events) == []


def test_waiting_has_an_end():
    assert cases(*[shell("sleep 9; ssh build", REFUSED, 255)] * 20) == [("retry", 15, "open")]


def test_same_error_across_rewordings():
    attempts = [shell(f"{program} build", REFUSED, 255) for program in ("ssh", "ssh -4", "rsync")]
    assert cases(*attempts) == [("same-error", 3, "open")]
    assert cases(*attempts, shell("rsync -e x build", "sent")) == [("same-error", 3, "open")]
    assert cases(*attempts, shell("ssh -4 build", "Welcome")) == [("same-error", 3, "recovered")]


def test_different_commands_that_fail_without_a_word_are_unrelated():
    assert cases(*(shell(f"./check-{n}", "", 1) for n in "abcd")) == []


def test_timeouts_and_refusals():
    assert cases(*[shell("npm install", exit_code=None, ending="timeout")] * 3) == [("timeout", 3, "open")]
    refusals = [shell(f"tool{n}", f"tool{n} requires approval", None, ending="refused") for n in range(4)]
    assert cases(*refusals) == [("refusal", 4, "open")]


def test_a_wrong_answer_at_exit_0():
    def rounds(output):
        return [step for _ in range(4) for step in (shell("python repro.py", output), edit())]

    assert cases(*rounds("Heading not found")) == [("same-answer", 5, "open")]
    assert cases(*rounds("total: 3")) == [("same-answer", 7, "open")]
    assert cases(*rounds("Heading not found"), shell("python repro.py", "OK")) == [("same-answer", 5, "recovered")]
    assert cases(*rounds("All examples passed")) == []


def test_failed_edits_at_one_place():
    misses = [edit(old=f"{' ' * n}timeout = five", error="String not found.") for n in range(3)]
    assert cases(misses[0], read("cart.py"), *misses[1:]) == [("failed-edit", 4, "open")]
    assert cases(*misses, edit(old="\ttimeout = five")) == [("failed-edit", 3, "recovered")]
    assert cases(*(step for n in range(4) for step in (edit(f"{n}.py", error="Read it first."), edit(f"{n}.py")))) == []


def test_a_terminal_that_interrupts_do_not_free():
    def busy(keys):
        return shell(keys, exit_code=None, ending="running")

    assert cases(busy("make"), *[busy("")] * 9) == []
    assert cases(*(shell(f"ls {n}", "dquote> ", None) for n in range(4))) == [("stuck-terminal", 4, "open")]
    assert cases(busy("make"), *[busy("C-c")] * 4) == [("stuck-terminal", 5, "open")]
    assert cases(busy("make"), *[busy("C-c")] * 4, shell("ls", "a")) == [("stuck-terminal", 5, "recovered")]


def test_subagents_started_afresh_for_one_failure():
    def delegations(*files):
        for n, file in enumerate(files):
            yield from (tool("Agent", f"Report {n}", prompt=n), edit(file, agent=f"a{n}"), red(agent=f"a{n}"))

    assert cases(*delegations("a.py", "a.py", "a.py")) == [("respawn", 9, "open")]
    assert cases(*delegations("a.py", "a.py", "a.py"), green()) == [("respawn", 9, "recovered")]
    assert cases(*delegations("a.py", "b.py", "c.py")) == []


def test_allow_and_switches():
    assert cases(*[red()] * 5, allow=("pytest*",)) == []
    assert cases(*[red()] * 5, allow=("Bash",)) == []
    assert cases(*[red()] * 5, detectors={"retry": False}) == []
    assert cases(*[red()] * 5, detectors={"retry": 4}) == [("retry", 4, "open")]


def test_the_signal_counts_a_tools_failures_and_opens_no_case():
    errors = [shell(f"step{n}", f"cannot open gate {n}", 1) for n in range(4)]
    session = track(*errors)
    assert [(signal.evidence.tool, signal.evidence.failures) for signal in session.signals] == [("Bash", 4)]
    assert session.cases == []
    assert track(errors[0]).signals == []
    assert track(*errors, *(read() for _ in range(198))).signals == []
