"""Why an edit did not find its text, from what the run has read."""

import pytest
from scenario import edit, shell, track

from loopwarden import Monitor
from loopwarden.engine.events import ToolCall

FILE = """\
import re

PRICE = re.compile(r"\\d+")


def total(prices, discount):
\tsubtotal = sum(prices)
\tlabel = "it’s the total"
\treturn subtotal - discount


def shipping(weight):
\treturn 5 if weight < 10 else 12
"""
NOT_FOUND = "String to replace not found in file."
CAT = shell("cat cart.py", FILE)
LISTING = "\n".join(f"{number:6}\t{line}" for number, line in enumerate(FILE.splitlines(), 1))


def misses(old, new="pass"):
    return [edit(old=old, new=text, error=NOT_FOUND) for text in ("a", "b", new)]


def patches(*hunks):
    body = "".join(f"@@\n-{old}\n+pass\n" for old in hunks)
    command = f"apply_patch <<'EOF'\n*** Begin Patch\n*** Update File: cart.py\n{body}*** End Patch\nEOF"
    return [shell(command, "error: Failed to find expected lines in cart.py:", 1)] * 3


def diagnosis_of(*events):
    return track(*events).cases[0].diagnosis


@pytest.mark.parametrize(
    ("old", "line", "how"),
    [
        ("    subtotal = sum(prices)", 7, "the file indents the line by 1 tab, and the edit by 4 spaces"),
        ('PRICE = re.compile(r"\\\\d+")', 3, "the edit has 2 backslashes in that line, and the file has 1"),
        ("def shipping(weight):\\n\\treturn 5", 12, "a literal `\\n` or `\\t`"),
        ('\tlabel = "it\'s the total"', 8, "is a right single quotation mark in the file, and a"),
        ("\tsubtotal = sum(prices)\n\treturn subtotal - discount", 8, "a line there that the edit leaves out"),
        (
            "def total(prices, discount):\n\tcheck(prices)\n\tsubtotal = sum(prices)",
            7,
            "a line there that the file does not",
        ),
        ("def shipping(weight): \n\treturn 5", 12, "the white space at the end of the line"),
        ("\treturn 5 if weight < 20 else 12", 13, "the wording is not the same from column 23 on"),
    ],
)
def test_the_closest_passage_and_how_it_differs(old, line, how):
    diagnosis = diagnosis_of(CAT, *misses(old))
    assert diagnosis.name == "nearest-text"
    assert f'"cart.py" differs at line {line}: ' in diagnosis.fact
    assert how in diagnosis.fact


def test_a_numbered_listing_serves_too():
    listing = ToolCall("Read", "read", {}, path="cart.py", output=LISTING, is_error=False)
    assert "at line 7: the file indents" in diagnosis_of(listing, *misses("  subtotal = sum(prices)")).fact


@pytest.mark.parametrize(
    ("name", "events"),
    [
        ("pasted-line-numbers", misses("     6\tdef total(prices, discount):\n     7\t\tsubtotal = sum(prices)")),
        ("hunks-out-of-order", [CAT, *patches("def shipping(weight):", "def total(prices, discount):")]),
        ("already-applied", [CAT, *misses("return 7", new="return 5 if weight < 10 else 12")]),
        ("text-absent", [ToolCall("Write", "edit", {"content": FILE}, path="cart.py"), *misses("class Invoice:")]),
    ],
)
def test_other_reasons(name, events):
    assert diagnosis_of(*events).name == name


@pytest.mark.parametrize(
    "before",
    [
        pytest.param([], id="never read"),
        pytest.param([shell("cat other.py", FILE)], id="another file"),
        pytest.param([CAT, edit()], id="edited since"),
        pytest.param([CAT, shell("ruff format .", "1 file reformatted")], id="formatted since"),
        pytest.param([shell("cat -A cart.py", FILE.replace("\t", "^I"))], id="not shown as it is"),
        pytest.param([shell("head -3 cart.py", FILE[:38])], id="another part"),
    ],
)
def test_nothing_is_said_of_text_that_is_not_known(before):
    assert diagnosis_of(*before, *misses("    subtotal = sum(prices)")) is None


def test_the_passage_is_in_the_nudge_and_not_in_the_case():
    monitor = Monitor()
    *_, verdict = map(monitor.observe, [CAT, *misses("    subtotal = sum(prices)")])
    assert "|def total(prices, discount):\n|\tsubtotal = sum(prices)\n" in verdict.message
    assert verdict.message.endswith("in your edit:\n|    subtotal = sum(prices)")
    assert "subtotal" not in repr(monitor.cases)
