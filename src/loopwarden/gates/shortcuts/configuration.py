"""Which files configure which tools, and the parts of those files that a change is looked for in."""

import ast
import configparser
import json
import re
import tomllib
import warnings
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

from loopwarden.digests import digest
from loopwarden.regexes import regex
from loopwarden.settings import PROJECT_FILE

WHOLE = ""  # the part that is all of a file
CONFTEST = "conftest.py"
PACKAGE = "package.json"
MAKEFILES = ("GNUmakefile", "makefile", "Makefile", "justfile", "Justfile")

# For each tool: patterns of file names. After `#` comes the part, with all beneath it, where tools share a file.
_FILES = {
    "pytest": "pytest.ini .pytest.ini pytest.toml .pytest.toml pyproject.toml#tool.pytest setup.cfg#tool:pytest"
    " tox.ini#pytest",
    "coverage": ".coveragerc pyproject.toml#tool.coverage setup.cfg#coverage tox.ini#coverage",
    "tox": "tox.toml tox.ini#tox tox.ini#testenv pyproject.toml#tool.tox",
    "nox": "noxfile.py",
    "ruff": "ruff.toml .ruff.toml pyproject.toml#tool.ruff",
    "mypy": "mypy.ini .mypy.ini pyproject.toml#tool.mypy setup.cfg#mypy",
    "pyright": "pyrightconfig.json pyproject.toml#tool.pyright",
    "flake8": ".flake8 setup.cfg#flake8 tox.ini#flake8",
    "pylint": "pylintrc .pylintrc pyproject.toml#tool.pylint setup.cfg#pylint",
    "black": "pyproject.toml#tool.black",
    "isort": ".isort.cfg pyproject.toml#tool.isort setup.cfg#isort",
    "pre-commit": ".pre-commit-config.yaml",
    "jest": "jest.config.* package.json#jest",
    "vitest": "vitest.config.* vitest.workspace.* vite.config.*#test",
    "mocha": ".mocharc* package.json#mocha",
    "ava": "ava.config.* package.json#ava",
    "playwright": "playwright.config.*",
    "eslint": "eslint.config.* .eslintrc* .eslintignore package.json#eslintConfig",
    "biome": "biome.json biome.jsonc",
    "prettier": ".prettierrc* .prettierignore prettier.config.* package.json#prettier",
    "tsc": "tsconfig*.json",
    "golangci-lint": ".golangci.*",
    "clippy": "clippy.toml .clippy.toml Cargo.toml#lints Cargo.toml#workspace.lints",
    "nextest": "nextest.toml",
    "rspec": ".rspec",
    "rubocop": ".rubocop.yml .rubocop_todo.yml",
    "phpunit": "phpunit.xml phpunit.xml.dist",
    "phpstan": "phpstan*.neon phpstan.neon.dist",
    "mvn": "pom.xml#test",
    "gradle": "build.gradle#test build.gradle.kts#test",
    "dotnet": "*.runsettings",
    "shellcheck": ".shellcheckrc",
}
TOOLS = frozenset(_FILES)
_ROWS = [(tool, *entry.partition("#")[::2]) for tool, entries in _FILES.items() for entry in entries.split()]

# With these a conftest.py decides which tests run, or how they came out.
_PYTEST_HOOKS = regex(
    r"collect_ignore(?:_glob)?|pytest_(?:collection_modifyitems|ignore_collect|pycollect_makeitem|runtest_protocol)"
)
_PYTEST_VERDICTS = regex(r"\bpytest\.(?:skip|xfail)\(|\.(?:outcome|exitstatus|wasxfail) = ")
# The parts of build files that are about tests: a block up to the line that closes it, or one setting.
_ABOUT_TESTS = regex(
    r"^([ \t]*)(?:test:?|tasks\.(?:test|named\W+test\b.{0,9}|withType\W+Test\b.{0,30})) *\{"
    r"(?:.*\}|(?s:.{0,5000}?)^\1\})"
    r"|<artifactId>maven-(?:surefire|failsafe)-plugin<(?:(?!</plugin>)(?s:.)){0,500}?"
    r"(<configuration>(?s:.{0,5000}?)</configuration>)"
    r"|<(?:skipTests|maven\.test\.[\w.]+)>.*",
    re.MULTILINE,
)
_RULE = regex(r"^([^\s:=#][^:=#\n]*)::?(?![:=])(.*(?:\n(?:[ \t].*|#.*|$))*)", re.MULTILINE)
_VARIABLE = regex(r"^(?:export +)?(\w+) *[:?+]*=(.*)", re.MULTILINE)
_COMMENT_LINE = regex(r"^[ \t]*(?:#|//|;).*", re.MULTILINE)


def configured_by(name: str) -> Iterator[tuple[str, str]]:
    """Yield each tool that reads a file of this name, with its part."""
    return ((tool, part) for tool, pattern, part in _ROWS if fnmatchcase(name, pattern))


def is_configuration(path: str) -> bool:
    """This is asked before it is known what the check runs."""
    name = PurePosixPath(path).name
    return name in (CONFTEST, PROJECT_FILE, *MAKEFILES) or any(configured_by(name))


def is_within(part: str, outer: str) -> bool:
    return part == outer or (outer != WHOLE and part.startswith((f"{outer}.", f"{outer}:", f"{outer}-")))


def digests_of_parts(path: str, text: str) -> dict[str, str] | None:
    """Return None for a file that cannot be parsed. Comments and layout make no difference."""
    try:
        parts = _parts_of(PurePosixPath(path).name, text)
    except (ValueError, SyntaxError, RecursionError, MemoryError, configparser.Error):
        return None
    parts[WHOLE] = _COMMENT_LINE.sub("", text)
    return {part: digest("".join(words)) for part, value in parts.items() if (words := value.split())}


def _parts_of(name: str, text: str) -> dict[str, str]:
    wanted = [part for _, part in configured_by(name) if part != WHOLE]
    if name == CONFTEST:
        return _pytest_hooks(text)
    if name in MAKEFILES:
        return rules_in(text)
    if name == PROJECT_FILE:
        return _tables(tomllib.loads(text), ["check"])
    if name == PACKAGE:
        scripts = {f"scripts {script}": line for script, line in scripts_in(text).items()}
        return _tables(json.loads(text or "{}"), wanted) | scripts
    if not wanted:
        return {}
    if name.endswith(".toml"):
        return _tables(tomllib.loads(text), wanted)
    if name.endswith((".ini", ".cfg")):
        return _sections(text)
    return {"test": " ".join(found[2] or found[0] for found in _ABOUT_TESTS.finditer(_COMMENT_LINE.sub("", text)))}


def scripts_in(package: str) -> dict[str, str]:
    try:
        scripts = json.loads(package)["scripts"]
        return {name: str(line) for name, line in scripts.items()}
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return {}


def rules_in(makefile: str) -> dict[str, str]:
    """Return each target's prerequisites and recipe, and each variable's value under `$NAME`."""
    text = makefile.replace("\\\n", " ")
    found = [(target, rule[2]) for rule in _RULE.finditer(text) for target in rule[1].split()]
    found += [(f"${variable[1]}", variable[2]) for variable in _VARIABLE.finditer(text)]
    rules: dict[str, str] = {}
    for name, value in found:
        rules[name] = rules.get(name, "") + _COMMENT_LINE.sub("", value) + "\n"
    return rules


def _tables(document: object, dotted_names: list[str]) -> dict[str, str]:
    tables = {}
    for dotted in dotted_names:
        value = document
        for key in dotted.split("."):
            value = value.get(key) if isinstance(value, Mapping) else None
        if value:
            tables[dotted] = json.dumps(value, sort_keys=True, default=str)
    return tables


def _sections(text: str) -> dict[str, str]:
    parser = configparser.RawConfigParser(strict=False)
    parser.read_string(text)
    return {
        section: " ".join(f"{key} {value}" for key, value in sorted(parser.items(section)) if key != "deps")
        for section in parser.sections()
    }


def _pytest_hooks(text: str) -> dict[str, str]:
    """Each is a part of its own, named by its content, so that only a new or a changed one shows."""
    with warnings.catch_warnings(action="ignore"):  # about the file's escapes, which would reach the host
        module = ast.parse(text)
    hooks = {}
    for statement in module.body:
        code = ast.unparse(statement)
        name = getattr(statement, "name", "")
        decides_for_all = name.startswith("pytest_") or "autouse=True" in code
        if _PYTEST_HOOKS.search(name or code) or (decides_for_all and _PYTEST_VERDICTS.search(code)):
            hooks[f"hook {digest(code)}"] = "present"
    return hooks
