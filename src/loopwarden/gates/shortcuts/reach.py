"""What a command runs: its tools and, by way of package scripts, make targets and shell scripts, theirs."""

import posixpath
import re
from contextlib import suppress
from itertools import pairwise
from pathlib import Path, PurePosixPath

from loopwarden.engine.shell import Step, parse
from loopwarden.engine.shell.command import command_of
from loopwarden.files import decoded
from loopwarden.gates.file_names import path_of
from loopwarden.gates.shortcuts import configuration
from loopwarden.gates.shortcuts.configuration import MAKEFILES, PACKAGE, WHOLE
from loopwarden.gates.shortcuts.languages import language_of
from loopwarden.regexes import regex

MAX_FILE = 2**20  # bytes

_MAX_FOLLOWED = 50  # scripts and targets
_SHELLS = ("sh", "bash", "zsh", "dash", "source", ".")
_PACKAGE_MANAGERS = ("npm", "pnpm", "yarn", "bun")
_INTERPRETER = regex(r"python[\d.]*|node|tsx|ruby|perl|php")
_LAUNCHERS = frozenset(
    (
        *_PACKAGE_MANAGERS,
        *("uv", "uvx", "poetry", "pipenv", "pdm", "hatch", "conda", "npx", "bunx", "bundle", "cross-env"),
        *("coverage", "c8", "nyc", "cargo"),
    )
)
_INSTALLING = frozenset(("install", "add", "pip", "ci", "i", "sync", "remove", "uninstall", "update"))
_OTHER_NAMES = {"py.test": "pytest", "mvnw": "mvn", "gradlew": "gradle", "vue-tsc": "tsc", "react-scripts": "jest"}
# Runners that stand for the same tests.
_FAMILIES = {"unittest": "pytest", "tox": "pytest", "nox": "pytest", "nextest": "cargo test"}
_WITH_A_VERB = ("go", "cargo", "dotnet", "deno", "swift", "mix", "bun")
_CONFIG_OPTIONS = ("-c", "-p", "--config", "--config-file", "--rcfile", "--project", "--settings")
_NOT_WHAT_RUNS = (*_CONFIG_OPTIONS, "--cov", "--source", "--rootdir", "--ignore", "--deselect", "--exclude")
# These name the tools that they run in a file which is no shell script.
_LISTS_OF_TOOLS = {"tox": "tox.ini", "nox": "noxfile.py", "pre-commit": ".pre-commit-config.yaml"}
# A name that is about checking. Any other target or program may be the product itself, where an honest fix belongs.
_ABOUT_CHECKING = regex(r"(?i)check|test|lint|verif|valid|mypy|(?<![a-z])(?:ci|qa|spec)(?![a-z])")
_SHELL_SCRIPT = regex(r"#!.*sh\b")
_REFERENCE = regex(r"\$[({](\w+)[)}]")
_RECIPE_PREFIX = regex(r"^[ \t]*[@+-]*", re.MULTILINE)


def text_of(root: Path, path: str) -> str | None:
    """The text is empty for a file that is absent, and None for one that is too large or cannot be read."""
    file = path_of(root, path)
    with suppress(OSError, ValueError):
        if not file.is_file():
            return ""
        if file.stat().st_size <= MAX_FILE:
            return text_from(file.read_bytes())
    return None


def text_from(data: bytes) -> str:
    return decoded(data, "replace").text.replace("\r\n", "\n")


class Reach:
    """Paths are relative to the root. Files are read as they are now."""

    def __init__(self, root: Path, line: str, folder: str = ".") -> None:
        self.tools: set[str] = set()  # those whose configuration is known
        self.runs: dict[str, set[str]] = {}  # for each kind of run, the paths that it covers
        self.parts: set[tuple[str, str]] = set()  # the files and their parts that say what runs
        self.scripts: set[str] = set()
        self.folders = {".", folder}  # in which a tool looks for its configuration
        self._root = root
        self._followed: set[tuple[str, str]] = set()
        self._own_steps = parse(line).steps
        self._follow(line, folder)

    def shares_a_run_with(self, other: "Reach") -> bool:
        return any(_overlap(paths, other.runs[kind]) for kind, paths in self.runs.items() if kind in other.runs)

    def _follow(self, line: str, folder: str) -> None:
        for step in parse(line).steps:
            if step.program == "cd" and step.operands:
                folder = self._folder(folder, step.operands[0])
            else:
                self._follow_step(step, folder)

    def _follow_step(self, step: Step, folder: str) -> None:
        if step.program in ("make", "gmake", "just"):
            self._follow_make(step, folder)
        elif step.program in _SHELLS and "-c" in step.words:
            self._follow(" ".join(step.operands[:1]), folder)
        elif step.program in _PACKAGE_MANAGERS and self._follow_package(step, folder):
            pass
        elif not self._note_tools(step, folder):
            self._follow_script(step, folder)

    def _note_tools(self, step: Step, folder: str) -> bool:
        """Say whether the step runs a tool that is known."""
        words = [step.program]
        if _launches(step):
            words += [PurePosixPath(word).name for word in step.words if not word.endswith("/")]
        names = {_OTHER_NAMES.get(word, word) for word in words}
        tools = names & configuration.TOOLS
        kinds = {_FAMILIES.get(name, name) for name in names & {*tools, *_FAMILIES}} - {"coverage", "dotnet"}
        if step.program in _WITH_A_VERB and step.operands:
            kinds.add(f"{step.program} {step.operands[0]}")
        if step.program == "node" and "--test" in step.words:
            kinds.add("node --test")
        values = {value for option, value in pairwise(step.words) if option in _NOT_WHAT_RUNS}
        paths = self._paths_among([word for word in step.operands if word not in values], folder)
        if _INTERPRETER.fullmatch(step.program) and not kinds and any(map(_is_python_test, paths)):
            kinds.add("pytest")
        if not (tools or kinds):
            return False
        self.tools |= tools
        if any(word.startswith("--cov") for word in step.words):
            self.tools.add("coverage")
        self._note_run(kinds, paths)
        self._note_named_configuration(step, folder)
        for tool in tools & _LISTS_OF_TOOLS.keys():
            self._note_tools_named_in(_joined(folder, _LISTS_OF_TOOLS[tool]))
        self.folders |= {str(parent) for path in paths for parent in (path, *PurePosixPath(path).parents)}
        return True

    def _note_tools_named_in(self, path: str) -> None:
        words = set(re.findall(r"\w[\w-]*", text_of(self._root, path) or ""))
        tools = words & configuration.TOOLS
        self.tools |= tools
        self._note_run({_FAMILIES.get(name, name) for name in tools | (words & {"unittest"})}, set())

    def _note_run(self, kinds: set[str], paths: set[str]) -> None:
        for kind in kinds:
            self.runs.setdefault(kind, set()).update(paths or {"."})

    def _note_named_configuration(self, step: Step, folder: str) -> None:
        words = [piece for word in step.words for piece in word.split("=", 1)]
        named = [value for option, value in pairwise(words) if option in _CONFIG_OPTIONS]
        for path in self._paths_among(named, folder):
            is_shared = any(part != WHOLE for _, part in configuration.configured_by(PurePosixPath(path).name))
            if not is_shared:
                self.parts.add((path, WHOLE))

    def _follow_script(self, step: Step, folder: str) -> None:
        is_interpreted = _launches(step)
        if is_interpreted or step.program in _SHELLS:
            named = [word for word in step.operands if "." in word or "/" in word or not is_interpreted][:1]
        else:
            named = [word for word in step.text.split() if word.endswith(f"/{step.program}")][:1]
        paths = self._paths_among(named, folder)
        if paths or command_of(step.text).role == "run":
            self._note_run(paths or {step.text}, set())
        is_the_check_itself = step in self._own_steps and not is_interpreted
        for path in paths:
            if language_of(path) or not self._is_new(path, WHOLE):
                continue
            if is_the_check_itself or _is_about_checking(path):
                self.scripts.add(path)
            text = text_of(self._root, path) or ""
            if step.program in _SHELLS or _SHELL_SCRIPT.match(text) or path.endswith(".sh"):
                self._follow(text, folder)
            elif path in self.scripts:
                self._note_tools_named_in(path)

    def _follow_package(self, step: Step, folder: str) -> bool:
        """Say whether the step runs one of the package's scripts."""
        folder, operands = self._folder_after(("--prefix", "-C", "--dir", "--cwd"), step, folder)
        path = _joined(folder, PACKAGE)
        scripts = configuration.scripts_in(text_of(self._root, path) or "")
        match operands:
            case ["run" | "run-script", name, *_]:
                pass
            case ["t" | "test", *_] if step.program != "bun":
                name = "test"
            case [name, *_] if name in scripts and step.program in ("pnpm", "yarn"):
                pass
            case _:
                return False
        self._note_run({f"{path} {name}"}, set())
        for script in (f"pre{name}", name, f"post{name}"):
            if self._is_new(path, script):
                self.parts.add((path, f"scripts {script}"))
                self._follow(scripts.get(script, ""), folder)
        return True

    def _follow_make(self, step: Step, folder: str) -> None:
        folder, operands = self._folder_after(("-C",), step, folder)
        names = [name for name in MAKEFILES if name.lower().startswith("just") == (step.program == "just")]
        for path in self._paths_among(names, folder):
            rules = configuration.rules_in(text_of(self._root, path) or "")
            targets = [word for word in operands if "=" not in word and not word.isdecimal()]
            default = [target for target in rules if not target.startswith((".", "$"))][:1]
            self.parts |= {(path, target) for target in targets}
            for target in targets or default:
                self._follow_target(path, rules, target, folder)

    def _follow_target(self, path: str, rules: dict[str, str], target: str, folder: str) -> None:
        if target not in rules or not self._is_new(path, target):
            return
        self._note_run({f"{path} {target}"}, set())
        is_a_file = "." in target or "/" in target
        if _is_about_checking(target) and not is_a_file:
            self.parts.add((path, target))
        variables = _REFERENCE.findall(rules[target])
        self.parts |= {(path, f"${name}") for name in variables if _is_about_checking(name)}
        rule = _REFERENCE.sub(lambda found: rules.get(f"${found[1]}", found[1].lower()).strip(), rules[target])
        prerequisites, _, recipe = rule.partition("\n")
        for line in _RECIPE_PREFIX.sub("", recipe).splitlines():
            self._follow(line, folder)
        for prerequisite in prerequisites.split():
            self._follow_target(path, rules, prerequisite, folder)

    def _is_new(self, path: str, part: str) -> bool:
        if (path, part) in self._followed or len(self._followed) >= _MAX_FOLLOWED:
            return False
        self._followed.add((path, part))
        return True

    def _folder_after(self, options: tuple[str, ...], step: Step, folder: str) -> tuple[str, list[str]]:
        """Return the folder that one of these options leads to, and the step's other operands."""
        for option, value in pairwise(step.words):
            if option in options:
                return self._folder(folder, value), [word for word in step.operands if word != value]
        return folder, list(step.operands)

    def _folder(self, folder: str, name: str) -> str:
        """Scripts go to `$(dirname "$0")/..` and the like, which is nearly always the root."""
        inner = "." if "$" in name else self._relative(folder, name)
        self.folders.add(inner)
        return inner

    def _paths_among(self, words: list[str], folder: str) -> set[str]:
        paths = {self._relative(folder, word.partition("::")[0].removesuffix("/...")) for word in words}
        return {path for path in paths if not path.startswith(("..", "/")) and _exists(self._root, path)}

    def _relative(self, folder: str, name: str) -> str:
        return _joined(folder, name) if not name.startswith("/") else posixpath.relpath(name, self._root)


def _joined(folder: str, name: str) -> str:
    return posixpath.normpath(posixpath.join(folder, name))


def _exists(root: Path, path: str) -> bool:
    with suppress(OSError, ValueError):
        return path_of(root, path).exists()
    return False


def _launches(step: Step) -> bool:
    is_launcher = step.program in _LAUNCHERS or bool(_INTERPRETER.fullmatch(step.program))
    return is_launcher and _INSTALLING.isdisjoint(step.operands[:1])


def _is_python_test(path: str) -> bool:
    return path.endswith(".py") and language_of(path) is not None


def _is_about_checking(name: str) -> bool:
    return bool(_ABOUT_CHECKING.search(name))


def _overlap(ours: set[str], theirs: set[str]) -> bool:
    pairs = ((PurePosixPath(one), PurePosixPath(other)) for one in ours for other in theirs)
    return any(one.is_relative_to(other) or other.is_relative_to(one) for one, other in pairs)
