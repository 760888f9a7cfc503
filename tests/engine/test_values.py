"""One test that stays red with other values is a loop, unless the values approach what it wants."""

import pytest
from scenario import cases, edit, shell

REPORTS = {
    "pytest": "FAILED test_cart.py::test_total - assert {found} == {wanted}\n1 failed in 0.2s",
    "unittest": "FAIL: test_total (test_cart.Cart)\nAssertionError: {found} != {wanted}\n\nFAILED (failures=1)",
    "jest": (
        "  ● cart › total\n\n    expect(received).toBe(expected)\n\n    Expected: {wanted}\n    Received: {found}\n\n"
        "Tests: 1 failed, 3 passed, 4 total"
    ),
    "vitest": " FAIL  cart.test.ts > total\nAssertionError: expected {found} to be {wanted} // Object.is equality",
    "go": "--- FAIL: TestTotal (0.00s)\n    cart_test.go:12: Total() = {found}, want {wanted}\nFAIL",
    "rust": (
        "---- total stdout ----\nthread 'total' panicked at src/lib.rs:9:5:\nassertion `left == right` failed\n"
        "  left: {found}\n right: {wanted}\n\ntest result: FAILED. 0 passed; 1 failed"
    ),
    "junit": "[ERROR] CartTest.total:14 expected: <{wanted}> but was: <{found}>\n[ERROR] Tests run: 4, Failures: 1",
    "rspec": (
        "  1) Cart total\n     Failure/Error: expect(total).to eq(sum)\n\n       expected: {wanted}\n"
        "            got: {found}\n\n4 examples, 1 failure"
    ),
}
each_runner = pytest.mark.parametrize("report", REPORTS.values(), ids=REPORTS)


def rounds(report, found, wanted=None):
    outputs = (
        report.format(found=one, wanted=other) for one, other in zip(found, wanted or [100] * len(found), strict=True)
    )
    return [step for output in outputs for step in (edit(), shell("make test", output, 1))]


@each_runner
def test_values_that_wander_open_a_case(report):
    assert cases(*rounds(report, [97, 120, 54, 131, 88, 112])) == [("edit-retry", 10, "open")]


@each_runner
def test_values_that_approach_are_progress(report):
    assert cases(*rounds(report, [10, 35, 160, 70, 81, 90, 104, 97, 99])) == []


@each_runner
def test_one_assertion_after_another_is_progress(report):
    assert cases(*rounds(report, [3, 17, 40, 2, 65, 8, 91], [5, 11, 49, 30, 20, 80, 1])) == []


def test_text_that_approaches_is_progress():
    found = ["''", "'D'", "'Dear'", "'Dear Ana'", "'Dear Ana,'", "'Dear Ana, wel'", "'Dear Ana, welcome'"]
    assert cases(*rounds(REPORTS["pytest"], found, ["'Dear Ana, welcome!'"] * 7)) == []


@pytest.mark.parametrize(
    ("relation", "found", "wanted"),
    [
        (
            "==",
            [0.71, 0.72, 0.7, 0.69, 0.71, 0.7],
            [f"0.9 ± {tolerance}" for tolerance in (1e-6, 1e-5, 1e-4, 1e-3, 0.01, 0.1)],
        ),
        ("<", [812, 790, 845, 803, 821, 799], [100, 200, 300, 400, 500, 600]),
    ],
)
def test_a_tolerance_that_is_widened_is_no_progress(relation, found, wanted):
    [(pattern, _, status)] = cases(*rounds(REPORTS["pytest"].replace("==", relation), found, wanted))
    assert (pattern, status) == ("edit-retry", "open")


def test_an_open_case_has_changed_once_the_value_comes_nearer():
    assert cases(*rounds(REPORTS["pytest"], [90, 120, 54, 131, 88, 99])) == [("edit-retry", 10, "changed")]
