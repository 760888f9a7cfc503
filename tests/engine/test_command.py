import pytest

from loopwarden.engine.shell.command import command_of


@pytest.mark.parametrize(
    ("command", "role", "written"),
    [
        ("cat a.py | head", "read", ()),
        ("git -C repo status --short", "read", ()),
        ("rg -n total src", "search", ()),
        ("sleep 5", "wait", ()),
        ("echo step-4", "nothing", ()),
        ("echo $HOME", "read", ()),
        ("pytest > out.log 2>&1", "run", ()),
        ("sed -i 's/a/b/' cart.py", "write", ("cart.py",)),
        ("echo x >> notes.md", "write", ("notes.md",)),
        ("cat > a.py <<'EOF'\nprint(1) | rm b\nEOF\npython a.py", "run", ("a.py",)),
        ("python - <<EOF\np = Path('a.py')\np.write_text(p.read_text())\nEOF", "write", ("a.py",)),
        ("apply_patch <<'P'\n*** Begin Patch\n*** Update File: a.py\n-x\n+y\n*** End Patch\nP", "write", ("a.py",)),
        ("if ((", "run", ()),
    ],
)
def test_role_and_written_files(command, role, written):
    found = command_of(command)
    assert (found.role, found.written) == (role, written)


def test_trimming_and_waiting_are_not_part_of_a_command():
    cores = {command_of(command).core for command in ("make test", "sleep 3; make   test 2>&1 | tail -5")}
    assert cores == {"make test"}


def test_characters_beyond_ascii_are_kept_and_crash_nothing():
    assert command_of("echo é > 日本.txt").written == ("日本.txt",)
    for point in range(0x100, 0x110000, 0x1001):
        assert command_of(f"run {{{chr(point)}").role == "run"
