"""Commands that change sources without an editing tool."""

import pytest

from loopwarden.engine.shell.command import command_of


@pytest.mark.parametrize(
    "line",
    [
        "npx prettier --write src",
        "uv run ruff format .",
        "ruff check --fix . | tail",
        "cargo fmt && cargo test",
        "cargo clippy --fix",
        "gofmt -s -w .",
        "go generate ./...",
        "go mod tidy",
        "npm run codegen",
        "corepack pnpm --filter web lint:fix",
        "npx prisma@6 generate",
        "python -m black .",
        "./gradlew spotlessApply",
        "bundle exec rubocop -A",
        "python scripts/rename_fields.py",
        "python - <<'E'\nfor path in paths:\n    path.write_text(path.read_text().upper())\nE",
    ],
)
def test_a_rewriter_names_no_file(line):
    command = command_of(line)
    assert command.rewrites
    assert command.written == command.edited == ()


@pytest.mark.parametrize(
    "line",
    [
        "npx prettier --check src",
        "prettier src/a.ts",
        "ruff format --diff",
        "ruff check .",
        "cargo fmt -- --check",
        "gofmt -l .",
        "npm run format:check",
        "biome format src",
        "go mod download",
        "go test ./format",
        "pytest format",
        "python test_fix.py",
        "git commit -m fix",
        "grep -e --fix notes.md",
    ],
)
def test_a_check_rewrites_nothing(line):
    assert not command_of(line).rewrites


@pytest.mark.parametrize(
    ("line", "edited"),
    [
        ("perl -pi -e 's/a/b/' cart.pl", "cart.pl"),
        ("grep -rl a src | xargs sed -i 's/a/b/'", "."),
        ("find src -name '*.py' -exec sed -i 's/a/b/' {} +", "."),
        ("git apply fix.patch", "."),
        ("patch -p1 < fix.patch", "."),
    ],
)
def test_a_script_or_a_patch_is_not_the_file_that_changes(line, edited):
    assert command_of(line).edited == (edited,)
