"""Write a repository's `.loopwarden.toml`, or add a check to the one that it has."""

from pathlib import Path

import tomlkit

from loopwarden.files import content_of, decoded
from loopwarden.host_settings.reading import InstallError
from loopwarden.installing.plans import Change, changes_to
from loopwarden.installing.team import require_inside
from loopwarden.settings import PROJECT_FILE, file_layer

_NEW_FILE = """\
# loopwarden's settings for everybody who works on this repository.

# mode = "nudge"  # watch, nudge, block or stop

{check}
# [scope]  # edits elsewhere are refused
# paths = ["src/**", "tests/**"]

# [budget]  # for each run; every key is optional
# dollars = 20
# tokens = 50_000_000
# calls = 500
# minutes = 120
# daily_dollars = 100  # all of a person's runs together
"""
_ABOUT_THE_CHECK = "# A turn cannot end while the check is red. Each person approves it with `loopwarden trust`.\n"
_NO_CHECK = '# [check]\n# command = "make test"\n'


def can_take_a_check(root: Path) -> bool:
    """Not if the file declares one, however faulty, or cannot be read."""
    layer = file_layer(root / PROJECT_FILE)
    return "check" not in (*layer.values, *layer.lost_keys)


def changes_to_declare(root: Path, check: str | None) -> list[Change]:
    """All that the file holds stays as it is, its own check included."""
    path = root / PROJECT_FILE
    require_inside(root, path)
    table = tomlkit.dumps({"check": {"command": check}}) if check else None
    content = content_of(path)
    if content is None:
        return changes_to({path: _NEW_FILE.format(check=_ABOUT_THE_CHECK + (table or _NO_CHECK)).encode()})
    layer = file_layer(path)
    if table is None or "check" in layer.values:
        return []
    if not can_take_a_check(root):
        raise InstallError(layer.mistakes[0])
    file = decoded(content)
    return changes_to({path: file.encoded(_with_table(file.text, table))})


def _with_table(text: str, table: str) -> str:
    """It goes last, where no key of the person's can come to stand under it. Our example has then served."""
    newline = "\r\n" if "\r\n" in text else "\n"
    text = text.replace(f"{_ABOUT_THE_CHECK}{_NO_CHECK}\n".replace("\n", newline), "")
    gap = newline if text.endswith("\n") else newline * 2
    return text + gap + f"{_ABOUT_THE_CHECK}{table}".replace("\n", newline)
