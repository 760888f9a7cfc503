"""Formatters, fixers, codemods and generators: programs that change sources without naming which."""

from loopwarden.engine.shell import snippets
from loopwarden.engine.shell.script import Script, Step
from loopwarden.regexes import regex

# What runs the program that it names, or a project's script of that name.
_LAUNCHERS = frozenset(
    """
    corepack npx bunx pnpx uvx npm pnpm yarn bun deno uv poetry pdm hatch pipenv pipx bundle composer make just task
    mise rake nx turbo tox nox python python3 node tsx ts-node ruby php bash sh go cargo dotnet dart flutter mix zig
    swift gleam mvn mvnw gradle gradlew sbt terraform tofu
    """.split()  # noqa: SIM905
)
_LAUNCHING_WORDS = ("run", "run-script", "exec", "dlx", "x", "task", "tool")
_OPTIONS_WITH_VALUE = ("--filter", "-F", "--prefix", "-C", "--cwd", "--dir", "--workspace", "--with", "--project")

_VERB = r"(?:fmt|(?:re)?format|(?:auto)?fix|tidy|(?:re)?gen(?:erate)?|codegen|codemod|rewrite|rename|refactor)"
_BARE_VERB = regex(_VERB)
# `format`, `lint:fix`, `generate-types`, `fix_imports.py`, but not `test_fix.py`.
_SCRIPT_NAME = regex(rf"{_VERB}(?:[:_.-]|\Z)|[\w-]{{1,40}}:(?:{_VERB}|write|apply)\Z|(?:lint|code)-{_VERB}\Z")
_PROGRAMS = frozenset(
    """
    black isort rustfmt pyupgrade jscodeshift protoc mockgen swiftformat csharpier stylua scalafmt pint rector
    spotlessApply ktlintFormat pre-commit graphql-codegen openapi-generator-cli
    """.split()  # noqa: SIM905
)
_WRITING_OPTIONS = ("--write", "--fix", "--fix-only", "--apply", "--autocorrect", "--autocorrect-all", "--in-place")
# A single letter means this only to some programs.
_WRITING_LETTERS = {
    **dict.fromkeys(("gofmt", "gofumpt", "goimports", "shfmt", "prettier"), ("-w",)),
    **dict.fromkeys(("clang-format", "yapf", "autopep8", "autoflake", "swift-format", "yq"), ("-i",)),
    **dict.fromkeys(("rubocop",), ("-a", "-A")),
    **dict.fromkeys(("ast-grep", "sg"), ("-U",)),
}
_ONLY_CHECKS = regex(
    r"--?(?:check|diff|dry|list-different|verify-no-changes|help|version|no-fix|fix-dry-run|set-exit-if)"
    r"|\S{1,60}[:_-](?:check|verify|ci)\Z"
)
_VERSION = regex(r"(?<=\w)@.*")
_MANIFEST_VERBS = ("mod", "get", "add", "remove")  # of a package manager
_NAMED_WORDS = 2  # a program and its verb


def rewrites_sources(step: Step, script: Script) -> bool:
    if snippets.is_interpreter(step.program) and snippets.rewrites_files(snippets.snippet_of(step, script)):
        return True
    if step.program == "git" or any(map(_ONLY_CHECKS.match, step.words)):
        return False
    if any(word in _WRITING_OPTIONS for word in step.words):
        return True
    names = _names_in(step)
    if not names:
        return False
    if names[0] in _WRITING_LETTERS:
        return any(word in _WRITING_LETTERS[names[0]] for word in step.words)
    if step.program in _LAUNCHERS and names[0] in _MANIFEST_VERBS:
        return not {"download", "verify", "graph", "why"}.intersection(names)
    return names[0] in _PROGRAMS or _is_named_for_it(names)


def _names_in(step: Step) -> list[str]:
    """The program that does the work and its verb, without what launches it."""
    words = [step.program, *step.words]
    names = [
        word
        for before, word in zip(["", *words], words, strict=False)
        if not word.startswith("-") and before not in _OPTIONS_WITH_VALUE
    ]
    while names and (names[0] in _LAUNCHERS or names[0] in _LAUNCHING_WORDS):
        del names[0]
    return [_VERSION.sub("", name) for name in names[:_NAMED_WORDS]]


def _is_named_for_it(names: list[str]) -> bool:
    program, *verbs = names
    if _SCRIPT_NAME.match(program.rpartition("/")[2]):
        return True
    if program in ("biome", "@biomejs/biome") or "test" in program:  # Biome writes only when it is told to
        return False
    return any(map(_BARE_VERB.fullmatch, verbs))
