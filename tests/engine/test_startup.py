"""A shell's profile complains on every command."""

import pytest
from scenario import cases, edit, shell

from loopwarden import assess

WARNINGS = [
    "/home/kim/.zshrc:14: command not found: compdef",
    "/Users/kim/.zshenv:.:1: no such file or directory: /Users/kim/.cargo/env",
    "/Users/kim/.zprofile:source:3: no such file or directory: /opt/tools/init",
    "/home/kim/.bashrc: line 120: /opt/tools/init.sh: No such file or directory",
    "bash: /home/kim/.cargo/env: No such file or directory",
    "/etc/profile.d/java.sh: line 2: syntax error near unexpected token `('",
    "bash: pyenv: command not found",
    "bash: cannot set terminal process group (412): Inappropriate ioctl for device\nbash: no job control in this shell",
    "/bin/bash: warning: setlocale: LC_ALL: cannot change locale (en_US.UTF-8): No such file or directory",
    "pyenv: cannot rehash: /Users/kim/.pyenv/shims isn't writable",
    "direnv: error /app/.envrc is blocked. Run `direnv allow` to approve its content",
    "Error while loading conda entry point: conda-libmamba-solver (No module named 'libmambapy')",
    'N/A: version "v18" is not yet installed.\n\nYou need to run "nvm install v18" to install it before using it.',
    "compinit: initialization aborted",
    ". : File C:\\Users\\kim\\Documents\\WindowsPowerShell\\Microsoft.PowerShell_prof\nile.ps1 cannot be loaded because"
    " running scripts is disabled on this system.\nAt line:1 char:3\n+ . 'C:\\Users\\kim\\profile.ps1'\n+   ~~~\n"
    "    + CategoryInfo          : SecurityError: (:) [], PSSecurityException\n"
    "    + FullyQualifiedErrorId : UnauthorizedAccess",
    "Import-Module: C:\\Users\\kim\\profile.ps1:3\nLine |\n   3 |  Import-Module posh\n     |  No such module.",
]


@pytest.mark.parametrize("warning", WARNINGS, ids=lambda warning: warning[:40])
class TestAWarning:
    def test_is_no_failure(self, warning):
        assert assess("./report | head", f"{warning}\n12 rows", 0).outcome == "passed"

    def test_is_no_part_of_one(self, warning):
        error = "report: cannot open the ledger"
        assert assess("./report", f"{warning}\n{error}", 1) == assess("./report", error, 1)

    def test_is_no_wrong_answer(self, warning):
        assert cases(*(call for _ in range(5) for call in (edit(), shell("./check", warning)))) == []


def test_to_a_command_that_loads_the_profile_it_is_the_failure():
    assert "compdef" in assess("source ~/.zshrc", WARNINGS[0], 127).headline


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("pyenv install 3.12 | tail", "bash: pyenv: command not found"),
        ("cargo build | tail", "bash: cargo: command not found"),
        ("bash deploy.sh | tail", "deploy.sh: line 3: /opt/tools/init.sh: No such file or directory"),
        ("python app.py | tail", "pyenv: python: command not found"),
        ("cat ~/.zshrc | head", "cat: /home/kim/.zshrc: No such file or directory"),
    ],
)
def test_the_commands_own_trouble_stays(command, output):
    assert assess(command, output, 0).outcome == "failed"
