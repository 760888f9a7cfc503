"""What every client's runner shares: a scratch machine, a model and a way to run commands."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import ClassVar, Self

import pytest
from agent import END_RESIDENT

from clients.model import Model, Request
from clients.network import Network
from clients.script import Action, Call, Step
from clients.wire import Wire

_INSTALLED = Path(__file__).parents[2] / ".tools"
TOOLS = _INSTALLED / "node_modules/.bin"
NODE = shutil.which("node", path=_INSTALLED / "node/bin") or shutil.which("node")
CACHE = _INSTALLED / "cache"  # of the clients' own code, which all tests share
FOR_NODE = {
    "NODE_OPTIONS": f'--require "{Path(__file__).with_name("short_run.cjs")}"',
    "NODE_COMPILE_CACHE": str(CACHE / "node"),
}
DUMMY_KEY = "dummy-key-for-the-scripted-model"
PROMPT = "Fix the failing test."


@dataclass(frozen=True)
class Run:
    exit_code: int
    stdout: str
    stderr: str
    requests: list[Request]  # Request N carries the result of step N - 1, as long as no subagent ran.
    transcripts: list[Path]


class Client(ABC):
    """Use it in a `with` block. It is configured from the start, so that an installer finds settings to merge into."""

    host: ClassVar[str]
    program: ClassVar[str]
    wire: ClassVar[Wire]
    transcript_glob: ClassVar[str]
    resume: ClassVar[tuple[str, ...]]  # the arguments with which it goes on with its latest conversation
    oldest_node: ClassVar[int] = 20

    def __init__(self, files: Mapping[str, str] | None = None, env: Mapping[str, str] | None = None) -> None:
        with ExitStack() as stack:
            # Not pytest's tmp_path: a Unix socket's path must fit in about 100 bytes.
            self.root = Path(tempfile.mkdtemp(prefix="lw", dir="/tmp")).resolve()
            stack.callback(shutil.rmtree, self.root, ignore_errors=True)
            self.home = self.root / "home"
            self.project = self.home / "app"
            for folder in (self.home, self.project, self.root / "tmp", self.root / "run"):
                folder.mkdir(mode=0o700)
            self.network = Network()
            stack.callback(self.network.close)
            self.model = Model(self.network.listener, self.wire, self.translate, self.follow_up)
            stack.callback(self.model.close)
            self.env = self._bare_environment()
            self.configure()
            self.env |= env or {}
            self._create_project(files or {})
            stack.callback(self.command, sys.executable, "-c", END_RESIDENT)
            self._cleanup = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._cleanup.close()

    @abstractmethod
    def configure(self) -> None:
        """Points the client at the model, with updates and telemetry off."""

    @abstractmethod
    def headless(self, prompt: str, args: Sequence[str]) -> list[str]:
        """The arguments of a run without a terminal."""

    @abstractmethod
    def translate(self, action: Action) -> Call: ...

    def follow_up(self, action: Action) -> Step | None:
        """A further step, where this client needs two for what the script says in one."""
        return None

    def run(self, steps: Sequence[Step], *args: str, prompt: str = PROMPT, timeout: float = 120) -> Run:
        self.model.play(steps)
        earlier = len(self.model.requests)
        done = self.command(self.program, *self.headless(prompt, args), timeout=timeout)
        if self.model.error:
            raise self.model.error
        return Run(done.returncode, done.stdout, done.stderr, self.model.requests[earlier:], self.transcripts())

    def command(self, *argv: str, timeout: float = 60) -> subprocess.CompletedProcess[str]:
        """Runs any program in the project, with the client's environment and network."""
        # Codex uses login shells, and Debian's /etc/profile resets PATH.
        self.write(self.home / ".profile", f"export PATH={shlex.quote(self.env['PATH'])}\n")
        # Files, because a background process would hold a pipe open after the program has gone.
        with tempfile.TemporaryFile("w+") as stdout, tempfile.TemporaryFile("w+") as stderr:
            process = subprocess.Popen(
                [*self.network.prefix, *argv],
                cwd=self.project,
                env=self.env,
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                start_new_session=True,
            )
            try:
                process.wait(timeout)
            except BaseException as error:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()
                stderr.seek(0)
                error.add_note(f"stderr: {stderr.read()}")
                raise
            stdout.seek(0)
            stderr.seek(0)
            return subprocess.CompletedProcess(argv, process.returncode, stdout.read(), stderr.read())

    def transcripts(self) -> list[Path]:
        return sorted(self.home.glob(self.transcript_glob))

    def write(self, path: str | Path, text: str) -> None:
        """Writes a file, relative to the project unless the path is absolute."""
        target = self.project / path
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_text(text)

    def _bare_environment(self) -> dict[str, str]:
        found = [Path(path).parent for path in (NODE, shutil.which("git"), shutil.which("tmux")) if path]
        folders = [Path(sys.executable).parent, TOOLS, *found, Path("/usr/bin"), Path("/bin")]
        return {
            "PATH": os.pathsep.join(map(str, dict.fromkeys(folders))),
            "HOME": str(self.home),
            "TMPDIR": str(self.root / "tmp"),
            "XDG_RUNTIME_DIR": str(self.root / "run"),
            "LANG": "C.UTF-8",
            "SHELL": "/bin/bash",
            "TERM": "xterm-256color",
            # Scripted edits come faster than the one-second clock that invalidates bytecode.
            "PYTHONDONTWRITEBYTECODE": "1",
        }

    def _create_project(self, files: Mapping[str, str]) -> None:
        self.write(self.home / ".gitconfig", "[user]\nname = Dev\nemail = dev@example.com\n")
        for path, text in files.items():
            self.write(path, text)
        for args in (["init", "-b", "main"], ["add", "."], ["commit", "--allow-empty", "-m", "Start"]):
            self.command("git", *args).check_returncode()


def need(*wanted: type[Client] | str) -> None:
    """Skips the test unless these clients and programs are installed. In CI a skip would hide a gap, so it fails."""
    for each in wanted:
        if isinstance(each, str):
            missing = None if shutil.which(each) else f"{each} is not installed"
        else:
            missing = _why_not_runnable(each)
        if missing:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(missing)


def in_clients(*clients: type[Client]) -> pytest.MarkDecorator:
    """Runs a test once for each of these, which its `client` fixture gets as its parameter."""
    return pytest.mark.parametrize("client", clients, indirect=True, ids=lambda client: client.host)


def _why_not_runnable(client: type[Client]) -> str | None:
    if not (TOOLS / client.program).exists():
        return f"{client.host} is missing: run scripts/install-clients"
    if _node_version() < client.oldest_node:
        return f"{client.host} needs Node.js {client.oldest_node} or newer"
    return None


@cache
def _node_version() -> int:
    printed = subprocess.check_output([NODE, "--version"], text=True) if NODE else "v0"
    return int(printed.removeprefix("v").partition(".")[0])
