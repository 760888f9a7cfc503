"""Put the plugin where the BB IDE can build and load it, and register it through BB's own command."""

import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from loopwarden.files import text_in
from loopwarden.host_settings.reading import InstallError
from loopwarden.hosts import example_host
from loopwarden.places import ASSETS, places
from loopwarden.redact import excerpt

_PLUGIN = "loopwarden"
_TIMEOUT = 600  # seconds; BB downloads its build tools for the first plugin
_QUOTED_LINES = 3
_QUOTED_CHARACTERS = 400


def is_installed(environment: Mapping[str, str]) -> bool:
    """Whether the copy is in place. BB is not asked, since it may not be running."""
    manifest = _folder(environment) / "package.json"
    return manifest.is_file() and f'"bb-plugin-{_PLUGIN}"' in text_in(manifest)


def install(environment: Mapping[str, str], dry_run: bool) -> list[str]:
    folder, program = _folder(environment), _program(environment)
    arguments = ["plugin", "install", str(folder), "--yes"]
    if not dry_run:
        with _explained(folder), _fresh_copy(folder):
            if program and (complaint := _run(program, arguments, environment)):
                raise _refusal(program, arguments, complaint)
    return [
        f"{'Would copy' if dry_run else 'Copied'} the BB plugin to {folder}",
        _command_line(program, arguments, dry_run),
        "The agent's own hooks do the reporting: "
        f"run `loopwarden install {example_host().name}` on the machine that runs it.",
    ]


def uninstall(environment: Mapping[str, str], dry_run: bool) -> list[str]:
    folder, program = _folder(environment), _program(environment)
    if not folder.exists():
        return ["The BB plugin is not installed."]
    arguments = ["plugin", "remove", _PLUGIN]
    if not dry_run:
        if program:
            _unregister(program, arguments, environment)
        with _explained(folder):
            shutil.rmtree(folder)
    return [f"{'Would remove' if dry_run else 'Removed'} {folder}", _command_line(program, arguments, dry_run)]


def _unregister(program: str, arguments: list[str], environment: Mapping[str, str]) -> None:
    complaint = _run(program, arguments, environment)
    # The person may have removed it in BB already, or never have registered it.
    if complaint and "unknown plugin" not in complaint.lower():
        raise _refusal(program, arguments, complaint)


def _folder(environment: Mapping[str, str]) -> Path:
    return places(environment).state / "bb-plugin"


def _program(environment: Mapping[str, str]) -> str | None:
    return shutil.which("bb", path=environment.get("PATH", ""))


def _command_line(program: str | None, arguments: list[str], dry_run: bool) -> str:
    command = f"bb {shlex.join(arguments)}"
    if not program:
        return f"`bb` is not on the PATH. With BB running, run: {command}"
    if dry_run:
        return f"Would run: {command}"
    return f"Ran: {command}"


@contextmanager
def _fresh_copy(folder: Path) -> Iterator[None]:
    """BB loads the plugin from this very folder, so after a failure the copy that it knows goes back."""
    folder.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=f".{folder.name}.") as scratch:
        new, old = Path(scratch, "new"), Path(scratch, "old")
        # Contents only: the package may be read-only, and BB writes its build into the copy.
        for source in filter(Path.is_file, (ASSETS / "bb").rglob("*")):
            target = new / source.relative_to(ASSETS / "bb")
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, target)
        if folder.exists():
            folder.rename(old)
        try:
            new.rename(folder)
            yield
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            if old.exists():
                old.rename(folder)
            raise


@contextmanager
def _explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InstallError(f"{folder}: {error.strerror or error}; mend that, or set LOOPWARDEN_HOME") from error


def _run(program: str, arguments: list[str], environment: Mapping[str, str]) -> str | None:
    """Run BB's command, and return what went wrong, if anything did."""
    try:
        done = subprocess.run(
            [program, *arguments],
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_TIMEOUT,
        )
    except subprocess.TimeoutExpired:
        return f"no answer in {_TIMEOUT} seconds"
    except OSError as error:
        return str(error)
    if done.returncode == 0:
        return None
    last_lines = (done.stderr.strip() or done.stdout.strip()).splitlines()[-_QUOTED_LINES:]
    return excerpt(" ".join(last_lines), _QUOTED_CHARACTERS) or f"exit status {done.returncode}"


def _refusal(program: str, arguments: list[str], complaint: str) -> InstallError:
    """Other tools are called `bb` too."""
    return InstallError(
        f"`bb {shlex.join(arguments)}` failed: {complaint}\n"
        f"Check that BB is running and that {program} is BB's own command, then try again."
    )
