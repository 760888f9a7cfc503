"""The person is the failing test: which prompts are rounds of one fault, and what the rounds earn."""

import gzip
import json
import subprocess
import sys

import pytest
from scenario import DATA, cases, edit, person, read, red, says, shell, track

from loopwarden.engine.observations import SeenPrompt

REPORT = "The invoice table overflows on my phone."
TRACEBACK = 'Traceback (most recent call last):\n  File "app.py", line 3, in <module>\n{}'


def fixing(*prompts, path="table.css"):
    """Each prompt, and after it an edit and the claim of a fix."""
    return [event for text in prompts for event in (person(text), edit(path), says("Fixed."))]


def openings(*events, **rules):
    return [case.opened_at for case in track(*events, **rules).cases]


def hints(*events, **rules):
    return [hint.at for hint in track(*events, **rules).hints]


@pytest.mark.parametrize(
    "complaints",
    [
        ("nope", "no change", "I can't see it"),
        ("还是不行", "沒有變化", "問題依然存在"),
        ("まだ直っていません", "変わらないです", "ダメでした"),
        ("아직도 안 돼요", "똑같아요", "그대로야"),
        ("ca marche toujours pas", "pareil", "rien n'a changé"),
        ("ainda nao funciona", "continua igual", "mesmo erro"),
        ("sigue sin funcionar", "lo mismo", "no cambió nada"),
        ("geht immer noch nicht", "keine Änderung", "gleicher Fehler"),
        ("всё ещё не работает", "не помогло", "опять то же самое"),
    ],
)
def test_the_first_complaint_earns_a_hint_and_the_third_a_case(complaints):
    events = fixing(REPORT, *complaints)
    assert (hints(*events), cases(*events)) == ([1], [("complaint", 3, "open")])
    assert cases(*fixing(REPORT, *complaints[:2])) == []


def test_three_plain_complaints_in_a_row_need_nothing_else():
    events = map(person, (REPORT, "What now?", "doesn't work", "the header is still broken", "no change"))
    assert len(cases(*events)) == 1


def test_a_name_in_code_is_what_a_prompt_is_about():
    names = ("test_total", "`cart.add()`", "src/tax.py", "test_refund")
    assert cases(*(event for name in names for event in fixing(f"{name} fails", path=f"{len(name)}.py"))) == []
    assert len(cases(*fixing(*["test_total fails"] * 5))) == 1


def test_praise_ends_a_fault_although_the_prompt_complains_of_another():
    assert cases(*fixing(REPORT, "still broken", "no change", "That works now. The logo is still missing.")) == []


def test_a_fault_in_other_words_does_not_start_the_count_afresh():
    events = [
        *fixing(REPORT, "still broken"),
        *fixing("Use the grid."),
        *fixing("The last column doesn't show.", "still broken", "no change"),
    ]
    assert openings(*events) == [5]


def test_settings():
    events = fixing(REPORT, *["still broken"] * 5)
    assert openings(*events, threshold=5) == openings(*events, detectors={"complaint": 5}) == [5]
    assert cases(*events, detectors={"complaint": False}) == hints(*events, detectors={"complaint": False}) == []


def test_questions_and_other_requests_may_come_between():
    events = [
        *fixing(REPORT, "still broken"),
        *(person("Which browsers do we support?"), says("The latest two.")),
        *fixing("no change"),
        *fixing("Bump the version.", path="package.json"),
        *fixing("Perfect. It still overflows, though."),
    ]
    [case] = track(*events).cases
    assert (case.opened_at, case.summary) == (4, "The person said 3 times that it is still broken")


def test_one_loop_is_one_case_across_new_tasks():
    events = [*fixing(*["still broken"] * 3), *fixing("Bump the version.", path="package.json")]
    assert cases(*events) == [("complaint", 2, "unknown")]
    [case] = track(*events, *fixing(*["still broken"] * 3)).cases
    assert (case.status, case.evidence.rounds) == ("open", 6)


def test_complaints_far_apart_are_not_one_loop():
    tasks = [f"Write the {page} page." for page in ("about", "pricing", "legal", "contact", "jobs")]
    assert cases(*fixing("still broken", "still broken", *tasks, "still broken")) == []


def test_a_symptom_described_again_is_a_round():
    assert openings(*fixing(REPORT, "nope", "the invoice table is cut off at the right", "no change")) == [3]


def test_so_is_one_in_other_words_while_the_same_files_are_edited():
    start, end = (REPORT, "still broken"), ("the last column is cut off", "no change")
    assert openings(*fixing(*start, *end)) == [3]
    assert openings(*fixing(start[0]), *fixing(start[1], path="grid.css"), *fixing(*end)) == []


def test_but_no_case_opens_on_such_a_guess():
    assert openings(*fixing(REPORT, "still broken", "no change", "the avatar is misaligned")) == []


def test_rounds_that_are_only_implied_need_one_more():
    [case] = track(*fixing(*[REPORT] * 5)).cases
    assert (case.opened_at, case.reasons, case.confidence) == (4, ("still-broken", "only-implied"), "low")


def test_an_error_pasted_again():
    [case] = track(*fixing(*[TRACEBACK.format("KeyError: 'total'")] * 4)).cases
    assert (case.opened_at, case.evidence.excerpt) == (3, "(the same error, pasted again)")


def test_a_restart_is_an_attempt_and_a_look_is_none():
    def conversation(step):
        return [event for number in range(5) for event in (person(REPORT), step(number))]

    assert openings(*conversation(lambda number: shell(f"docker restart web-{number}"))) == [4]
    assert openings(*conversation(lambda number: read())) == []


@pytest.mark.parametrize("text", ["It works now, thanks", "可以了", "works, but now the footer is missing"])
def test_it_works_ends_it(text):
    assert cases(*fixing(*["still broken"] * 3, text)) == [("complaint", 2, "recovered")]
    assert cases(*fixing("still broken", "still broken", text, "still broken")) == []


def test_features_that_each_fail_once_are_no_loop():
    names = ("login", "search", "export", "billing")
    assert cases(*(e for name in names for e in fixing(f"Add {name}.", "doesn't work", path=f"{name}.py"))) == []


def test_taste_is_no_fault():
    events = fixing("Restyle the logo.", "still too big", "I still don't like it", "still ugly", "a bit darker")
    assert cases(*events) == hints(*events) == []


def test_no_as_the_answer_to_a_question():
    events = [*fixing(REPORT), *(e for _ in range(4) for e in (edit(), says("Fixed. Shall I commit?"), person("no")))]
    assert cases(*events) == hints(*events) == []


def test_only_the_message_that_ends_a_turn_counts_since_hooks_bring_no_other():
    assert hints(says("Fixed."), person("still broken")) == [0]
    assert hints(says("Fixed."), read(), person("still broken")) == []


def test_no_hint_before_anything_was_tried():
    assert hints(person("The build is still broken")) == []


def test_a_dismissed_loop_may_go_on_in_other_words():
    session = track(*fixing(*["still broken"] * 3))
    session.dismiss(1)
    for text in ("no change", "same error", "still fails"):
        session.take(person(text))
    assert [case.status for case in session.cases] == ["dismissed"]


@pytest.mark.parametrize("text", ["nope", "ça plante encore", "続けて", "다시 해봐", "mach weiter", "не помогло"])
def test_another_detectors_stretch_goes_on(text):
    assert len(cases(*[red()] * 3, person(text), *[red()] * 3)) == 1


def test_the_first_releases_prompts_still_open_a_case():
    session = track()
    for number in range(3):
        session.see(SeenPrompt("main", str(number), complaint="still broken"))
    assert [case.pattern for case in session.cases] == ["complaint"]


@pytest.mark.parametrize(("requirement", "status"), [("caught>=1", 0), ("caught>=2", 1), ("unknown>=0", 1)])
def test_the_script_holds_figures(tmp_path, requirement, status):
    labels = {REPORT: "broken", "no change": "still", "still broken": "still", "same error": "still"}
    prompts = [{"text": text, "label": label, "edits": 1, "agent": "Done."} for text, label in labels.items()]
    path = tmp_path / "prompts.jsonl.gz"
    path.write_bytes(gzip.compress(json.dumps({"repo": "shop", "loop": True, "prompts": prompts}).encode()))
    command = [sys.executable, DATA.parents[1] / "scripts/complaints", path, "--require", requirement]
    done = subprocess.run(command, capture_output=True, text=True)
    assert "prompt_f1=1 conversations=1 loops=1 caught=1" in done.stdout
    assert done.returncode == status


def test_a_card_quotes_no_scrap_of_a_description():
    [case] = track(*fixing(REPORT, "no change", "still broken", "The invoice table is not aligned on my phone")).cases
    assert case.evidence.excerpt == "still broken"
