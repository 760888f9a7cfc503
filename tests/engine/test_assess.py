import pytest
from hypothesis import given
from hypothesis import strategies as st
from scenario import DATA, rows

from loopwarden import assess

PAIRS = rows(DATA / "failure-pairs.jsonl.gz")
RESULTS = rows(DATA / "failure-results.jsonl.gz")


def assessed(row):
    return assess(row["command"], row["output"], row["exit_code"])


def test_real_failures_are_the_same_exactly_when_nothing_real_changed():
    def same(pair):
        first, second = assessed(pair["a"]), assessed(pair["b"])
        return first.outcome == second.outcome == "failed" and first.fingerprint == second.fingerprint

    assert len(PAIRS) > 300
    assert [pair["id"] for pair in PAIRS if same(pair) != pair["same"]] == []


def test_real_results_are_failures_exactly_when_they_failed():
    assert len(RESULTS) > 150
    assert [row["id"] for row in RESULTS if (assessed(row).outcome == "failed") != row["failed"]] == []


@pytest.mark.parametrize(
    ("command", "output", "exit_code", "outcome"),
    [
        ("./run", "something", None, "unknown"),
        ("./run", "", 130, "unknown"),
        ("pytest", "3 passed in 0.1s", None, "passed"),
        ("pytest", "1 failed, 2 passed in 0.1s", None, "failed"),
        ("python - <<'EOF' 2>&1 | tail\nx\nEOF", "Traceback (most recent call last):\nNameError: x", 0, "failed"),
        ("docker logs web", "Traceback (most recent call last):\nKeyError: 1", None, "unknown"),
        ("grep -q x a && make", "make: *** No targets.  Stop.", 1, "failed"),
        ("cat notes.txt | grep TODO", "", 1, "passed"),
    ],
)
def test_outcome(command, output, exit_code, outcome):
    assert assess(command, output, exit_code).outcome == outcome


def test_a_pipe_does_not_change_the_fingerprint():
    output = "a.c:3:1: error: expected ';'"
    assert assess("cc a.c", output, 1).fingerprint == assess("cc a.c 2>&1 | tail", output, 0).fingerprint


def test_an_unknown_tool_keeps_its_error_and_drops_its_noise():
    def run(second, widget):
        output = f"12:00:{second} frob starting, pid {second}41\nfrob: cannot bind {widget} (took {second}ms)"
        return assess("frob", output, 2).fingerprint

    assert run(10, "left") == run(11, "left") != run(10, "right")


def test_a_huge_output_is_assessed_by_its_ends():
    result = assess("pytest | cat", "x\n" * 5_000_000 + "2 failed in 9.0s", 0)
    assert (result.outcome, result.tally) == ("failed", 2)


@pytest.mark.parametrize("unit", ["1", " ", "/", "\x1b[", "a.", "{", "'", "_ ", "(", "$(", "error ", "\n"])
def test_long_runs_of_one_shape_are_assessed(unit):
    assert assess(unit * 9000, unit * 300_000, 2).outcome == "failed"


@given(st.text(st.characters()), st.text(st.characters()) | st.binary() | st.none(), st.integers() | st.none())
def test_it_never_raises(command, output, exit_code):
    result = assess(command, output, exit_code)
    assert (result.fingerprint is not None) == (result.outcome == "failed")
