import json

import pytest
import verbs
from agent import Agent

# Red while src/code.txt says "bad", and it counts its runs outside the repository.
CHECK = "echo run >> ../runs; if grep bad src/code.txt; then echo Error: it is $(cat src/code.txt); exit 1; fi"


class Project:
    def __init__(self, user):
        self.user, self.root = user, user.project
        (self.root / "src").mkdir()
        (self.root / "src/code.txt").write_text("good")

    def declare(self, command=CHECK, more="", trust=True, commit=True):
        table = f"[check]\ncommand = {json.dumps(command)}\n" if command else ""
        (self.root / ".loopwarden.toml").write_text(table + more)
        if commit:
            self.user.git("add", ".")
            self.user.git("commit", "--allow-empty", "-m", "Declare")
        if trust:
            verbs.trust(self.user)

    def agent(self, session="run-1", **env):
        agent = Agent(self.user, session, **env)
        agent.prompt()
        return agent

    @property
    def check_runs(self):
        log = self.root.parent / "runs"
        return len(log.read_text().split()) if log.exists() else 0


@pytest.fixture
def project(user):
    return Project(user)
