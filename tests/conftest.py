import json
import os
import signal
import subprocess
import sys

import pytest
from agent import END_RESIDENT
from hypothesis import settings

# A script's background job ignores the first two, and `nohup` the last. So would all that the tests start.
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGQUIT, signal.SIG_DFL)
signal.signal(signal.SIGHUP, signal.SIG_DFL)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


class User:
    """Runs the real command under a scratch home, from inside a scratch repository."""

    def __init__(self, root):
        self.home = root / "home"
        self.project = root / "app"
        self.state = root / "lw"
        self.home.mkdir()
        self.project.mkdir()
        self.env = {
            "HOME": str(self.home),
            "PATH": f"{os.path.dirname(sys.executable)}:/usr/bin:/bin",  # noqa: PTH120
            **{f"GIT_{role}_NAME": "Dev" for role in ("AUTHOR", "COMMITTER")},
            "EMAIL": "dev@example.com",
            "LANG": "C.UTF-8",
            "LOOPWARDEN_HOME": str(self.state),
        }
        subprocess.run(["git", "init", "-q"], cwd=self.project, env=self.env, check=True)

    def run(self, *arguments, input=None, cwd=None, **env):
        return subprocess.run(
            ["loopwarden", *map(str, arguments)],
            cwd=cwd or self.project,
            env=self.env | env,
            input=input or "",
            capture_output=True,
            encoding="utf-8",
            timeout=120,
        )

    def git(self, *arguments, cwd=None):
        command = ["git", "-c", "protocol.file.allow=always", *map(str, arguments)]
        return subprocess.run(command, cwd=cwd or self.project, env=self.env, check=True, capture_output=True).stdout

    def configure(self, text):
        self.state.mkdir(exist_ok=True)
        (self.state / "config.toml").write_text(text)

    def json(self, *arguments, **env):
        return json.loads(self.run(*arguments, "--json", **env).stdout)


@pytest.fixture
def user(tmp_path):
    user = User(tmp_path)
    yield user
    if (user.state / "warden.sock").exists():
        subprocess.run([sys.executable, "-c", END_RESIDENT], env=user.env, capture_output=True, cwd=tmp_path)
