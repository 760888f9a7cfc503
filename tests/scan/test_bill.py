"""What a loop is billed for, and what the stricter modes would have done about it."""

import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from scanning import FAIL, REPLY_DOLLARS, START, fork, scan, transcript
from scenario import DATA, edit, events_in, green, person, read, red, says, shell, write_lines

from loopwarden import Monitor, Prompt, ToolCall
from loopwarden.decoding.recording import Spend
from loopwarden.engine import rehearsal
from loopwarden.engine.rules import Rules
from loopwarden.scan.run_scan import RunScan

MODEL = "claude-opus-4-5"
MEASURES = ("calls", "seconds", "tokens", "dollars")


def scanned(*events, model_of=lambda position: MODEL):
    """An event comes each second, and a reply for half a dollar before each of the agent's that starts a batch."""
    run_scan, batch = RunScan("events", Rules()), None
    run = run_scan.recording
    for position, event in enumerate(events):
        time = START + position
        if isinstance(event, Prompt):
            run.prompt(event.text, time, event.agent, event.automatic)
            continue
        if not (isinstance(event, ToolCall) and event.batch and event.batch == batch):
            run.spend(Spend(model_of(position), 100_000, agent=event.agent))
        if isinstance(event, ToolCall):
            batch = event.batch
            run.call(event, None, time, event.agent, batch)
            run.result(None, event.output, exit_code=event.exit_code, is_error=event.is_error)
        else:
            run.message(event.text, time, event.agent)
    return run_scan.result("run", []).priced()


def bill(*events):
    [case] = scanned(*events).cases
    return case.spent.calls, case.spent.seconds, case.spent.dollars / REPLY_DOLLARS


def other_work(calls):
    return [read() for _ in range(calls)]


def test_the_looks_and_fixes_between_rounds_belong_to_the_loop():
    attempt = [shell("grep -rn total ."), read("cart.py"), edit()]
    assert bill(read(), red(), *attempt, red(), *attempt[:2], edit(), red(), read()) == (9, 8, 9)


def test_other_work_between_rounds_does_not():
    assert bill(red(), red(), red(), *other_work(30), red()) == (4, 3, 4)


def test_amid_other_work_the_loops_own_file_still_counts():
    events = [red(), edit(), red(), edit(), red(), *other_work(4), edit("notes.md"), edit(), *other_work(4), red()]
    assert bill(*events) == (7, 6, 7)


def test_another_agents_calls_are_not_billed():
    assert bill(red(), read(agent="a"), red(), read(agent="a"), red()) == (3, 2, 3)


def test_a_reply_with_several_calls_is_shared_among_them():
    assert bill(read(batch="1"), red(batch="1"), red(), red())[2] == 2.5


def test_the_answer_before_a_loop_is_no_part_of_it_but_words_inside_it_are():
    assert bill(says("Hello."), person("Fix it."), red(), says("Once more."), red(), red(), says("No luck."))[2] == 4


def test_the_middle_of_a_very_long_loop_is_billed_though_it_is_not_listed():
    assert bill(*[red()] * 230)[0] == 230


def test_a_complaint_is_billed_for_the_attempts_and_not_for_another_task():
    again = person("It is still broken, the menu does not open.")
    events = [person("The menu does not open."), edit("menu.js"), again, edit("menu.js"), edit("menu.js"), again]
    events += [edit("menu.js"), person("New task: write a README for the payments service."), *other_work(9), again]
    [case] = scanned(*events).cases
    assert (case.kind, case.calls, case.spent.calls) == ("complaint", (1, 3, 13), 5)


def test_a_run_with_one_unknown_model_still_shows_what_is_known():
    run = scanned(read(), red(), red(), red(), model_of=lambda position: MODEL if position else "zzz")
    assert (run.spent.dollars, run.spent.estimated, run.cases[0].spent.dollars) == (1.5, True, 1.5)


def test_restarts_are_billed_without_the_loops_inside_their_runs(tmp_path):
    for number in range(3):
        steps = ["Fix it.", ("ls", None), *[FAIL] * 3]
        write_lines(tmp_path / f"{number}.jsonl", transcript(f"s{number}", *steps, start=START + 200 * number))
    found = scan(tmp_path)
    assert (found.totals.loops, found.totals.spent) == (4, found.totals.spent_in_all)
    assert (found.runs[-1].cases[0].spent.calls, found.runs[-1].cases[0].bill.calls) == (1, 3)


def test_the_report_gives_shares_by_project_and_counts_loops_without_a_price(user):
    steps = ["Fix it.", *[FAIL] * 3, ("ls", None)]
    write_lines(user.project / "a", transcript("a", *steps, ("pwd", None), cwd="/srv/clientA/api"))
    write_lines(user.project / "b", transcript("b", *steps, cwd="/srv/clientB/[api]/api", model="zzz"))
    lines = [" ".join(line.split()) for line in user.run("scan", "a", "b", COLUMNS="120").stdout.splitlines()]
    assert lines[1:7] == [
        "Spent in them: 6 calls · 1 min 20 s · 600k tokens · $1.50",
        "Loops took 67% of all calls and 60% of all spending, which is $2.50. 1 loop has no price.",
        "",
        "Project Loops Calls Of all Cost Of all No price",
        "clientA/api 1 3 60% $1.50 60%",
        "[api]/api 1 3 75% 1",
    ]


EVENTS = [
    *(red(), red(), red(4), red(command="make"), red(agent="a"), red(batch="1"), read("cart.py", batch="1"), green()),
    *(edit(), edit(), edit(old="a b c", error="Not found."), read("a.py"), read("b.py", agent="a"), shell("true")),
    *(person("Still broken"), person("Next task: add a footer."), says("This says the same, at some length.")),
]
# Each event comes several times, or few runs would loop.
RUNS = st.lists(st.tuples(st.sampled_from(EVENTS), st.integers(1, 7)), min_size=3, max_size=16).map(
    lambda stretches: [event for event, times in stretches for _ in range(times)]
)


def assert_within(parts, whole):
    for measure in MEASURES:
        assert sum(getattr(part, measure) or 0 for part in parts) <= (getattr(whole, measure) or 0) + 1e-5, measure


@settings(max_examples=60)
@given(RUNS, st.sets(st.integers(0, 60), max_size=2))
def test_no_run_has_more_in_loops_than_in_all(events, unknown):
    run = scanned(*events, model_of=lambda position: "zzz" if position in unknown else MODEL)
    assert_within([case.spent for case in run.cases], run.spent)


STEPS = st.lists(st.sampled_from([FAIL, FAIL, ("make", "Error: no rule"), ("ls", None), "Go on."]), max_size=12)


@settings(max_examples=40)
@given(STEPS, STEPS, STEPS, st.integers(0, 25))
def test_nor_has_a_family_of_forks_and_copies(first, second, third, cut):
    parent = transcript("parent", "Fix it.", *first)
    past = parent[: cut + 1]
    if past[-1]["type"] == "assistant":
        past.pop()
    runs = [parent, parent, fork(past, "a", "Go on.", *second), fork(parent, "b", "Go on.", *third, declared=False)]
    with tempfile.TemporaryDirectory() as folder:
        found = scan(*(write_lines(Path(folder, str(number)), run) for number, run in enumerate(runs)))
    calls = sum(not isinstance(step, str) for step in (*first, *second, *third))
    assert (found.totals.calls, found.totals.spent_in_all.dollars or 0) == (calls, calls * REPLY_DOLLARS)
    assert_within([found.totals.spent], found.totals.spent_in_all)
    for run in found.runs:
        assert_within([case.spent for case in run.cases], run.spent)


def replayed(events, mode):
    """The call at which a `Monitor` first steps in for each case. A refused call, and a stopped turn, do not happen."""
    monitor, first, number, is_stopped = Monitor(mode), {}, 0, False
    for event in events:
        number += isinstance(event, ToolCall)
        is_stopped = is_stopped and not (isinstance(event, Prompt) and not event.automatic)
        if is_stopped:
            continue
        verdict = (isinstance(event, ToolCall) and monitor.before(event)) or monitor.observe(event)
        is_stopped = verdict.action == "stop"
        if verdict.action == mode:
            first.setdefault(verdict.case.id, number)
    return sorted(first.values())


def steps_of(run):
    return [
        sorted(filter(None, (getattr(case, key) for case in run.cases))) for key in ("would_block_at", "would_stop_at")
    ]


@pytest.mark.parametrize(
    ("events", "blocked", "stopped"),
    [
        ([red()] * 5, [], []),
        ([red()] * 5 + [green("make")], [], []),
        ([red()] * 6, [6], []),
        ([red()] * 9, [6], [7]),
        ([red()] * 9 + [green(), *other_work(12)] + [shell("make", "Error: no rule", 2)] * 9, [6, 28], [7]),
        ([red()] * 9 + [person("Next task: build it.")] + [shell("make", "Error: no rule", 2)] * 9, [6, 15], [7, 16]),
    ],
)
def test_a_mode_steps_in_only_where_it_refuses_and_stops_a_turn_once(events, blocked, stopped):
    assert steps_of(scanned(*events)) == [blocked, stopped]


def test_the_modes_are_replayed_only_for_a_while_after_they_have_stepped_in(monkeypatch):
    replayed, see = [], rehearsal._Replay.see
    monkeypatch.setattr(rehearsal._Replay, "see", lambda *arguments: replayed.append(see(*arguments)))
    first = [*[red()] * 9, person("Next task: read it all."), *other_work(2000)]
    run = scanned(*first, *[shell("make", "Error: no rule", 2)] * 9)
    assert steps_of(run) == [[6, 2015], [7, 2016]]
    assert 2 * 1000 < len(replayed) < 2 * 1100


@settings(max_examples=50)
@given(RUNS)
def test_what_the_modes_would_have_done_equals_a_replay(events):
    """After a refusal, a replay can have a further case that the recorded run has not."""
    timed = [replace(event, time=START + position) for position, event in enumerate(events)]
    for steps, mode in zip(steps_of(scanned(*events)), ("block", "stop"), strict=True):
        expected = replayed(timed, mode)
        assert (steps[:1], set(steps) - set(expected)) == (expected[:1], set())


def test_also_in_every_scenario():
    runs = scan(DATA / "scenarios").runs
    assert sum(case.would_stop_at is not None for run in runs for case in run.cases) > 3
    for run in runs:
        events = events_in(run.path)
        assert steps_of(run) == [replayed(events, "block"), replayed(events, "stop")], run.path
