"""What a command reads, which program it runs, and whether it is an attempt at a fix."""

import subprocess
import sys

import pytest
from scenario import cases, green, red, shell, track

from loopwarden import Monitor
from loopwarden.decoding.neutral import neutral
from loopwarden.engine.observing.parsed import ParsedCall
from loopwarden.engine.shell import parse
from loopwarden.engine.shell.command import command_of
from loopwarden.gates.own_commands import own_commands

FEEDS = [
    "psql shop < {}.sql",
    "psql < {}.sql shop",
    "< {}.sql psql shop",
    "psql shop 2>&1 -f {}.sql",
    "cd db && psql shop < {}.sql 2>&1 | tail -3",
    "psql shop <<< 'select {}'",
    "cat {}.sql | psql shop",
    "cat {}.sql | sed s/a/b/ | docker exec -i db psql 2>&1 | tail -1",
    "cat {}.sql | (cd db && psql shop)",
    "echo 'select {}' | psql shop",
    "git show HEAD:{}.sql | psql shop",
    "for f in {}.sql; do psql shop -f $f; done",
    "for f in $(ls {}/*.sql); do cat $f | psql shop; done",
    "for ((i = {}; i < 9; i++)); do migrate $i; done",
    'while read -r f; do psql -f "$f"; done < {}.txt',
    'while read -r f; do psql -f "$f"; done <<< {}.sql',
    "{{ echo start; psql shop; }} < {}.sql",
    "psql shop < <(cat {}.sql)",
    "psql shop -f <(cat {}.sql)",
    "ls {}/*.sql | xargs -n 1 psql -f",
    "xargs -n 1 psql -f < {}.txt",
    'sql=$(cat {}.sql); psql -c "$sql"',
    "mkdir -p logs && psql shop <<EOF\nselect {}\nEOF",
    "touch lock; cat <<EOF | psql shop\nselect {}\nEOF",
    "wc -l < {}.sql",
    "for f in {}.sql; do wc -l $f; done",
]


def verdicts(commands):
    monitor = Monitor("stop")
    actions = set()
    for command in commands:
        call = shell(command, "ALTER TABLE")
        actions |= {monitor.before(call).action, monitor.observe(call).action}
    return actions


@pytest.mark.parametrize("template", FEEDS)
def test_each_input_is_new_work_and_the_same_one_is_a_loop(template):
    assert verdicts(template.format(number) for number in range(7)) == {"allow"}
    assert {"nudge", "stop"} <= verdicts([template.format(1)] * 9)


@pytest.mark.parametrize("template", ["cat {}.log | grep ERROR", "grep ERROR < {}.log"])
def test_searches_of_different_inputs_that_find_nothing_are_no_repeats(template):
    assert cases(*(shell(template.format(name), "", 1) for name in "abcdefg")) == []
    assert len(cases(*[shell(template.format("a"), "", 1)] * 7)) == 1


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("psql < 1.sql", "psql <'1.sql' 2>&1 | grep -v NOTICE | tail -5"),
        ("cat 1.sql | psql", "sleep 2; cat 1.sql | psql | head"),
        ("make", "make < /dev/null > log"),
        ("make", "began=$(date +%s); make"),
        ("make", "for i in 1 2; do sleep 1; done; make"),
        ("make | xcpretty", "echo again && rm -rf build && make 2>&1 | xcpretty"),
        ("python a.py", "cat <<EOF | tee a.py\nprint(1)\nEOF\npython a.py"),
        ("python a.py", "cat > a.py <<EOF\nprint(1)\nEOF\npython a.py"),
    ],
)
def test_what_a_program_does_not_read_is_no_part_of_its_identity(one, other):
    assert ParsedCall(neutral(shell(one))).key == ParsedCall(neutral(shell(other))).key


HOUSEKEEPING = [
    "rm -rf build",
    "rm -f out.log app.db",
    "rm -rf node_modules package-lock.json",
    "rm -rf src/__pycache__ src/*.o ~/.cache/pip dist/main.js",
    "find . -name '*.pyc' | xargs rm -f",
    "mkdir -p out",
    "touch src/main.c",
    "git clean -fdx",
    "git reset -q",
    "git stash drop",
    ": > app.log",
    "> app.log",
    "truncate -s 0 app.log",
    "sudo rm -rf /tmp/work",
    "ls 2> errors.txt",
    "date >> build.log",
    "cp main.c main.c.bak",
    "cp -r assets build/",
]


@pytest.mark.parametrize("chore", HOUSEKEEPING)
def test_housekeeping_is_no_attempt_at_a_fix(chore):
    together = [red(command=f"{chore} && make") for _ in range(3)]
    apart = [red(), shell(chore), red(), shell(chore), red()]
    for events in (together, apart):
        [case] = track(*events).cases
        assert (case.kind, case.evidence.edited) == ("retry", ())
    assert command_of(chore).written


def test_housekeeping_lifts_no_refusal():
    monitor = Monitor("block")
    for call in [*(red() for _ in range(5)), shell("rm -rf .pytest_cache")]:
        monitor.observe(call)
    assert monitor.before(red()).action == "block"


@pytest.mark.parametrize(
    ("command", "edited"),
    [
        ("rm conftest.py old.py; rm -rf build; pytest", ("conftest.py", "old.py")),
        ("rm -r src/legacy", ("src/legacy",)),
        ("mkdir -p app && cat > app/a.py <<EOF\nx\nEOF", ("app/a.py",)),
        ("mv a.py b.py", ("b.py",)),
        ("chmod +x run.sh", ("run.sh",)),
        ("echo x &>> a.py", ("a.py",)),
        ("echo x >& a.py", ("a.py",)),
        ("git show HEAD:a.py > a.py", ("a.py",)),
        ("grep -v x old.py > a.py", ("a.py",)),
        ("ls | sort >| a.txt", ("a.txt",)),
        ("grep -v x old.py | tee a.py b.py > /dev/null", ("a.py", "b.py")),
        ("echo x >&2", ()),
        ("echo start; pytest | tee log", ()),
        ("pytest | grep FAILED > failed.txt", ()),
    ],
)
def test_real_changes_are_edits(command, edited):
    assert command_of(command).edited == edited


@pytest.mark.parametrize(
    "words",
    [
        "stash list",
        "stash show -p stash@{0}",
        "--git-dir .git stash list",
        "bisect log",
        "clean -nd",
        "apply --check a.patch",
        "rm --dry-run a.py",
        "worktree list",
        "tag -l v1",
        "config --get user.name",
        "checkout --help",
    ],
)
def test_git_commands_that_only_look(words):
    found = command_of(f"git {words}")
    assert (found.role, found.written, found.moves_revision) == ("read", (), False)


@pytest.mark.parametrize("words", ["stash", "stash pop", "stash -m list", "bisect good", "checkout -b fix main"])
def test_other_code_excuses_a_repeat_and_a_look_at_the_stashes_does_not(words):
    assert cases(*[red(), shell(f"git {words}")] * 2, red()) == []
    assert cases(*[red(), shell("git stash list")] * 2, red(), green()) == [("retry", 5, "recovered")]


@pytest.mark.parametrize(
    "wrapper",
    [
        "command",
        "command -p",
        "sudo -u deploy",
        "sudo -Eu deploy -- A=1",
        "sudo -udeploy",
        "sudo --user deploy --preserve-env",
        "timeout -s KILL 10",
        "timeout -k 5 --signal=INT 1m",
        "nice -n 5",
        "nice -5",
        "/usr/bin/env -u X -C /app A=1",
        "env -i -",
        "xargs -n 1 -P4",
        "xargs -I {}",
        "xargs -I{} -0",
        "stdbuf -o L -eL",
        "time -p",
        "\\time -f %e",
        "exec -a name",
        "flock -w 5 /tmp/lock",
        "nohup setsid -f ionice -c 3 taskset -c 0 sudo -u me timeout 5",
    ],
)
def test_wrappers_are_seen_through(wrapper):
    [step] = parse(f"{wrapper} pytest -v tests").steps
    assert (step.program, step.words) == ("pytest", ("-v", "tests"))
    assert list(own_commands(f"{wrapper} loopwarden trust --yes")) == [("trust", "--yes")]


def test_a_wrapper_that_runs_nothing_is_the_program():
    assert command_of("command -v pytest").role == "search"
    assert [command_of(line).programs for line in ("env -i", "sudo -l rm", "timeout")] == [
        ("env",),
        ("sudo",),
        ("timeout",),
    ]


def test_env_splits_a_string():
    assert command_of("env -S 'A=1 pytest -q'").programs == ("pytest",)


COSTLY = ["a|", "a|&", "2>&1 `", ")", "a=(", "<<", "${", "a&&", "a;", "$(", "(", "{ ", "if a; then ", "sudo "]


@pytest.mark.parametrize("unit", COSTLY)
def test_a_costly_command_is_not_understood(unit):
    command = unit * (19_000 // len(unit))
    assert not parse(command).understood
    assert command_of(command).core == " ".join(command.split())


def test_costly_commands_need_little_memory():
    program = f"""
import resource
from loopwarden.engine.shell import parse
parse("a")
before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
for unit in {COSTLY!r}:
    for length in (1000, 2000, 4000, 19_000):
        parse(unit * (length // len(unit)))
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / before)
"""
    growth = subprocess.run([sys.executable, "-c", program], capture_output=True, check=True).stdout
    assert float(growth) < 5


def test_long_ordinary_commands_are_understood():
    assert parse(" | ".join(["grep -v x"] * 100)).understood
    assert parse(" && ".join(["make test"] * 400)).understood
    assert parse("python -c '" + "print(f(1))\n" * 1500 + "' 2>&1 | tail").understood
