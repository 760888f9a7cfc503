"""Each diagnosis with the evidence that proves it, and beside it a run that only looks so."""

import pytest
from scenario import DATA, edit, person, red, shell, tool, track

from loopwarden.engine.diagnoses.catalogue import FINDINGS

SSH = "ssh: connect to host git.example port 22: Operation timed out\nfatal: Could not read from remote repository."
MISSING = """\
Traceback (most recent call last):
  File "run.py", line 1, in <module>
ModuleNotFoundError: No module named 'yaml'
"""
SATISFIED = "Requirement already satisfied: PyYAML in /opt/conda/lib/python3.9/site-packages (6.0)"


def thrice(call):
    return [call] * 3


def fails(command, output, exit_code=1, **more):
    return thrice(shell(command, output, exit_code, **more))


def traceback(*frames, error="TypeError: unsupported operand"):
    lines = [f'  File "{file}", line 7, in {function}\n    {source}' for file, function, source in frames]
    return shell("python run.py", "\n".join(["Traceback (most recent call last):", *lines, error]), 1)


def unfinished(command, output, ending="running"):
    return shell(command, output, None, ending=ending)


def prints():
    return edit(old="total = 0", new="total = 0\nprint(total)")


def fixes(failure, fix):
    return [failure, fix(), failure, fix(), failure]


def fixing_in_vain(*checks):
    reports = ("The menu does not open.", "Still broken.", "It is still not working.", "Still broken!")
    return [step for text in reports for step in (person(text), edit(), edit(), *checks)]


MAIN = ("/app/run.py", "<module>", "main()")
IN_TAX = traceback(MAIN, ("/app/shop/tax.py", "vat", "return net * RATES[country]"))
INSTALLED = traceback(MAIN, ("/venv/lib/python3.11/site-packages/shop/tax.py", "vat", "return net * rate"))
BUSY = unfinished("", 'Your command "ls" is NOT executed. The previous command is still running.')
PATCH = "*** Begin Patch\n*** Add File: notes.md\n+# Notes\nSome text\n*** End Patch"
TYPED = edit(old="x = dict()", new="x: Dict = dict()")
SEDS = [shell(f"sed -i 's/debug{' ' * n}= no/debug = yes/' app.ini") for n in range(6)]

PROVEN = [
    ("network", fails("git push", SSH, 128)),
    ("network", fails("npm ci", "npm error getaddrinfo ENOTFOUND packages.example")),
    ("certificate", fails("curl https://a.example", "curl: (60) SSL certificate problem: self-signed certificate", 60)),
    ("login", fails("git push", "git@git.example: Permission denied (publickey).", 128)),
    (
        "signing",
        fails("git commit -m x", "error: gpg failed to sign the data\nfatal: failed to write commit object", 128),
    ),
    ("permission", fails("mkdir /opt/x", "mkdir: cannot create directory '/opt/x': Read-only file system")),
    ("refused", thrice(shell("git push", "Command blocked by policy", None, is_error=True))),
    ("quota", fails("gh api user", "gh: API rate limit exceeded for user")),
    ("disk-full", fails("cp a b", "cp: error writing 'b': No space left on device")),
    ("waiting-at-prompt", thrice(unfinished("./setup", "Overwrite config.ini? [y/N]", "timeout"))),
    ("waiting-at-prompt", [unfinished("apt install tzdata", "Geographic area:"), *[BUSY] * 6]),
    ("never-exits", thrice(unfinished("npm run dev", "Listening on http://localhost:3000", "timeout"))),
    ("two-installations", fixes(shell("python run.py", MISSING, 1), lambda: shell("pip install pyyaml", SATISFIED))),
    ("missing-module", fails("python run.py", MISSING)),
    ("installed-copy", fixes(INSTALLED, lambda: edit("/app/shop/tax.py"))),
    ("ambiguous-text", thrice(edit(old="a", new="b", error="Found 3 matches of the string to replace."))),
    ("stale-read", thrice(edit(old="a", new="b", error="File has been modified since read."))),
    ("edit-breaks-syntax", thrice(edit(old="a", new="(", error="Your edit has introduced new syntax error(s)."))),
    ("missing-parameter", thrice(tool("Deploy", "The required parameter `target` is missing", True))),
    ("unknown-tool", thrice(tool("Browse", "Error: No such tool available: Browse", True))),
    ("reply-format", thrice(tool("reply", "Give exactly one action, found 2 actions.", True))),
    ("patch-syntax", fails(f"apply_patch <<'EOF'\n{PATCH}\nEOF", "Invalid patch hunk on line 4: 'Some text'")),
    (
        "unclosed-heredoc",
        fails(
            "python <<END\nx\n END",
            "bash: warning: here-document at line 1 delimited by end-of-file (wanted `END')\nNameError: x",
        ),
    ),
    ("unquoted-heredoc", fails("python <<EOF\nprint('`total`')\nEOF", "bash: line 1: total: command not found")),
    ("shell-quoting", fails("echo 'it's", "bash: -c: line 1: unexpected EOF while looking for matching `''", 2)),
    ("lost-redirect", fails("make 2>&1 | tail -5", "tail: 2: No such file or directory")),
    ("unknown-option", fails("biome check --apply", "error: unknown option '--apply'")),
    ("missing-file", fails("make", "/bin/sh: 1: cd: can't cd to build\nmake: *** [all] Error 2", 2)),
    ("missing-program", fails("psql -l", "bash: psql: command not found", 127)),
    ("missing-target", fails("npm run lint", 'npm error Missing script: "lint"')),
    ("not-executable", fails("./build.sh", "bash: ./build.sh: Permission denied", 126)),
    ("nothing-listens", fails("./seed", "Error: connect ECONNREFUSED 127.0.0.1:5432")),
    ("port-in-use", fails("node app.js", "Error: listen EADDRINUSE: address already in use :::3000")),
    ("lock-held", fails("git add .", "fatal: Unable to create '/app/.git/index.lock': File exists.", 128)),
    ("behind-remote", fails("git push", " ! [rejected] main -> main (fetch first)\nerror: failed to push some refs")),
    ("no-tests-ran", fails("pytest -k totl", "5 deselected in 0.1s", 5)),
    (
        "guessed-address",
        [
            shell(f"curl -f https://a.example/{name}", "curl: (22) The requested URL returned error: 404", 22)
            for name in "abcd"
        ],
    ),
    ("edit-undone", [step for _ in range(4) for step in (TYPED, shell("ruff check --fix ."))]),
    ("edit-changed-nothing", [step for sed in SEDS for step in (sed, shell("cat app.ini", "debug=no"))]),
    ("edits-not-applied", fixes(red(), lambda: edit(error="String to replace not found in file."))),
    ("broken-syntax", fixes(traceback(MAIN, error="IndentationError: unexpected indent"), lambda: edit("/app/run.py"))),
    ("wrote-failing-line", [edit("/app/shop/tax.py", new="return net * RATES[country]"), *fixes(IN_TAX, edit)]),
    ("prints-never-show", fixes(IN_TAX, prints)),
    ("only-prints-added", fixes(red(command="pytest | tail"), prints)),
    ("edits-outside-traceback", fixes(IN_TAX, lambda: edit("/app/shop/cart.py"))),
    ("same-edit-again", thrice(edit(old="a", new="b", error="Error: the fix was rejected"))),
    ("nothing-changed", thrice(red())),
    ("never-reproduced", fixing_in_vain()),
]
# These need a file's text, and have tests of their own.
OF_MISSED_EDITS = {"nearest-text", "pasted-line-numbers", "hunks-out-of-order", "text-absent", "already-applied"}

UNPROVEN = {
    "a test provokes the error": fixes(
        shell("pytest", "FAILED t.py::test_a - OSError: Network is unreachable\n1 failed", 1), edit
    ),
    "the error is the subject of the work": fixes(shell("./save", "save: /out: Permission denied", 1), edit),
    "a missing file is no missing host": fails("./load", "FileNotFoundError: rates"),
    "a parser's token is no login": fails("./load", "ParseError: not well-formed (invalid token): line 1, column 0"),
    "a report only speaks of it": thrice(tool("Review", "More. " * 99 + "\nA write failed: permission denied.")),
    "the host is not named": fails("./sync", "Error: connection refused"),
    "the question was answered": fails("./setup", "Overwrite? [y/N]\nAborted."),
    "a slow job is no server": thrice(unfinished("./train", "epoch 1", "timeout")),
    "both use one folder": fixes(
        shell("python run.py", MISSING.replace("run.py", "/opt/conda/lib/python3.9/site-packages/a.py"), 1),
        lambda: shell("pip install pyyaml", SATISFIED),
    ),
    "the edits are in the traceback": fixes(IN_TAX, lambda: edit("/app/shop/tax.py")),
    "an assertion shows only the test": fixes(
        traceback(MAIN, ("/app/t.py", "t", "assert x"), error="AssertionError"), edit
    ),
    "the line failed before it was rewritten": fixes(
        IN_TAX, lambda: edit("/app/shop/tax.py", new="return net * RATES[country]")
    ),
    "the agent did not break the syntax": fixes(traceback(MAIN, error="SyntaxError: invalid syntax"), edit),
    "the agent has tried it out": fixing_in_vain(shell("curl localhost:3000/menu", "<nav>")),
    "an ordinary red test": fixes(red(), edit),
}


def case_of(events):
    return track(*events).cases[0]


@pytest.mark.parametrize(("name", "events"), PROVEN, ids=[name for name, _ in PROVEN])
def test_the_evidence_proves_it(name, events):
    diagnosis = case_of(events).diagnosis
    assert diagnosis is not None
    assert diagnosis.name == name


def test_every_diagnosis_has_an_example():
    assert {name for name, _ in PROVEN} | OF_MISSED_EDITS == set(FINDINGS)


def test_the_manual_names_every_diagnosis():
    manual = (DATA.parents[1] / "docs/way-out.md").read_text()
    assert [name for name in FINDINGS if f"`{name}`" not in manual] == []


@pytest.mark.parametrize("why", UNPROVEN)
def test_without_proof_there_is_none(why):
    assert case_of(UNPROVEN[why]).diagnosis is None


@pytest.mark.parametrize(
    ("name", "fact"),
    [
        ("waiting-at-prompt", 'The program asked "Overwrite config.ini? [y/N]"'),
        ("two-installations", 'reports "yaml" in "/opt/conda/lib/python3.9/site-packages", and the interpreter'),
        ("edit-undone", 'again after "ruff check --fix ."'),
        ("edits-outside-traceback", 'raised in "vat" of "tax.py". The edits are in "cart.py"'),
        ("nothing-listens", "at port 5432"),
    ],
)
def test_a_fact_names_its_subject(name, fact):
    assert fact in case_of(next(events for each, events in PROVEN if each == name)).diagnosis.fact


def test_a_diagnosis_goes_when_its_evidence_does():
    session = track(*thrice(red()), edit(), red())
    assert session.cases[0].diagnosis is None


@pytest.mark.parametrize(("output", "doubts_that_edits_run"), [("", True), ("DEBUG: total=3\n", False)])
def test_the_agents_own_prints_show_that_its_edits_run(output, doubts_that_edits_run):
    case = case_of([step for _ in range(6) for step in (edit(), shell("./repro", f"{output}BUG: wrong total: 3"))])
    assert ("the code that runs" in case.next_check) is doubts_that_edits_run
