"""Real tools on one small fault: moved down the file, with another detail, in another file, and twice."""

import pytest
from scenario import DATA, rows

from loopwarden import assess

RESULTS = {row["id"]: row for row in rows(DATA / "diagnostics.jsonl.gz")}
TOOLS = ["rustc", "ruff", "ruff-concise", "biome", "tsc", "tsc-pretty", "gleam", "terraform", "gcc"]

# Written after the tools' forms, and not recorded.
MIETTE = """\
  × unknown setting
   ╭─[{file}:{line}:1]
 {line} │ colour = 1
   · ───┬──
   ·    ╰── {detail}
   ╰────
"""
ELM = """\
-- TYPE MISMATCH ------------------------------------------------ {file}

Something is off with the body of the `total` definition:

{line}|     "five"
       ^^^^^^
The body is a value of type:

    {detail}
"""
WARNING = "warning: unused variable: `n`\n --> tax.rs:1:5\n  |\n1 | let n = 1;\n  |     ^ never read\n\n"


def assessed(name):
    row = RESULTS[name]
    return assess(row["command"], row["output"], row["exit_code"])


@pytest.mark.parametrize("tool", TOOLS)
def test_only_its_line_is_no_part_of_a_finding(tool):
    first, moved, *others = (assessed(f"{tool}/{name}").fingerprint for name in ("a", "shift", "detail", "file", "two"))
    assert first == moved
    assert first not in others


@pytest.mark.parametrize("tool", TOOLS)
def test_findings_are_counted(tool):
    assert [assessed(f"{tool}/{name}").tally for name in ("a", "two")] == [1, 2]
    assert "count" not in assessed(f"{tool}/a").headline


@pytest.mark.parametrize("tool", [*TOOLS, "asan"])
def test_a_pipe_hides_no_finding(tool):
    row = RESULTS[f"{tool}/a"]
    assert assess(f"{row['command']} | cat", row["output"], 0).fingerprint == assessed(f"{tool}/a").fingerprint


@pytest.mark.parametrize("form", [MIETTE, ELM], ids=["miette", "elm"])
def test_other_frames(form):
    def fingerprint(file="cart.x", line=3, detail="String"):
        return assess("check", form.format(file=file, line=line, detail=detail), 1).fingerprint

    assert fingerprint() == fingerprint(line=9)
    assert fingerprint() not in (fingerprint(file="tax.x"), fingerprint(detail="Float"))


def test_a_warning_is_no_finding():
    row = RESULTS["rustc/a"]
    assert assess(row["command"], WARNING + row["output"], 1) == assessed("rustc/a")


@pytest.mark.parametrize("other", ["panic/short", "panic/full", "asan/again", "node/short", "mock/again"])
def test_backtraces_and_ids_split_no_failure(other):
    assert assessed(other).fingerprint == assessed(f"{other.partition('/')[0]}/a").fingerprint


@pytest.mark.parametrize("shown", ["<MagicMock na...='{}'>", "<Mock name='a' id='{:.5}..."])
def test_a_mock_that_is_cut_short(shown):
    def fingerprint(id):
        return assess("pytest", f"FAILED test_a.py::test_a - assert {shown.format(id)}", 1).fingerprint

    assert fingerprint("140311111111") == fingerprint("139922222222")


@pytest.mark.parametrize(
    ("summary", "tally"),
    [
        ("Found 5 errors (3 fixed, 2 remaining).", 2),
        ("✖ 4 problems (3 errors, 1 warning)\n  2 errors and 0 warnings potentially fixable with `--fix`.", 3),
    ],
)
def test_what_is_fixed_or_fixable_is_not_counted_again(summary, tally):
    assert assess("lint", summary, 1).tally == tally
