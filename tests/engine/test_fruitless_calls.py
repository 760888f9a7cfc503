"""Loops in which every call succeeds and differs from the last, each beside healthy runs that look like it."""

import json

import msgspec
import pytest
from scenario import edit, green, person, read, says, shell, tool, track

from loopwarden.decoding.neutral import neutral
from loopwarden.engine.events import Prompt, ToolCall
from loopwarden.engine.outline import Outline
from loopwarden.engine.stored import StoredCall

QUESTIONS = (
    "rotate signing keys",
    "how to rotate the signing key",
    "signing key rotation steps",
    "key rotation runbook",
    "steps for rotating keys",
    "runbook signing keys rotation",
)
CHINESE = ("签名密钥轮换", "如何轮换签名密钥", "密钥轮换步骤", "轮换密钥的步骤", "签名密钥如何轮换", "密钥轮换手册")
PAGES = (
    "Onboarding: your first week and its accounts",
    "Office keys and who holds them",
    "Holiday rota for the support desk",
)
NAMES = ("heron", "osprey", "plover", "curlew", "dunlin", "avocet", "bittern")


def each(make, values=range(6)):
    made = [make(value) for value in values]
    return [event for step in made for event in (step if isinstance(step, list) else [step])]


def by(agent, event):
    return msgspec.structs.replace(event, agent=agent)


def grep(pattern, output="No matches found", path=None, **arguments):
    arguments |= {"pattern": pattern, "path": path or "."}
    return ToolCall("Grep", "search", arguments, path=path, output=output, is_error=False)


def hits_as_json(query):
    hits = [{"title": title, "relevance": 1 / (len(query) + rank)} for rank, title in enumerate(PAGES)]
    return tool("search_docs", json.dumps({"hits": hits, "q": query}), q=query)


def hits_as_text(query):
    turn = len(query) % len(PAGES)
    rows = [f"{rank}. {title} (0.{len(query)}{rank})" for rank, title in enumerate(PAGES[turn:] + PAGES[:turn], 1)]
    return shell(f'kb search "{query}"', "\n".join([f"Results for '{query}':", *rows]))


def page(turn, note="Your basket holds two tickets", style="uid={turn}_{n}"):
    parts = (
        'heading "Checkout for the evening performance"',
        f'text "{note}"',
        'link "Back to the seating plan"',
        'button "Pay"',
    )
    return "\n".join(f"{style.format(turn=turn, n=n)} {part}" for n, part in enumerate(parts))


def plan(*statuses, draft=0):
    return tool(
        "update_plan",
        "Plan updated",
        plan=[{"step": f"part {n}, take {draft}", "status": status} for n, status in enumerate(statuses)],
    )


def written(path, text):
    return ToolCall("Write", "edit", {"content": text}, path=path, output="Written.", is_error=False)


def insertion(copies, line=12):
    arguments = {"command": "insert", "insert_line": line, "new_str": "import os\n"}
    return ToolCall(
        "str_replace_editor", "edit", arguments, path="app.py", output="import os\n" * copies, is_error=False
    )


def brief(text, agent="main", output="Started."):
    return by(agent, tool("spawn_agent", output, message=text))


def review(turn, text="Review the branch and list what blocks it."):
    return tool("Task", f"Finding {NAMES[turn]}: the lock is held too long.", prompt=text, subagent_type="general")


def driven_turn(turn, *work):
    return [
        Prompt(f"Pass {turn}: take the next open task.", automatic=True),
        shell("git log --oneline -1", f"note {turn - 1}"),
        read("BACKLOG.md"),
        *work,
        green(),
        edit("docs/progress.txt"),
        shell(f"git add -A && git commit -m 'note {turn}'", f"[main] note {turn}"),
    ]


SEDS = (
    "s/retries = 3/retries = 5/",
    "s/retries *= *3/retries = 5/",
    "s/^retries.*/retries = 5/",
    "s|retries=3|retries=5|",
)
ASPECTS = ("security holes", "slow queries", "unclear names", "missing tests", "dead code")
BRIEF = "Port the importer to the new client, add tests and report back."
LOOKING = "Let me find where the cache size is set in this module."

LOOPS = {
    "hits with moving scores": (each(hits_as_json, QUESTIONS), 4, "same answer"),
    "hits in another order": (each(hits_as_text, QUESTIONS), 4, "same answer"),
    "hits for a question in Chinese": (each(hits_as_json, CHINESE), 4, "same answer"),
    "no hits in any wording": (
        each(lambda q: tool("web_search", f'Nothing for "{q}".', query=q), QUESTIONS),
        4,
        "same answer",
    ),
    "a model that cannot say": (
        each(lambda n: tool("kb_query", f"I could not find that, only {NAMES[n]}.", question=QUESTIONS[n])),
        4,
        "same answer",
    ),
    "an empty log, whichever way it is read": (
        each(
            lambda how: shell(f"docker logs api {how}"),
            ("", "--tail 50", "| tail -50", "--since 1h", "--since 1h | grep -i warn", "| grep warn"),
        ),
        4,
        "same answer",
    ),
    "a command that grows": (
        each(lambda n: shell(" && ".join(["cat VERSION"] * (n + 1)), "release 4.2 (candidate)\n" * (n + 1))),
        4,
        "same answer",
    ),
    "a filter that grows": (
        each(
            lambda n: shell("ls dist" + "".join(f" | grep -v {name}" for name in NAMES[:n]), "bundle.js\nbundle.js.map")
        ),
        4,
        "same answer",
    ),
    "a click that leaves the page": (each(lambda n: tool("click", page(n + 1), uid=f"{n}_3")), 4, "same answer"),
    "a click and then a snapshot": (
        each(
            lambda n: [
                shell(f"browse click @e{n}3", "Done"),
                shell("browse snapshot", page(n + 1, style="@e{turn}{n}")),
            ]
        ),
        8,
        "same answer",
    ),
    "a plan in new words": (each(lambda n: plan("in_progress", "pending", draft=n)), 4, "plan was written"),
    "a checklist in a file": (
        each(lambda n: written("TODO.md", f"# Plan\n- [ ] parse {NAMES[n]}\n- [ ] test")),
        4,
        "plan was written",
    ),
    "an insertion": (each(insertion, range(1, 6)), 3, "same call"),
    "an insertion and a look": (
        each(lambda n: [insertion(n), read("app.py", last=20 * n)], range(1, 6)),
        5,
        "same call",
    ),
    "a replacement and an empty diff": (
        each(lambda s: [shell(f"sed -i '{s}' net.cfg"), shell("git diff")], SEDS),
        8,
        "scripted",
    ),
    "a replacement and the same line": (
        each(lambda s: [shell(f"perl -pi -e '{s}' net.cfg"), shell("grep retries net.cfg", "retries: 3")], SEDS),
        8,
        "scripted",
    ),
    "one substitution by sed and by perl": (
        each(
            lambda how: [shell(f"{how} 's/tag: 1/tag: 2/' app.yml"), shell("grep tag app.yml", "tag:  1")],
            ("sed -i", "perl -pi -e", "sed -i -E", "perl -0pi -e"),
        ),
        8,
        "scripted",
    ),
    "a chain of subagents": (each(lambda n: brief(BRIEF, f"level-{n}")), 4, "handed on"),
    "a chain that looks first": (
        each(lambda n: [by(f"level-{n}", read("importer.py")), brief(f"You are worker {n}. {BRIEF}", f"level-{n}")]),
        8,
        "handed on",
    ),
    "a review by a subagent": (each(review), 4, "review"),
    "a review by a program": (
        each(lambda n: shell("codex review --base main", f"One issue, {NAMES[n]}.")),
        4,
        "review",
    ),
    "an outer loop": (each(driven_turn), 15, "nothing but notes"),
    "one sentence while crawling": (
        each(lambda n: [says(LOOKING), read("cache.py", 10 * n, 10 * n + 9)], range(9, 0, -1)),
        7,
        "same words",
    ),
    "one sentence while searching": (each(lambda name: [says(LOOKING), grep(name)], NAMES), 7, "same words"),
}

HEALTHY = {
    "names that are all free": each(lambda name: tool("search_users", "[]", query=f"user named {name}"), NAMES),
    "names in a large empty envelope": each(
        lambda n: tool(
            "search_parts",
            json.dumps(
                {
                    "items": [],
                    "page": 1,
                    "pages": 0,
                    "next": None,
                    "index": "parts-catalogue-2024",
                    "advice": "Try fewer filters or a shorter name.",
                },
                indent=1,
            ),
            part=NAMES[n],
            depot=("north", "south")[n % 2],
        )
    ),
    "old names that are gone": each(
        lambda n: shell(f"grep -r{'n' * (n % 2)} {NAMES[n]} src {'tests' * (n % 3 > 0)}", "", 1)
    ),
    "a few names in a few places": [grep(name, path=place) for name in NAMES[:3] for place in ("api", "web", "docs")],
    "one name in each kind of file": each(
        lambda kind: grep("oldbrand", glob=f"*.{kind}"), ("sh", "md", "env", "toml", "lock")
    ),
    "probing for files": each(lambda name: shell(f"find . -name '{name}.toml'"), NAMES),
    "checks that all count nothing": each(
        lambda n: tool(
            "db_query", "count\n0", sql=f"SELECT count(*) FROM {NAMES[n % 2]} WHERE {NAMES[n + 1]}_id IS NULL"
        )
    ),
    "queries with other figures": each(
        lambda n: tool("db_query", f"0.{n}5", sql="SELECT avg(fare) FROM trips" + " " * n)
    ),
    "searches that find new things": each(
        lambda q: tool("search_docs", "\n".join(f"{q[::-1]} {p}" for p in PAGES), q=q), QUESTIONS
    ),
    "searches in one batch": each(lambda q: msgspec.structs.replace(hits_as_json(q), batch="1"), QUESTIONS),
    "searches between edits": each(lambda q: [hits_as_json(q), edit()], QUESTIONS),
    "one receipt for each row": each(lambda n: tool("delete_row", "Deleted.", index=n)),
    "notes with one receipt": each(lambda q: tool("add_note", "Saved.", text=q), QUESTIONS),
    "clicks that change the page": each(lambda n: tool("click", page(n + 1, f"{n} tickets"), uid=f"{n}_3")),
    "a form for each entry": each(
        lambda n: [tool("fill", "Filled.", value=NAMES[n]), tool("click", page(n), uid=f"{n}_3")]
    ),
    "back to the list each time": each(
        lambda n: [tool("go_back", page(2 * n)), tool("click", page(2 * n + 1, NAMES[n]), uid=f"{n}_2")]
    ),
    "a job's rising score": each(lambda n: tool("get_run", f'{{"score": 0.{n}1}}', run="nightly")),
    "items ticked off": each(lambda n: plan(*["completed"] * n, *["pending"] * (6 - n))),
    "items added one by one": each(lambda n: plan(*["pending"] * (n + 1))),
    "a plan between real work": each(lambda n: [plan("in_progress", "pending", draft=n), read()]),
    "a checklist for each team": each(
        lambda name: written(f"{name}.md", "- [ ] order badges\n- [ ] book a room"), NAMES
    ),
    "tickets imported in lots": each(
        lambda name: tool("create_tasks", "OK", tasks=[{"title": name, "status": "todo"}]), NAMES
    ),
    "one line inserted in many places": each(lambda n: insertion(n + 1, line=10 * n)),
    "replacements that take effect": each(
        lambda n: [
            shell(f"sed -i 's/retries = {n}/retries = {n + 1}/' net.cfg"),
            shell("grep retries net.cfg", f"retries = {n + 1}"),
        ]
    ),
    "replacements after which nothing is left": each(
        lambda name: [shell(f"sed -i 's/old_{name}/new_{name}/g' birds.py"), shell(f"grep old_{name} birds.py", "", 1)],
        NAMES,
    ),
    "replacements and a count of lines": each(
        lambda name: [
            shell(f"sed -i 's/import {name}/from birds import {name}/g' app.py"),
            shell("wc -l app.py", "120 app.py"),
        ],
        NAMES,
    ),
    "each level has its own part": [
        brief(text, f"level-{n}") for n, text in enumerate((BRIEF, *QUESTIONS[:2], *PAGES))
    ],
    "each level works first": each(lambda n: [by(f"level-{n}", edit()), brief(BRIEF, f"level-{n}")]),
    "a fan of managers": [
        *each(lambda name: brief(f"{BRIEF} {name}"), NAMES),
        *each(lambda name: brief(f"{BRIEF} {name}", name), NAMES),
    ],
    "a review after each fix": each(lambda n: [review(n), edit()]),
    "a review after each subagent's fix": each(lambda n: [by(f"helper-{n}", edit()), review(n)]),
    "a reviewer that also repairs": each(lambda n: review(n, "Review the branch and fix what you find.")),
    "a review of each module": each(lambda n: review(n, f"Review src/{NAMES[n]}.py and list what blocks it.")),
    "a long brief with one name at its end": each(
        lambda n: review(n, f"Review this. {' '.join(f'Mind rule_{k}.' for k in range(90))} Module: {NAMES[n]}")
    ),
    "a review of each aspect": each(
        lambda n: review(
            n,
            f"Review the branch for {ASPECTS[n]}.",
        ),
        range(5),
    ),
    "an outer loop that works": each(lambda n: driven_turn(n, edit())),
    "an outer loop that reads on": each(lambda n: driven_turn(n, read())),
    "notes of what subagents report": each(
        lambda name: [Prompt(f"{name} has finished.", automatic=True), edit("notes.md")], NAMES
    ),
    "one sentence while paging": each(lambda n: [says(LOOKING), read("cache.py", 100 * n, 100 * n + 99)], range(9)),
    "the next piece each time": each(
        lambda n: [says("Now I will read the next part of the module."), read("cache.py", 10 * n, 10 * n + 9)], range(9)
    ),
    "one sentence before each file": each(lambda _: [says(LOOKING), read()], range(9)),
    "one sentence before each edit": each(lambda _: [says(LOOKING), edit()], range(9)),
    "a date that advances": each(lambda n: shell("backfill status", f"at 2024-05-1{n} 00:00:00")),
    "a position within one day": each(
        lambda n: tool("replica_lag", f'{{"applied_through": "2024-05-10T0{n}:10:00Z"}}')
    ),
    "a watched job that reports the same state": [
        tool("watch", "Watching.", ending="running"),
        *each(
            lambda _: [
                Prompt("4 of 5 checks done", automatic=True),
                says("The last of the five checks has not finished."),
            ]
        ),
    ],
}


@pytest.mark.parametrize(("events", "opened_at", "summary"), LOOPS.values(), ids=LOOPS)
def test_a_loop_opens_one_case(events, opened_at, summary):
    [case] = track(*events).cases
    assert (case.opened_at, case.status) == (opened_at, "open")
    assert summary in case.summary


@pytest.mark.parametrize("events", HEALTHY.values(), ids=HEALTHY)
def test_a_look_alike_opens_none(events):
    assert track(*events).cases == []


@pytest.mark.parametrize(
    "name",
    [
        "hits with moving scores",
        "a plan in new words",
        "a review by a subagent",
        "an outer loop",
        "a chain of subagents",
        "one sentence while crawling",
    ],
)
def test_an_edit_ends_the_loop(name):
    events, _, _ = LOOPS[name]
    assert [case.status for case in track(*events, edit()).cases] == ["recovered"]


def test_a_replacement_that_takes_effect_ends_the_loop():
    events, _, _ = LOOPS["a replacement and the same line"]
    at_last = shell("perl -pi -e 's/retries: 3/retries: 5/' net.cfg"), shell("grep retries net.cfg", "retries: 5")
    assert [case.status for case in track(*events, *at_last).cases] == ["recovered"]


def test_a_question_from_the_person_starts_the_count_afresh():
    assert track(*each(lambda query: [person(f"Look up {query}."), hits_as_json(query)], QUESTIONS)).cases == []


def test_a_known_look_is_no_work_on_the_plan():
    [case] = track(*each(lambda n: [read("spec.md"), plan("pending", "pending", draft=n)])).cases
    assert "same-plan" in case.reasons


def test_a_clock_is_still_noise():
    [case] = track(*each(lambda n: shell("backfill status", f"2024-05-10 08:00:0{n} nothing to do"))).cases
    assert case.opened_at == 3


def test_a_job_that_reports_the_same_state_for_ever_is_a_loop():
    events = [tool("watch", "Watching.", ending="running"), *[Prompt("4 of 5 checks done", automatic=True)] * 15]
    assert [case.pattern for case in track(*events).cases] == ["feedback"]


def test_three_rewordings_earn_one_hint_and_no_case():
    session = track(*LOOPS["a command that grows"][0][:3])
    assert ([hint.at for hint in session._tracker.hints.all], session.cases) == ([3], [])


def test_calls_stored_without_an_outline_are_no_rewordings():
    observer, replay = track(), track()
    for event in each(hits_as_json, QUESTIONS):
        stored = msgspec.to_builtins(observer.take(neutral(event)))
        del stored["outline"]
        seen = msgspec.convert(stored, StoredCall)
        assert seen.outline == Outline()
        replay.see(seen)
    assert (len(observer.cases), replay.cases) == (1, [])


def test_a_plan_in_a_file_that_is_written_again_and_again():
    def draft(number):
        return written("PLAN.md", f"Draft {number}")

    [case] = track(*each(lambda n: [draft(n), grep(NAMES[n], f"a.py:1:{NAMES[n]}"), person("go on")])).cases
    assert (case.opened_at, case.summary) == (7, "The plan was written 6 times with nothing done")
    assert track(*each(lambda n: [draft(n), edit(f"{NAMES[n]}.py")])).cases == []
    assert track(*each(lambda n: [draft(n), person(f"Put the {NAMES[n]} first.")])).cases == []
