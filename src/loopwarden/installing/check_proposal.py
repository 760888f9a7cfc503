"""The check that `init` proposes, from the files in a repository's root. Only a person's yes declares it."""

import re
from pathlib import Path
from typing import NamedTuple

from loopwarden.files import text_in


class Sign(NamedTuple):
    file: str
    holds: str  # a pattern for the file's text
    command: str


_HAS_TEST_SCRIPT = r'"scripts"\s*:\s*\{(?s:.*?)"test"\s*:\s*"(?!echo \\"Error: no test)'

# The first that fits is proposed. What the project has written down itself comes before its language's custom.
_SIGNS = (
    Sign("Makefile", r"^check\s*:(?!=)", "make check"),
    Sign("Makefile", r"^test\s*:(?!=)", "make test"),
    Sign("package.json", _HAS_TEST_SCRIPT, "npm test"),
    Sign("Cargo.toml", "", "cargo test"),
    Sign("go.mod", "", "go test ./..."),
    Sign("pytest.ini", "", "pytest -q"),
    Sign("conftest.py", "", "pytest -q"),
    Sign("tests/conftest.py", "", "pytest -q"),
    *(Sign(file, r"\bpytest\b", "pytest -q") for file in ("pyproject.toml", "setup.cfg", "tox.ini")),
    Sign("gradlew", "", "./gradlew test"),
    Sign("pom.xml", "", "mvn -q test"),
)
# By the usual command and a lock file: the command of the tool that keeps that file.
_VARIANTS = {
    "npm test": {"pnpm-lock.yaml": "pnpm test", "yarn.lock": "yarn test", "bun.lock": "bun run test"},
    "pytest -q": {"uv.lock": "uv run pytest -q", "poetry.lock": "poetry run pytest -q"},
}


def proposed_check(root: Path) -> Sign | None:
    for sign in _SIGNS:
        if _fits(sign, root / sign.file):
            variants = _VARIANTS.get(sign.command, {})
            command = next((variants[lock] for lock in variants if (root / lock).exists()), sign.command)
            return sign._replace(command=command)
    return None


def _fits(sign: Sign, path: Path) -> bool:
    try:
        return path.is_file() and re.search(sign.holds, text_in(path), re.MULTILINE) is not None
    except OSError:
        return False
