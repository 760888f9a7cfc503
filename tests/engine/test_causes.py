"""The evidence is the cause, as it was printed."""

import re

import pytest
from msgspec.structs import replace
from scenario import DATA, edit, events_in, read, red, shell, tool, track

from loopwarden.decoding.neutral import neutral
from loopwarden.engine.evidence import result_of
from loopwarden.engine.messages import headline
from loopwarden.engine.observations import Shown

LOGS = DATA.parent / "terminal/logs"
PLACEHOLDER = re.compile(r"<[a-z]+>|fail count")

MAKE = "/bin/sh: 1: cd: can't cd to build/release\nmake: *** [Makefile:12: all] Error 2"
DEBUGGED = """\
DEBUG: error_count=3, failed=True
Traceback (most recent call last):
  File "/app/check.py", line 9, in <module>
    assert total(cart) == 5
AssertionError
DEBUG: cleanup failed=False
"""
CHAINED = """\
Traceback (most recent call last):
  File "/app/shop/rates.py", line 3, in rate
    return RATES[country]
KeyError: 'DE'

During handling of the above exception, another exception occurred:

Traceback (most recent call last):
  File "/app/shop/rates.py", line 5, in rate
    return parse(country)
  File "/usr/lib/python3.11/json/decoder.py", line 355, in raw_decode
    raise JSONDecodeError("Expecting value", s, err.value) from None
ValueError: no rate for DE
"""
LABELLED = """\
[lint] shop/tax.go:27:1: Rate returns an interface (ireturn)
[lint] func Rate(name string) (Rater, error) {
[lint] ^
[lint] ERROR task failed
"""
POWERSHELL = """\
wmic : The term 'wmic' is not recognized as the name of a cmdlet.
At line:1 char:1
    + FullyQualifiedErrorId : CommandNotFoundException
"""
NODE = "AssertionError: Expected values to be strictly equal:\n+ actual - expected\n\n+ 3\n- 5\n"


def evidence_of(call):
    [case] = track(*[call] * 3).cases
    return case.evidence


@pytest.mark.parametrize(
    ("output", "excerpt", "where"),
    [
        (MAKE, "/bin/sh: 1: cd: can't cd to build/release", "Makefile:12"),
        (DEBUGGED, "assert total(cart) == 5 … AssertionError", "check.py:9"),
        (CHAINED, "ValueError: no rate for DE", "shop/rates.py:5"),
        (LABELLED, "shop/tax.go:27:1: Rate returns an interface (ireturn)", ""),
        (POWERSHELL, "wmic : The term 'wmic' is not recognized as the name of a cmdlet.", ""),
        (NODE, "AssertionError: Expected values to be strictly equal: + actual - expected + 3 - 5", ""),
        ("bug: no hooks\n\n\n\nPlease report this bug to its makers", "bug: no hooks", ""),
        ("Errors in a.md:\n  - no title\n\n\nFiles with errors: 1", "Errors in a.md: - no title", ""),
        (
            "\x1b[31mError: 0x7f3a in /tmp/tmpab12cd34 at 12:30:01\x1b[0m",
            "Error: 0x7f3a in /tmp/tmpab12cd34 at 12:30:01",
            "",
        ),
        ("", "(no output, exit status 2)", ""),
    ],
)
def test_the_cause_is_quoted(output, excerpt, where):
    evidence = evidence_of(shell("./check", output, 2))
    assert (evidence.excerpt, evidence.where) == (excerpt, where)


@pytest.mark.parametrize(
    ("log", "cause", "position"),
    [
        ("cargo-borrow", "error[E0382]: use of moved value: `s`", "src/lib.rs:2"),
        ("cargo-test", "assertion `left == right` failed left: 1 right: 2", "src/lib.rs:5"),
        ("cmake", "Cannot find source file: gone.c", "CMakeLists.txt:3"),
        ("eslint", "'missing' is not defined", "l/apple.js"),
        ("go-test", "could not reach the database", "a_test.go:3"),
        ("javac", "error: cannot find symbol", "Apple.java:2"),
        ("jest", "Expected: 2 Received: 1", "j.test.js:2"),
        ("make-k", "error: unknown type name ‘size’", "shop.h:1"),
        ("npm-workspaces", "Error: no test specified", ""),
        ("pytest", "ConnectionError: could not reach the database", "test_bad.py:4"),
        ("ruff", "`os` imported but unused", "apple.py:1"),
        ("tsc-pretty", "Type 'string' is not assignable to type 'number'", "apple.ts:1"),
        ("unittest", "ValueError: invalid literal for int()", "test_u.py:17"),
        ("vitest", "expected 1 to be 2", "j.test.js:2"),
    ],
)
def test_the_reports_of_real_tools(log, cause, position):
    evidence = evidence_of(shell("./check", (LOGS / f"{log}-fails.txt").read_text(), 1))
    assert cause in evidence.excerpt
    assert position in f"{evidence.excerpt} {evidence.where}"


def test_a_long_line_is_cut_around_its_error():
    line = f"request {' '.join(f'field{n}=value' for n in range(30))} ended: Connection refused (os error 111)"
    excerpt = evidence_of(shell("./sync", line, 1)).excerpt
    assert excerpt.startswith("request field0=value … ")
    assert excerpt.endswith("ended: Connection refused (os error 111)")


def test_a_long_command_is_cut_around_the_program_that_fails():
    command = f"echo {'word ' * 60} > notes.txt && terraform plan"
    assert "terraform plan" in evidence_of(shell(command, "terraform: no such workspace", 1)).command


def test_an_edits_own_text_is_not_taken_for_its_error():
    old = "raise ValueError('cannot parse')"
    call = edit(old=old, new="pass", error=f"String to replace not found in file.\nString: {old}")
    assert evidence_of(call).excerpt == "String to replace not found in file."


@pytest.mark.parametrize(
    ("call", "result"),
    [
        (shell("git remote -v"), "(no output)"),
        (shell("./dispatch", "queue: main\n0 jobs"), "0 jobs"),
        (tool("Status", "idle"), "idle"),
        (read("cart.py"), "(30 lines of text, not kept)"),
    ],
)
def test_a_repeat_shows_its_result_but_no_files_text(call, result):
    [case] = track(*[call] * 5).cases
    assert case.evidence.excerpt == result


def test_the_headline_has_the_error_before_the_command():
    [case] = track(*[red()] * 3).cases
    assert headline(case).endswith("3 times: FAILED test_cart.py::test_0 - assert 3 == 5 ← pytest -q")


def test_a_title_counts_the_calls_that_are_listed():
    [case] = track(red(), edit(), red(), red(), edit(), red()).cases
    assert (case.summary, case.calls) == ("The same error 4 times, despite 2 fixes", (1, 3, 4, 6))


def test_a_pattern_that_is_folded_in_keeps_its_own_calls():
    there, back = edit(old="dict", new="Dict"), edit(old="Dict", new="dict")
    [case] = track(red(), there, red(), back, red(), there, red(), back, red()).cases
    assert case.calls == (1, 3, 5, 7, 9)
    assert [(folded.pattern, folded.calls) for folded in case.folded] == [("oscillation", (2, 4, 6, 8))]


def test_a_call_that_the_first_release_stored_shows_no_placeholder():
    stored = replace(track().observe(neutral(red())), excerpt="cart.py:<line>: no total", shown=Shown())
    assert result_of(stored) == "cart.py:…: no total"


def test_every_case_of_the_scenarios_shows_a_result_and_no_placeholder():
    paths = [path for path in DATA.glob("scenarios/*.jsonl") if path.name != "index.jsonl"]
    excerpts = [case.evidence.excerpt for path in paths for case in track(*events_in(path)).cases]
    assert len(excerpts) > 20
    assert [text for text in excerpts if not text or PLACEHOLDER.search(text)] == []
