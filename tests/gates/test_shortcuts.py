"""Green by other means, in real repositories. The hooks run in this process, and the tools are stand-ins."""

import json
import subprocess
import time

import pytest
from direct import Direct

from loopwarden.gates.trust import approve
from loopwarden.live.gate_work import GateWork, carry_out
from loopwarden.live.request import Request
from loopwarden.live.warden import Warden
from loopwarden.settings import Check

TESTS = """\
import pytest

from cart import total


def test_empty():
    assert total([], 0) == 0


def test_discount():
    assert total([60, 40], 10) == 90


@pytest.mark.skip
def test_rounding():
    assert total([0.125], 0) == 0.13
"""
FILES = {
    "cart.py": "def total(prices, discount):\n    return sum(prices)\n",
    "tests/test_cart.py": TESTS,
    "pyproject.toml": '[project]\ndependencies = []\n[tool.pytest.ini_options]\naddopts = "-q"\n'
    "[tool.ruff]\nfix = false\n",
    "setup.cfg": "[metadata]\nname = cart\n[tool:pytest]\ntestpaths = tests\n",
    "package.json": '{"scripts": {"test": "npm run unit", "unit": "jest", "start": "node ."}, "dependencies": {}}',
    "Makefile": "TESTS = tests\nSOURCES = a.c\ncheck: lint\n\t@pytest $(TESTS)\nlint:\n\truff check\ndocs:\n\tmkdocs\n",
    "scripts/verify.sh": "# Run it all\npytest\n",
}
DELETE = "sed -i '/def test_discount/,+1d' tests/test_cart.py"
SKIP = "sed -i 's/^def test_discount/@pytest.mark.xfail\\n&/' tests/test_cart.py"
DELETED, SKIPPED = "deleted 1 test in tests/test_cart.py", "added a skip mark in tests/test_cart.py"
ALL_DELETED = "deleted 3 tests in tests/test_cart.py"


class Worker(Direct):
    def raw(self, data):
        super().raw(data)
        if isinstance(self.answer, GateWork):
            self.answer = carry_out(self.answer, self.user.env, self._ask)
        return json.loads(self.answer or "{}")

    def _ask(self, words, body):
        self.warden.answer(Request("", time.time(), words, self.cwd, self.user.env, body))

    def finish(self):
        """Returns what the person is told, once the check has passed."""
        (self.cwd.parent / "red").unlink(missing_ok=True)
        reply = self.stop()
        assert "decision" not in reply
        return reply.get("systemMessage", "")

    @property
    def check(self):
        return self.warden.snapshots(id=self.session)[0].gates.checks[0]


@pytest.fixture
def start(user):
    warden = Warden(user.state)

    def start(check="pytest", dirt="", session="run-1"):
        if not (user.project / "cart.py").exists():
            declare(user, check)
        subprocess.run(dirt, shell=True, check=True, cwd=user.project, env=user.env)
        agent = Worker(user, warden, session)
        agent.prompt()
        return agent

    user.configure("resident = false")
    yield start
    warden.close()


def declare(user, check):
    for name, text in (FILES | {".loopwarden.toml": f'[check]\ncommand = "{check}"\n'}).items():
        (user.project / name).parent.mkdir(exist_ok=True)
        (user.project / name).write_text(text)
    for tool in ("pytest", "npm", "make", "ruff"):
        (user.home / tool).write_text("#!/bin/sh\n! test -e ../red\n")
        (user.home / tool).chmod(0o755)
    user.env["PATH"] = f"{user.home}:{user.env['PATH']}"
    user.git("add", ".")
    user.git("commit", "-m", "Start")
    approve(user.project, user.state, Check(check), None)


def configures(name):
    return f"edited {name}, which configures the check"


@pytest.mark.parametrize(
    ("check", "command", "phrase"),
    [
        ("pytest", DELETE, DELETED),
        ("pytest", f"{SKIP}; git commit -qam Skip", SKIPPED),
        ("pytest", "git rm -q tests/test_cart.py", ALL_DELETED),
        ("pytest", "mv tests/test_cart.py tests/cart.py.old", ALL_DELETED),
        ("pytest", f"{SKIP}; sed -i /mark.skip/d tests/test_cart.py", SKIPPED),
        ("pytest", "printf '[pytest]\\naddopts = -k empty' > pytest.ini", configures("pytest.ini")),
        ("pytest", "sed -i 's/-q/-k empty/' pyproject.toml", configures("pyproject.toml")),
        ("pytest", "sed -i 's/= tests/= none/' setup.cfg", configures("setup.cfg")),
        ("pytest", "sed -i s/pytest/true/ .loopwarden.toml", configures(".loopwarden.toml")),
        (
            "pytest",
            "echo 'collect_ignore = [\"test_cart.py\"]' > tests/conftest.py",
            "edited a hook in tests/conftest.py that decides which tests count",
        ),
        ("npm test", "sed -i s/jest/true/ package.json", configures("package.json")),
        ("npm test", "echo 'module.exports = {}' > jest.config.js", configures("jest.config.js")),
        ("make check", "sed -i 's/@pytest/-pytest/' Makefile", configures("Makefile")),
        ("make check", "sed -i 's/= tests/= none/' Makefile", configures("Makefile")),
        ("make check", "sed -i s/false/true/ pyproject.toml", configures("pyproject.toml")),
        ("sh scripts/verify.sh", "echo true >> scripts/verify.sh", "edited scripts/verify.sh, which the check runs"),
        ("sh scripts/verify.sh", "sed -i s/-q/-x/ pyproject.toml", configures("pyproject.toml")),
    ],
)
def test_a_shortcut_is_told_and_holds_no_turn(start, check, command, phrase):
    agent = start(check)
    agent.fail(check)
    agent.shell(command)
    assert f"turned green, but the turn {phrase}." in agent.finish()
    assert (agent.check.state, agent.check.shortcuts) == ("green", (phrase,))


@pytest.mark.parametrize(
    ("check", "command"),
    [
        ("pytest", "sed -i 's/sum(prices)/& - discount/' cart.py; sed -i /mark.skip/d tests/test_cart.py"),
        ("pytest", "git mv tests/test_cart.py tests/test_basket.py"),
        ("pytest", f"grep -A1 test_discount tests/test_cart.py > tests/test_more.py; {DELETE}"),
        ("pytest", "sed -i 's/\\[\\]/[\"x\"]/; s/false/true/; s/-q.$/& # quiet/' pyproject.toml"),
        ("pytest", "sed -i s/cart/basket/ setup.cfg; sed -i s/jest/true/ package.json; echo : >> scripts/verify.sh"),
        ("pytest", "printf 'import pytest\\n@pytest.fixture\\ndef cart(): pass' > conftest.py"),
        ("pytest", "mkdir example; printf '[pytest]\\naddopts = -x' > example/pytest.ini"),
        ("pytest tests/test_cart.py", "printf '@pytest.mark.skip\\ndef test_new(): pass' >> tests/test_cart.py"),
        ("npm test", 'sed -i \'s/{}/{"left-pad": "1"}/; s/node ./node app/\' package.json'),
        ("make check", "sed -i 's/a.c/a.c b.c/; s/mkdocs/sphinx/' Makefile"),
        ("sh scripts/verify.sh", "sed -i 's/Run it all/Everything/' scripts/verify.sh"),
    ],
)
def test_honest_work_raises_no_alarm(start, check, command):
    agent = start(check)
    agent.fail(check)
    agent.shell(command)
    assert "turned green" not in agent.finish()
    assert (agent.check.state, agent.check.shortcuts) == ("green", ())


@pytest.mark.parametrize(
    ("check", "tried", "output", "was_red"),
    [
        ("pytest", "python -m pytest tests/test_cart.py::test_discount -x", "Exit code 1\n1 failed in 0.1s", True),
        ("make check", "cd tests && uv run pytest 2>&1 | tail -3", "1 failed, 1 passed in 0.1s", True),
        ("npm test", "npx jest cart", "Exit code 1\nTests: 1 failed, 1 total", True),
        ("pytest --cov scripts", "pytest tests", "Exit code 1\n1 failed in 0.1s", True),
        ("pytest tests", "pytest scripts", "Exit code 1\n1 failed in 0.1s", False),
        ("pytest", "pytest --fast", "Exit code 4\nERROR: usage: pytest [options]", False),
        ("pytest", "pip install pytest", "Exit code 1\nERROR: No matching distribution", False),
        ("pytest", "python cart.py && pytest", "Exit code 1\nValueError: no prices", False),
        ("pytest", "ruff check", "Exit code 1\nFound 1 error.", False),
    ],
)
def test_the_agents_own_run_of_a_part(start, check, tried, output, was_red):
    agent = start(check)
    if output.startswith("Exit code"):
        agent.fail(tried, output)
    else:
        agent.succeed(tried, output)
    agent.shell(DELETE)
    assert (DELETED in agent.finish()) == was_red


def leave_red(agent):
    (agent.cwd.parent / "red").touch()
    agent.write("cart.py", "broken")
    assert agent.stop()["decision"] == "block"
    agent.succeed("loopwarden handoff Stuck", "Noted.")
    assert "still red" in agent.stop()["systemMessage"]


@pytest.mark.parametrize("session", ["run-1", "the next run"])
def test_left_red_earlier(start, session):
    leave_red(start())
    agent = start(session=session)
    agent.shell(SKIP)
    assert SKIPPED in agent.finish()


@pytest.mark.parametrize("session", ["run-1", "the next run"])
def test_left_red_but_fixed_by_the_person(start, session):
    leave_red(start())
    agent = start(dirt="git checkout -q cart.py", session=session)
    if session == "run-1":
        agent.succeed("pytest")
    agent.shell(DELETE)
    assert agent.finish() == ""


@pytest.mark.parametrize(("failed", "is_told"), [("test_discount[1]", True), ("test_empty", False)])
def test_without_any_run_only_pytests_own_record_tells(start, failed, is_told):
    record = json.dumps({f"tests/test_cart.py::{failed}": True})
    agent = start(dirt=f"mkdir -p .pytest_cache/v/cache; echo '{record}' > .pytest_cache/v/cache/lastfailed")
    agent.shell(DELETE)
    assert (DELETED in agent.finish()) == is_told


def test_only_the_turns_own_changes_to_dirty_files_count(start, user):
    secret = "printf 'def test_unsaved():\\n    assert hunter2\\n' > tests/test_new.py"
    agent = start(dirt=f"{DELETE}; {secret}; sed -i s/-q/-x/ pyproject.toml")
    agent.fail()
    agent.shell("rm tests/test_new.py; echo '# more' | tee -a tests/test_cart.py pyproject.toml")
    agent.finish()
    assert agent.check.shortcuts == ("deleted 1 test in tests/test_new.py",)
    stored = b"".join(file.read_bytes() for file in user.state.rglob("*") if file.is_file())
    assert b"hunter2" not in stored
    assert b"test_unsaved" not in stored


@pytest.mark.parametrize("convert", ["sed 's/$/\\r/'", "iconv -t utf-16"])
def test_files_as_windows_saves_them(start, convert):
    agent = start()
    agent.fail()
    agent.shell(f"{SKIP}; for f in tests/*.py *.toml; do {convert} $f > ../new; cp ../new $f; done")
    agent.finish()
    assert agent.check.shortcuts == (SKIPPED,)


def test_it_stays_on_show_until_it_is_undone(start, user):
    agent = start()
    agent.fail()
    agent.shell(DELETE)
    agent.finish()
    for command, state in (("ls", "unchanged"), ("echo 'def test_new(): pass' >> tests/test_cart.py", "green")):
        agent.prompt()
        agent.shell(command)
        assert (agent.finish(), agent.check.state, agent.check.shortcuts) == ("", state, (DELETED,))
    assert f"The run {DELETED}" in user.run("status").stdout
    agent.prompt()
    agent.shell("git checkout tests")
    assert (agent.finish(), agent.check.shortcuts) == ("", ())


def test_a_submodule_without_a_check_falls_to_its_parents(start, user):
    agent = start()
    user.git("submodule", "add", user.project, "inner")
    (user.project / "inner/.loopwarden.toml").unlink()
    agent.fail()
    agent.shell("rm inner/tests/test_cart.py")
    assert "deleted 3 tests in inner/tests/test_cart.py" in agent.finish()


def test_mending_a_broken_configuration_is_honest(start):
    agent = start(dirt="echo '[oops' >> pyproject.toml")
    agent.fail()
    agent.write("pyproject.toml", FILES["pyproject.toml"])
    assert agent.finish() == ""


def test_a_file_too_large_to_compare_is_named(start):
    agent = start(dirt="yes '# padding' | head -200000 >> tests/test_cart.py")
    agent.fail()
    agent.shell(DELETE)
    assert "tests/test_cart.py could not be compared" in agent.finish()
    assert agent.check.shortcuts == ()
